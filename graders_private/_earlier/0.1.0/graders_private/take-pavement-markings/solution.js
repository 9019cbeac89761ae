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
const notes = prose("marking-notes");
const review = prose("field-review");
const shift = { R1: 0 };
for (const m of notes.matchAll(/(\S+) (R\d) BK = Sta\. (\S+) (R\d) AH/g)) {
  shift[m[4]] = shift[m[2]] + feet(m[1]) - feet(m[3]);
}
const along = (text) => feet(text.slice(0, -3)) + shift[text.slice(-2)];
const share = (pattern) => {
  const m = notes.match(new RegExp(`A ${pattern} line is (\\d+) ft of stripe and (\\d+)`));
  return m[1] / (+m[1] + +m[2]);
};
const legend = Object.fromEntries(rows("marking-notes", /^[A-Z]{1}\w  /).map((r) => [r[0], {
  color: r[1], width: +r[2], dotted: +r[5],
  lines: +r[3] + r[4] * share("broken") + r[5] * share("dotted"),
}]));

const entries = new Map();
let code;
for (const [n, line, from, to, logged, remark] of rows("field-log", /^\d/)) {
  if (logged !== "do.") code = logged;
  const [begin, end] = [along(from), along(to)].sort((a, b) => a - b);
  if (!/\bvoid\b/i.test(remark ?? "")) entries.set(n, { line, begin, end, code });
}
for (const m of review.matchAll(/ntry (\d+)(?: should be code|, which is| restriped as) (\w+)/g)) {
  entries.get(m[1]).code = m[2];
}
entries.delete(review.match(/entry (\d+) under permit/)[1]);
const changed = {
  [review.match(/(F-\d+) has been overlaid/)[1]]: "asphalt deck",
  [review.match(/in service at (F-\d+)/)[1]]: "signal",
};
const features = csv(sources["roadway-features"]).map(([name, kind, from, to, side, detail]) =>
  ({ kind, begin: along(from), end: along(to), side, detail: changed[name] ?? detail }));
const decks = features.filter((f) => f.detail === "concrete deck");
const roads = features.filter((f) => f.kind === "Side road");
const signals = roads.filter((f) => f.detail === "signal");
const openings = {
  LE: roads.filter((f) => f.side !== "RT"), RE: roads.filter((f) => f.side !== "LT"),
  CL: signals, LL: signals,
};

const totals = {};
for (const e of entries.values()) {
  const { color, width, dotted, lines } = legend[e.code];
  const within = (list) =>
    sum(list, (f) => Math.max(0, Math.min(e.end, f.end) - Math.max(e.begin, f.begin)));
  const tape = within(decks);
  const thermoplastic = e.end - e.begin - tape - (dotted ? 0 : within(openings[e.line]));
  for (const [material, length] of Object.entries({ tape, thermoplastic })) {
    if (!length) continue;
    totals[[material, color, width]] ??= { material, color, width_in: width, length_ft: 0 };
    totals[[material, color, width]].length_ft += length * lines;
  }
}
({ items: Object.values(totals).map((t) => ({ ...t, length_ft: round(t.length_ft) })) });
}
