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

const aggregate = prose("addendum-1").match(/change the aggregate to (Class \d \(.*?\))/)[1];
const tested = rows("laboratory-report", /^Class/).some(([name]) => aggregate.startsWith(name));
({
  blocked: !tested,
  missing: `The laboratory report has no maximum dry density for ${aggregate}.`,
});
