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

const treatments = Object.fromEntries(rows("specification", /^Type /).map((r) => [r[0], +r[2]]));
const panel = figure(prose("specification"), /([\d.]+)-ft panels/);
const existing = sources["plan-sheet"].match(/(\(\w\)) Existing run/)[1];
const equations = [...prose("plan-sheet").matchAll(/(\S+) BK = Sta\. (\S+) AH/g)]
  .map((m) => [feet(m[1]), feet(m[2])]);
const runs = rows("plan-sheet", /^GR-/).filter((r) => r[6] !== existing).map((r) => {
  const [begin, end] = [feet(r[2]), feet(r[3])];
  const crossed = equations.filter(([back, ahead]) => begin < back && ahead < end);
  const length = end - begin + sum(crossed, ([back, ahead]) => back - ahead);
  const rail = length - treatments[r[4]] - treatments[r[5]];
  return { run: r[0], pay_length_ft: Math.ceil(rail / panel) * panel };
});
({ runs, total_ft: sum(runs, (r) => r.pay_length_ft) });
