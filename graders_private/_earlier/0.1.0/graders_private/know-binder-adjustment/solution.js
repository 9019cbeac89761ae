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
const { provision, correspondence } = sources;
const bulletin = sources["index-bulletin"];
const monthOf = (date) => new Date(date * 864e5).getUTCMonth();
const grades = findAll(bulletin, /(PG \d+-\d+)/).flat().slice(0, 2);
const postings = table(bulletin, "Month");
const corrections = findAll(bulletin, `published ${DATE}: the (PG \\S+) index for (\\w+) \\d+ should read (\\d+)`);

function index(month, grade) {
  const [, posted, ...values] = postings.find(([name]) => name.startsWith(MONTHS[month]));
  const correction = corrections.find(([published, corrected, name]) =>
    corrected === grade && name === MONTHS[month] && day(published) - day(posted) <= 20);
  return +(correction?.[3] ?? values[grades.indexOf(grade)]);
}

const [addedTons, addedMix] = find(correspondence, /adds (\d+) tons to the plan quantity of (\w+)/);
const mixes = Object.fromEntries(
  table(sources["mix-designs"], "Mix").map(([name, grade, binder, rap, plan]) =>
    [name, { grade, binder, rap, room: (+plan + (name === addedMix ? +addedTons : 0)) * 1.05 }]));
const [newMix, newFrom, newGrade, newRap] =
  find(correspondence, `for (\\w+) mix placed on or after ${DATE}\\. The grade becomes (PG [\\d-]+).*? to ([\\d.]+) percent`);
const datesAfter = (words) => findAll(correspondence, words + DATE).map(([text]) => day(text));
const spared = datesAfter("referee's cores from the mix placed on ");
const removed = datesAfter("Cores from the mix placed on ").filter((date) => !spared.includes(date));
const [doubledTons, doubledOn] = find(correspondence, `for ([\\d.]+) tons were entered twice on ${DATE}`);
const [replacedOn, replacedLot] = find(correspondence, `paving of ${DATE} was the replacement for Lot (\\d+)`);
const amendedFrom = findDay(correspondence, "lots placed on or after ");
const due = findDay(provision, "Completion date ") + figure(correspondence, /date by (\d+)/);
const baseMonth = monthOf(findDay(provision, "Bids opened ")) - 1;
const lots = csv(sources["paving-log"]);

const sums = Array(7).fill(0);
for (const [, placed, name, logged, remarks] of lots) {
  const date = day(placed);
  if (remarks.includes("temporary pavement") || removed.includes(date)) continue;
  const mix = mixes[name];
  const tons = Math.min(mix.room, logged - (date === day(doubledOn) ? doubledTons : 0));
  mix.room -= tons;
  const { grade, rap } = name === newMix && date >= day(newFrom) ? { grade: newGrade, rap: newRap } : mix;
  const indexed = date === day(replacedOn) ? day(lots.find(([n]) => n === replacedLot)[1]) : date;
  const base = index(baseMonth, grade);
  const current = Math.min(index(monthOf(indexed), grade), date > due ? index(monthOf(due), grade) : Infinity);
  const change = Math.abs(current - base);
  const payable = date >= amendedFrom && name !== "base"
    ? (change > 0.08 * base ? change : 0)
    : Math.max(0, change - 0.05 * base);
  const estimate = monthOf(date) + (placed.split("/")[1] > 20 ? 1 : 0) - MONTHS.indexOf("May");
  sums[estimate] += (Math.sign(current - base) * payable * tons * (mix.binder - rap)) / 100;
}

const earned = sums.map(cents);
const minimum = figure(provision, `less than ${MONEY}`);
let carried = 0;
const paid = earned.map((amount, position) => {
  const balance = cents(carried + amount);
  carried = Math.abs(balance) < minimum && position < earned.length - 1 ? balance : 0;
  return balance - carried;
});
({ earned, paid, total: cents(sum(earned)) });
}
