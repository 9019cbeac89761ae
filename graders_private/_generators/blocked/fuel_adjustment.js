const [year, month] = iso(findDay(sources["contract-summary"], "Bids opened: ")).split("-");
const base = `${MONTHS[(+month + 10) % 12]} ${month === "01" ? year - 1 : year}`;
const posted = Object.fromEntries(csv(sources["fuel-index"]));
const factors = Object.fromEntries(rows("provision", /per [A-Z]+$/));
const paid = csv(sources.quantities);
const worked = [...new Set(paid.map(([name]) => name))];
const absent = [base, ...worked].find((name) => !posted[name]);
const months = worked.map((name) => {
  const gallons = round(sum(paid.filter((row) => row[0] === name),
    ([, item, , quantity]) => quantity * parseFloat(factors[item] ?? 0)), 2);
  return {
    month: iso(day(name.replace(" ", " 1, "))).slice(0, 7),
    gallons,
    adjustment: cents(gallons * (posted[name] - posted[base])),
  };
});
absent
  ? { blocked: true, missing: "diesel index", for: absent }
  : { months, total: cents(sum(months, (one) => one.adjustment)) };
