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
const SUBJECTS = {
  cover_in: /cover over|crown/i,
  bedding_in: /bedding|granular bed/i,
  patch_in: /patch|asphalt replaced/i,
  wait_days: /wait before|settle/i,
};
const feet = (station) => +station.replace("+", "");

function covers(text, crossing) {
  const road = find(text, /(mainline|ramp|frontage road) crossings/);
  const material = find(text, /(concrete|steel|plastic)/);
  const size = find(text, /diameters (of|over) (\d+)/);
  const range = find(text, /Sta\. (\S+\d) to Sta\. (\S+\d)/)?.map(feet);
  if (road) return crossing.road === road[0];
  if (material) return crossing.material === material[0];
  if (size) return crossing.diameter >= +size[1] + (size[0] === "over" ? 1 : 0);
  return !range || (crossing.station >= range[0] && crossing.station <= range[1]);
}

const clauses = {};
for (const text of Object.values(sources).flatMap(paragraphs)) {
  const head = find(text, /^((603\.|SS-|PN-|SP-|Q-|C-)\d+)\. /);
  if (!head) continue;
  const [scope, exception] = text.split(/, except|This does not apply|, but not/);
  clauses[head[0]] = {
    text,
    book: head[1],
    value: figure(text, /(?:shall be|measure|paved, for) (\d+)/),
    effective: head[1] === "SS-" ? findDay(text, "Effective ") : 0,
    applies: (crossing) => covers(scope, crossing) && !(exception && covers(exception, crossing)),
  };
}
const crossings = Object.fromEntries(
  table(sources.plans, "Crossing").map(([name, station, road, material, diameter]) =>
    [name, { name, station: feet(station), road, material, diameter: +diameter }]));

const rescinded = findAll(sources.addenda, /Paragraph (\S+) is rescinded/).flat();
for (const text of paragraphs(sources.addenda).slice(1)) {
  if (rescinded.includes(text.split(" ")[1])) continue;
  const target = find(text, /\b([A-Z]+-\d+|X\d+)/)?.[0];
  if (/is deleted/.test(text)) delete clauses[target];
  if (/amount stated/.test(text)) clauses[target].value = figure(text, /changed to (\d+)/);
  if (/incorporated/.test(text)) clauses[target].book = "SP-";
  if (/diameter/.test(text)) crossings[target].diameter = figure(text, /diameter of (\d+)/);
  if (/relocated/.test(text)) crossings[target].station = feet(find(text, /Sta\. (\S+\d)/)[0]);
}

const advertised = findDay(sources.plans, "Advertised ");
const annexed =
  findDay(sources["city-permit"], "first, effective ") <= findDay(sources.addenda, "postponed to ");
const cityStart = feet(
  find(annexed ? sources["city-permit"] : sources.plans, /limits (?:back to|run from) Sta\. (\S+\d)/)[0]);

function governing(here, books) {
  const [book, ...lower] = books;
  let own = here.filter((clause) => clause.book === book);
  if (!own.length) return governing(here, lower);
  if (book === "SS-") own = own.sort((a, b) => b.effective - a.effective).slice(0, 1);
  const values = own.map((clause) =>
    clause.value + (/more than otherwise/.test(clause.text) ? governing(here, lower) : 0));
  const floors = here.filter((clause) => book !== "SP-" && /protected/.test(clause.text));
  return Math.max(...values, ...floors.map((clause) => clause.value));
}

function required(crossing, subject) {
  const here = Object.values(clauses).filter((clause) =>
    SUBJECTS[subject].test(clause.text) && clause.applies(crossing) && clause.effective <= advertised);
  const value = governing(here, ["SP-", "PN-", "SS-", "603."]);
  const permit = here.find((clause) => clause.book === "C-").value;
  if (crossing.station < cityStart || here.some((c) => /notwithstanding/.test(c.text))) return value;
  if (subject === "patch_in") return permit;
  return crossing.road === "mainline" ? value : Math.max(value, permit);
}

({
  crossings: Object.values(crossings).map((crossing) => ({
    crossing: crossing.name,
    ...Object.fromEntries(Object.keys(SUBJECTS).map((key) => [key, required(crossing, key)])),
  })),
});
}
