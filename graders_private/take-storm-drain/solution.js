// Reading prose, tables and dates. A day is a count of days since 1970.
const MONTHS = ("January February March April May June July August September October " +
  "November December").split(" ");
const DATE = "([A-Z][a-z]+ \\d+, \\d{4})";
const MONEY = "(\\$[\\d,]*\\d(?:\\.\\d\\d)?)";
const CLOCK = "(\\d+:\\d\\d [ap]\\.m\\.)";

const flat = (text) => text.replace(/\s+/g, " ").trim();
const paragraphs = (text) => text.split(/\n\n+/).map(flat);
const num = (text) => Number(text.replace(/[$,%]/g, ""));
const prose = (id) => flat(sources[id]);
const feet = (station) => Number(station.replace("+", ""));
const sum = (list, value = (x) => x) => list.reduce((total, x) => total + value(x), 0);
const round = (value, places = 0) => Number(value.toFixed(places));
const cents = (value) => (Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100;
const iso = (days) => new Date(days * 864e5).toISOString().slice(0, 10);
const weekday = (days) => (days + 3) % 7; // Monday is 0.

// The groups of the first match, or of every match, whatever the line breaks.
const find = (text, pattern) => flat(text).match(new RegExp(pattern))?.slice(1);
const findAll = (text, pattern) =>
  [...flat(text).matchAll(new RegExp(pattern, "g"))].map((match) => match.slice(1));
const figure = (text, pattern) => num(find(text, pattern)[0]);
const days = (text) =>
  findAll(text, DATE).filter(([date]) => MONTHS.includes(date.split(" ")[0])).flat().map(day);
const findDay = (text, before) => day(find(text, before + DATE)[0]);

function day(text) {
  const [month, date, year] = text.split(/[ ,/]+/);
  return Date.UTC(+year, (+month || MONTHS.indexOf(month) + 1) - 1, +date) / 864e5;
}

// A whole number in words, like "forty-two thousand five hundred", or in figures.
const NUMBER_WORDS = ("zero one two three four five six seven eight nine ten eleven twelve thirteen " +
  "fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy " +
  "eighty ninety").split(" ");
const COUNT = `\\b((?:(?:${NUMBER_WORDS.join("|")}|hundred|thousand)\\b[ -]?)+|\\d[\\d,]* ?)`;
function count(text) {
  if (/\d/.test(text)) return num(text);
  let [thousands, rest] = [0, 0];
  for (const word of text.trim().split(/[ -]/)) {
    const place = NUMBER_WORDS.indexOf(word);
    if (word === "thousand") [thousands, rest] = [rest * 1000, 0];
    else if (word === "hundred") rest *= 100;
    else rest += place <= 20 ? place : (place - 18) * 10;
  }
  return thousands + rest;
}

function minutes(text) {
  const [hour, minute, half] = find(text, /(\d+):(\d\d) ([ap])/);
  return ((hour % 12) + (half === "p" ? 12 : 0)) * 60 + +minute;
}

// Rows, as lists of cells.
const csvWithHeader = (text) =>
  text.trim().split("\n").map((line) =>
    line.includes('"')
      ? [...(line + ",").matchAll(/(?:"([^"]*)"|([^,]*)),/g)].map((cell) => cell[1] ?? cell[2])
      : line.split(","));
const csv = (text) => csvWithHeader(text).slice(1);
const cells = (line) => line.trim().split(/ {2,}/);
const rows = (id, pattern) =>
  sources[id].split("\n").filter((line) => line.includes("  ") && pattern.test(line.trim())).map(cells);
const table = (text, firstHeading) =>
  text.split(/\n\n+/).find((block) => block.startsWith(firstHeading + "  "))
    .trim().split("\n").slice(2).map(cells);

{
const sheet = prose("drainage-schedule");
const [back, ahead] = sheet.match(/(\S+) BK = Sta\. (\S+) AH/).slice(1).map(feet);
const along = (station) => feet(station) - (feet(station) >= ahead ? ahead - back : 0);
const net = {};
for (const [name, kind, at, side, rim, to, size, slope] of rows("drainage-schedule", /^\w+-\d/)) {
  const y = parseInt(side) * (side.endsWith("LT") ? -1 : 1);
  net[name] = { name, kind, x: along(at), y, rim: +rim, to, size: +size, slope: +slope };
}
const root = net["EX-1"];
root.invert = figure(sheet, /invert of EX-1 is (\d+\.\d+)/);

const items = (n) => paragraphs(sources[`addendum-${n}`]).filter((p) => /^\d\. /.test(p));
const withdrawn = prose("addendum-3").match(/item (\d) of Addendum 1/)[1];
const adopted = prose("addendum-3").match(/Reply \d/)[0];
const changes = [
  ...items(1).filter((p) => !p.startsWith(withdrawn)), ...items(2), ...items(3),
  paragraphs(sources["question-log"]).find((p) => p.startsWith(adopted)),
];
let moved;
for (const text of changes) {
  const [s, other] = (text.match(/(D|EX)-\d+/g) ?? []).map((name) => net[name]);
  let m;
  if ((m = text.match(/enlarged to (\d+)|(\d+)-inch/))) s.size = +(m[1] ?? m[2]);
  else if ((m = text.match(/([\d.]+) (percentage points|ft per 100)/))) s.slope -= m[1];
  else if ((m = text.match(/(\d+) ft ahead/))) (moved = s).x += +m[1];
  else if ((m = text.match(/be (\d+) ft, not (\d+)/))) moved.x += m[1] - m[2];
  else if ((m = text.match(/(\d+) ft farther/))) s.y += Math.sign(s.y) * m[1];
  else if ((m = text.match(/([\d.]+) ft lower/))) s.invert -= m[1];
  else if ((m = text.match(/at invert (\d+\.\d+)/))) s.arrives = +m[1];
  else if (/along the curb/.test(text)) s.to = other.name;
  else if (/omit it|Do not build/.test(text)) s.omitted = true;
}
const lift = prose("addendum-2").match(/From Sta\. (\S+) to Sta\. (\S+), raise every rim (\S+)/);
const built = Object.values(net).filter((s) => s !== root && !s.omitted);
for (const s of built) {
  while (net[s.to].omitted) s.to = net[s.to].to;
  if (s.kind !== "Area drain" && s.x >= along(lift[1]) && s.x <= along(lift[2])) s.rim += +lift[3];
}
for (const s of built) {
  for (let d = net[s.to]; d; d = net[d.to]) d.size = Math.max(d.size, s.size);
}

const radius = (s) => (s.size > 30 ? 6 : s.size > 18 ? 5 : 4) / 2;
const pipe = {};
let [extra, trench] = [0, 0];
const queue = [root];
for (const low of queue) {
  for (const s of built.filter((b) => b.to === low.name)) {
    queue.push(s);
    const span = Math.hypot(s.x - low.x, s.y - low.y);
    const arrives = s.arrives ?? low.invert + ((low.size - s.size) / 12 || 0.1);
    const wall = (s.size / 12 + 1) / 12;
    const coverAllows = (s.rim - wall - s.size / 12 - 4 - arrives) / span * 100;
    s.invert = arrives + span * Math.max(0.3, Math.min(s.slope, coverAllows)) / 100;
    const depths = [s.rim - s.invert, low.rim - arrives];
    const [least, most] = [Math.min(...depths), Math.max(...depths)];
    const steps = coverAllows < 0.3 ? 2
      : (most - s.size / 12 - wall > 7) + (s.y * low.y < 0 && s.size < 24);
    const row = (pipe[[s.size, steps]] ??=
      { size_in: s.size, class: ["III", "IV", "V"][steps], length_ft: 0 });
    row.length_ft += Math.ceil(span - radius(s) - radius(low) - 1e-9);
    extra += Math.max(0, depths[0] - 6);
    trench += span * Math.min(1, Math.max(0, (most + wall + 0.5 - 9) / (most - least)));
  }
}
({ pipe: Object.values(pipe), extra_depth_ft: round(extra, 1), deep_trench_ft: round(trench) });
}
