const governingRates = (type) =>
  ["addendum-1", "special-provisions", "plan-notes"]
    .map((id) => findAll(sources[id], `a ${type} closure is ${MONEY}`).flat())
    .find((rates) => rates.length);
const types = csv(sources["closure-plan"]).map((row) => row[2]);
const disputed = types.find((type) => new Set(governingRates(type)).size > 1);
if (!disputed) throw new Error("Precedence settles every rate.");
({
  blocked: true,
  missing: `Special provisions of equal rank give the hourly rate for a ${disputed} closure as ` +
    `both ${governingRates(disputed).join(" and ")}.`,
});
