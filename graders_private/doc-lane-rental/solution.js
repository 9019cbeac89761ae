// Reading prose, tables and dates. A day is a count of days since 1970.
const MONTHS = ("January February March April May June July August September October " +
  "November December").split(" ");
const DATE = "([A-Z][a-z]+ \\d+, \\d{4})";
const MONEY = "(\\$[\\d,]*\\d(?:\\.\\d\\d)?)";
const CLOCK = "(\\d+:\\d\\d [ap]\\.m\\.)";

const flat = (text) => text.replace(/\s+/g, " ").trim();
const paragraphs = (text) => text.split(/\n\n+/).map(flat);
const num = (text) => Number(text.replace(/[$,%]/g, ""));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const cents = (value) => (Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100;
const iso = (days) => new Date(days * 864e5).toISOString().slice(0, 10);
const weekday = (days) => (days + 3) % 7; // Monday is 0.

// The groups of the first match, or of every match, whatever the line breaks.
const find = (text, pattern) => flat(text).match(new RegExp(pattern))?.slice(1);
const findAll = (text, pattern) =>
  [...flat(text).matchAll(new RegExp(pattern, "g"))].map((match) => match.slice(1));
const findNumber = (text, pattern) => num(find(text, pattern)[0]);
const findDay = (text, before) => day(find(text, before + DATE)[0]);

function day(text) {
  const [month, date, year] = text.split(/[ ,/]+/);
  return Date.UTC(+year, (+month || MONTHS.indexOf(month) + 1) - 1, +date) / 864e5;
}

function minutes(text) {
  const [hour, minute, half] = find(text, /(\d+):(\d\d) ([ap])/);
  return ((hour % 12) + (half === "p" ? 12 : 0)) * 60 + +minute;
}

// Rows below the header, as lists of cells.
const csv = (text) =>
  text.trim().split("\n").slice(1).map((line) =>
    line.includes('"')
      ? [...(line + ",").matchAll(/(?:"([^"]*)"|([^,]*)),/g)].map((cell) => cell[1] ?? cell[2])
      : line.split(","));
const table = (text, firstHeading) =>
  text.split(/\n\n+/).find((block) => block.startsWith(firstHeading + "  "))
    .trim().split("\n").slice(2).map((line) => line.trim().split(/ {2,}/));

const governingRates = (type) =>
  ["addendum-1", "special-provisions", "plan-notes"]
    .map((id) => findAll(sources[id], `a ${type} closure is ${MONEY}`).flat())
    .find((rates) => rates.length);
const types = csv(sources["closure-plan"]).map((row) => row[2]);
const disputed = types.find((type) => new Set(governingRates(type)).size > 1);
if (!disputed) throw new Error("Precedence settles every rate.");
({
  blocked: true,
  missing: `Special provisions of equal rank give the hourly rate for a ${disputed} closure as ` +
    `both ${governingRates(disputed).join(" and ")}.`,
});
