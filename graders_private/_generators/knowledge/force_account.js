const { specification } = sources;
const byKey = (rows) => Object.fromEntries(rows.map(([key, ...rest]) => [key, rest]));
const [laborMarkup, materialMarkup] = findAll(specification, /Add (\d+) percent/).map(([n]) => 1 + n / 100);
const region = figure(specification, /regional factor of ([\d.]+)/);
const smallTool = figure(specification, `value is ${MONEY}`);
const raise = figure(sources["wage-rates"], `rises by ${MONEY}`);
const raiseFrom = findDay(sources["wage-rates"], "on and after ");
const wages = byKey(table(sources["wage-rates"], "Class"));
const units = byKey(csv(sources["equipment-rates"]));

const signed = csv(sources["sheet-register"]).filter((row) => row[3] === "signed");
const sheets = byKey(signed.map(([number, date, order]) => [number, day(date), order]));
for (const row of signed) delete sheets[find(row[4], /(?:Replaces sheet|in place of no\.) (\d+)/)?.[0]];

const costs = {};
const costsOf = (order) => (costs[order] ??= { labor: 0, equipment: 0, materials: 0 });
for (const [sheet, , jobClass, hours] of csv(sources["labor-hours"])) {
  if (!sheets[sheet] || jobClass === "Superintendent") continue;
  const [date, order] = sheets[sheet];
  const [listed, fringe] = wages[jobClass].map(Number);
  const wage = listed + (/Operator|Teamster/.test(jobClass) && date >= raiseFrom ? raise : 0);
  const straight = weekday(date) === 5 ? 0 : Math.min(8, hours);
  costsOf(order).labor += straight * wage + (hours - straight) * wage * 1.5 + hours * fringe;
}
for (const [sheet, unit, operating, standby] of csv(sources["equipment-hours"])) {
  const [, value, monthly, age, running] = units[unit].map(Number);
  if (!sheets[sheet] || value <= smallTool) continue;
  const [date, order] = sheets[sheet];
  const ownership = cents((monthly / 176) * region * age);
  const idle = weekday(date) === 5 ? 0 : Math.max(0, Math.min(standby, 8 - operating));
  costsOf(order).equipment += operating * (ownership + running) + (idle * ownership) / 2;
}
for (const [order, amount, discount, freight] of Object.values(byKey(csv(sources.invoices)))) {
  costsOf(order).materials += amount * (1 - discount / 100) + +freight;
}

const orders = Object.entries(costs).map(([order, cost]) => ({
  order,
  labor: cents(cost.labor * laborMarkup),
  equipment: cents(cost.equipment),
  materials: cents(cost.materials * materialMarkup),
}));
({ orders, total: cents(sum(orders.map((row) => row.labor + row.equipment + row.materials))) });
