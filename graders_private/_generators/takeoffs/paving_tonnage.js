const plan = prose("paving-plan");
const spec = prose("specification");
const [skipFrom, skipTo] = plan.match(/slabs, Sta\. (\S+) to Sta\. ([\d+]+)/).slice(1).map(feet);
const mainline = (extra) => sum(rows("paving-plan", /^\d+\+/), ([from, to, first, last]) => {
  const skipped = Math.max(0, Math.min(feet(to), skipTo) - Math.max(feet(from), skipFrom));
  return (feet(to) - feet(from) - skipped) * ((+first + +last) / 2 + extra) / 9;
});
const approaches = sum(rows("paving-plan", /^[A-Z].*\d$/),
  ([, width, length, radius]) => (width * length + (2 - Math.PI / 2) * radius ** 2) / 9);
const area = {
  surface: mainline(0) + approaches,
  intermediate: mainline(figure(plan, /extends (\d+) in/) / 6),
};
const tons = (course) => {
  const [, inches, mix] = plan.match(new RegExp(`([\\d.]+) in\\. of (\\S+) ${course}`));
  const gmm = rows("mix-designs", /Approved$/).find((r) => r[1] === mix)[3];
  return round(area[course] * inches * gmm * figure(spec, /is ([\d.]+) times/) / 2000, 1);
};
const residual = sum([...spec.matchAll(/([\d.]+) gal\/SY under the (\w+)/g)],
  (m) => m[1] * area[m[2]]);
({
  surface_tons: tons("surface"),
  intermediate_tons: tons("intermediate"),
  tack_gal: round(residual * 100 / figure(prose("mix-designs"), /distillation (\d+)%/)),
});
