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
const minutes = prose("commission-minutes");
const request = prose("estimate-request");
const renumbered = Object.fromEntries(rows("pricing-method", /^\d{3}\./).map((r) => [r[0], r[2]]));
const perCurrentUnit = { SF: 9, STA: 0.01 };
const index = Object.fromEntries(rows("pricing-method", /^\d{4} Q/).map((r) => [r[0], r]));
const fix = minutes.match(/history\. On contract (\S+), (.*?) bid (\S+) for item ([\d.]+)/);

const contracts = {};
for (const row of csv(sources["bid-history"])) {
  const [date, id, county, route, code, , unit, quantity, bidder, keyed] = row;
  if (bidder.startsWith("ENGINEER")) continue;
  const [month, day, year] = date.split("/").map(Number);
  const contract = (contracts[id] ??= {
    id, place: `${route} job in ${county}`, day: Date.UTC(year, month - 1, day) / 864e5,
    quarter: `${year} Q${Math.ceil(month / 3)}`, quantities: {}, bids: {},
  });
  const price = num(id === fix[1] && bidder === fix[2] && code === fix[4] ? fix[3] : keyed);
  const [item, factor] = [renumbered[code] ?? code, perCurrentUnit[unit] ?? 1];
  contract.quantities[item] = num(quantity) / factor;
  const bid = (contract.bids[bidder] ??= { total: 0 });
  bid[item] = price * factor;
  bid.total += price * num(quantity);
}

const unbonded = minutes.match(/contract (\S+) the bid of (.*?) came without/);
delete contracts[unbonded[1]].bids[unbonded[2]];
const lapsed = minutes.match(/irregular the bid of (.*?) on contract (\S+), because/);
delete contracts[lapsed[2]].bids[lapsed[1]];
delete contracts[minutes.match(/rejected all bids on contract ([\d-]+)/)[1]];
const [emergency] = days(minutes.match(/contract let on .*/)[0]);
const usable = Object.values(contracts)
  .filter((c) => c.day >= days(request)[0] && c.day !== emergency);
for (const c of usable) {
  const first = minutes.includes(`the ${c.place}, the bid with the lowest total was rejected`) ? 1 : 0;
  c.lowest = Object.values(c.bids).sort((a, b) => a.total - b.total).slice(first, first + 2);
}
const target = index[request.match(/\d{4} Q\d/)[0]];
const prices = rows("estimate-request", /^\d{3}\./).map(([item, , , minimum]) => {
  const used = usable.filter((c) => c.quantities[item] >= minimum - 1e-6);
  const series = item[0] === "4" ? 1 : 2;
  const dollars = sum(used, (c) =>
    c.quantities[item] * sum(c.lowest, (bid) => bid[item]) / 2 / index[c.quarter][series]);
  const average = dollars * target[series] / sum(used, (c) => c.quantities[item]);
  return { item, contracts: used.length, unit_price: round(average, 2) };
});
({ prices });
}
