const memo = sources.memo.replace(/\s+/g, " "), list = rows(sources.prospecting);
const fill = figure(memo, /needs ([\d,]+)/), divides = memo.includes("divided by");
const material = (price, shrink) => price * fill * (divides ? 1 / (1 - shrink / 100) : 1 + shrink / 100);
const commercial = material(figure(memo, /at \$(\d+\.\d+)/), 10);
const opened = (row) => (row.opens ? row.opens.split(" ") : []);

// Moments are the chance of some outcomes, and the sums over them of chance times cost and cost squared.
const sure = (x) => [1, x, x * x], NONE = [0, 0, 0];
const plus = (a, b) => a.map((x, n) => x + b[n]);
const times = (a, b) => [a[0] * b[0], a[0] * b[1] + a[1] * b[0], a[0] * b[2] + 2 * a[1] * b[1] + a[2] * b[0]];

// A step behaves like a free draw of a cost that is never below its break-even price, and the best
// search gets the least of those draws. A draw lists its costs, each with the moments of what is
// really paid if the search ends there, and of what has been spent if it goes on.
function merge(draws, join) {
  const now = draws.map(() => sure(0));
  return draws.flatMap((own, side) => own.map((one) => ({ ...one, side }))).sort((u, v) => u.at - v.at)
    .map(({ at, ends, goesOn, side }) => ((now[side] = goesOn), { at, ...join(ends, side, now) }));
}
const least = (a, b) => merge([a, b], (ends, side, now) => ({ ends: times(ends, now[1 - side]), goesOn: times(...now) }));
const source = (at) => [{ at, ends: sure(at), goesOn: NONE }];
function draw(name) {
  const findings = list.filter((row) => row.step === name), { cost } = findings[0];
  const weights = findings.map((row) => sure(cost).map((x) => (x * row.chance) / 100));
  const costs = merge(
    findings.map((row) => opened(row).map(draw).reduce(least, row.pit_price === "" ? [] : source(material(row.pit_price, row.pit_shrinkage)))),
    (ends, side, now) => ({ ends: times(ends, weights[side]), goesOn: now.map((m, n) => times(m, weights[n])).reduce(plus) }));
  let ends = NONE, sum = cost, n = 0;
  do (ends = plus(ends, costs[n].ends)), (sum += costs[n].at * costs[n].ends[0]);
  while (++n < costs.length && costs[n].at < sum / ends[0]);
  return [{ at: sum / ends[0], ends, goesOn: costs[n - 1].goesOn }, ...costs.slice(n)];
}
const later = new Set(list.flatMap(opened));
const areas = [...new Set(list.map((row) => row.step))].filter((name) => !later.has(name))
  .map((name) => ({ name, costs: draw(name) })).sort((a, b) => a.costs[0].at - b.costs[0].at);
const costs = areas.map((area) => area.costs).reduce(least, source(commercial));
const [, mean, square] = costs.map((one) => one.ends).reduce(plus);
({
  expected_cost: mean,
  first_step: areas[0].name,
  chance_commercial: 100 * costs.find((one) => one.at === commercial).ends[0],
  ...(memo.includes("standard deviation") && { standard_deviation: Math.sqrt(square - mean * mean) }),
});
