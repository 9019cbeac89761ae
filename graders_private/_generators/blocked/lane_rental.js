const governingRates = (type) =>
  ["addendum-1", "special-provisions", "plan-notes"]
    .map((id) => findAll(sources[id], `a ${type} closure is ${MONEY}`).flat())
    .find((rates) => rates.length) ?? [];
const plan = csv(sources["closure-plan"]);
const types = [...new Set(plan.map((row) => row[2]))];
const unsettled = types.find((type) => new Set(governingRates(type)).size !== 1);
const priced = (type) => {
  const hours = sum(plan.filter((row) => row[2] === type), (row) => row[3] * row[4]);
  return { type, hours, rental: hours * num(governingRates(type)[0]) };
};
unsettled
  ? { blocked: true, missing: "hourly rental rate", for: `${unsettled} closure` }
  : { closures: types.map(priced), total: sum(types, (type) => priced(type).rental) };
