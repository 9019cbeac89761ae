const amount = figure(sources.closeout, `Awarded amount: ${MONEY}`);
const [, , charge] = table(sources.specification, "More than")
  .map((row) => row.map(num))
  .find(([above, top]) => amount > above && amount <= top);
const executed = table(sources.closeout, "Change order").filter((row) => row[4] === "Executed");
const due = findDay(sources.closeout, "at award: ") + sum(executed.map((row) => +row[3]));
const days = findDay(sources.closeout, "Substantial completion: ") - due;
({ completion_date: iso(due), days_charged: days, daily_charge: charge, damages: days * charge });
