const original = figure(sources["contract-summary"], `Original contract amount: ${MONEY}`);
const item = figure(sources["contract-summary"], `Mobilization: ${MONEY}`);
const steps = table(sources.specification, "Progress").map((row) => row.map((c) => num(c) / 100));

let work = 0;
let paid = 0;
const payments = table(sources.estimates, "Estimate").map(([, bidItems, changeOrders]) => {
  work += num(bidItems) + num(changeOrders);
  const step = steps.findLast(([progress]) => work / (original - item) >= progress);
  const payment = cents((step ? Math.min(step[1] * item, step[2] * original) : 0) - paid);
  paid += payment;
  return payment;
});
({ payments, held: cents(item - paid) });
