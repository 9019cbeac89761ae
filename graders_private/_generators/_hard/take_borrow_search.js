const memo = sources.memo.replace(/\s+/g, " "), list = rows(sources.prospecting);
const fill = figure(memo, /needs ([\d,]+)/), divides = memo.includes("divided by");
const material = (price, shrink) => price * fill * (divides ? 1 / (1 - shrink / 100) : 1 + shrink / 100);
const commercial = material(figure(memo, /at \$(\d+\.\d+)/), 10);
const opened = (row) => (row.opens ? row.opens.split(" ") : []);

// A step behaves like a free draw of a cost that is never below its break-even price, and the best
// search gets the least of those draws. A draw is a list of costs with their chances.
function least(a, b) {
  const merged = [...a.map(([x, p]) => [x, p, 0]), ...b.map(([x, p]) => [x, p, 1])].sort((u, v) => u[0] - v[0]);
  const left = [1, 1];
  return merged.map(([x, p, side]) => ((left[side] -= p), [x, p * left[1 - side]])).filter(([, p]) => p > 1e-15);
}
const NOTHING = 1e12;
function draw(name) {
  const findings = list.filter((row) => row.step === name);
  const costs = findings.flatMap((row) => {
    const pit = [[row.pit_price === "" ? NOTHING : material(row.pit_price, row.pit_shrinkage), 1]];
    return opened(row).map(draw).reduce(least, pit).map(([x, p]) => [x, (p * row.chance) / 100]);
  }).sort((u, v) => u[0] - v[0]);
  let chance = 0, sum = findings[0].cost, n = 0;
  do (chance += costs[n][1]), (sum += costs[n][0] * costs[n][1]);
  while (++n < costs.length && costs[n][0] < sum / chance);
  return [[sum / chance, chance], ...costs.slice(n)];
}
const later = new Set(list.flatMap(opened));
const areas = [...new Set(list.map((row) => row.step))].filter((name) => !later.has(name))
  .map((name) => ({ name, costs: draw(name) })).sort((a, b) => a.costs[0][0] - b.costs[0][0]);
const costs = areas.map((area) => area.costs).reduce(least, [[commercial, 1]]);
({
  expected_cost: costs.reduce((sum, [x, p]) => sum + x * p, 0),
  first_step: areas[0].name,
  chance_commercial: 100 * costs.reduce((sum, [x, p]) => sum + (x === commercial ? p : 0), 0),
});
