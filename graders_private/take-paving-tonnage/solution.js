// Readers for the layouts that the sources use.
const flat = (text) => text.replace(/\s+/g, " ").trim();
const prose = (id) => flat(sources[id]);
const num = (text) => Number(text.replace(/[$,%]/g, ""));
const figure = (text, pattern) => num(text.match(pattern)[1]);
const feet = (station) => Number(station.replace("+", ""));
const sum = (list, value = (x) => x) => list.reduce((total, x) => total + value(x), 0);
const round = (value, places = 0) => Number(value.toFixed(places));
const paragraphs = (id) => sources[id].split(/\n\n+/).map(flat);
const rows = (id, pattern) =>
  sources[id].split("\n").filter((line) => line.includes("  ") && pattern.test(line.trim()))
    .map((line) => line.trim().split(/ {2,}/));
const csv = (id) =>
  sources[id].trim().split("\n").map((line) =>
    (line + ",").match(/("[^"]*"|[^,]*),/g).map((cell) => cell.slice(0, -1).replaceAll('"', "")));
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
// Every date like "March 4, 2031" in a text, as days since 1970.
const days = (text) =>
  [...text.matchAll(/([A-Z][a-z]{2})[a-z]* (\d+), (\d{4})/g)].filter((m) => MONTHS.includes(m[1]))
    .map((m) => Date.UTC(+m[3], MONTHS.indexOf(m[1]), +m[2]) / 864e5);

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
