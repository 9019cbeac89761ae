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

const { specification, correspondence } = sources;
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday".split(" ");
const NUMBERS = "zero one two three four five six seven eight".split(" ");
const CAUSES = Object.entries({
  none: /forecast|feared|never requested|nobody had requested|broken down|own supplier/,
  rain: /rain fell|showers|storm/,
  cold: /specified minimum/,
  wind: /crane's limit/,
  delay: /Department|gas company|cable/,
});

// Times become four digits, so that a full stop ends a sentence and nothing else.
const military = (text) =>
  text.replace(/the start of the shift/g, "0700").replace(/the end of the shift/g, "1700")
    .replace(/\bnoon/g, "1200")
    .replace(new RegExp(CLOCK + "( [A-Z])?", "g"), (_, time, next) => {
      const value = Math.floor(minutes(time) / 60) * 100 + (minutes(time) % 60);
      return String(value).padStart(4, "0") + (next ? "." + next : "");
    });
const timesIn = (text) => findAll(text, /\b(\d\d)(\d\d)\b/).map(([h, m]) => +h + m / 60);

function span(sentence) {
  const [first, second] = timesIn(sentence);
  if (second) return [first, second];
  const [word, half] = find(sentence, /for (?:the )?(\w+)( and a half)? hour/);
  const hours = NUMBERS.indexOf(word) + (half ? 0.5 : 0);
  return /leading up/.test(sentence) ? [first - hours, first] : [first, first + hours];
}

const days = new Map();
let operation;
for (const text of paragraphs(sources.diary).slice(1)) {
  const date = findDay(text, "");
  operation = find(text, /this morning, (.*?) is controlling/)?.[0] ?? operation;
  const entry = { date, operation, spells: {}, gauge: 0, worked: 0 };
  days.set(date, entry);
  for (const sentence of military(text).split(". ").slice(1)) {
    const corrected = find(sentence, /entry for (\w+) of last week: the (\w+)/);
    const cause = CAUSES.find(([, pattern]) => pattern.test(sentence))?.[0];
    const worked = find(sentence, `(\\w+) hours on ${operation}`);
    if (corrected) {
      const earlier = days.get(date - weekday(date) - 7 + WEEKDAYS.indexOf(corrected[0]));
      earlier.spells[corrected[1]][0][1] = timesIn(sentence)[0];
    } else if (cause) (entry.spells[cause] ??= []).push(span(sentence));
    else if (/gauge/.test(sentence)) entry.gauge = Math.round(findNumber(sentence, /(\d\.\d+)/) * 100);
    else if (worked) entry.worked = NUMBERS.indexOf(worked[0]);
  }
}

function lostHours({ date, operation, spells }) {
  const weather = { grading: ["rain"], "girder erection": ["wind"] }[operation] ?? ["rain", "cold"];
  const spans = ["delay", ...weather].flatMap((cause) => spells[cause] ?? []);
  const soaked = sum([1, 2].map((back) => days.get(date - back)?.gauge ?? 0)) >= 100;
  if (soaked && operation === "grading") spans.push([7, 11]);
  let lost = 0;
  for (let hour = 7.25; hour < 17; hour += 0.5) {
    if (spans.some(([start, end]) => start < hour && hour < end)) lost += 0.5;
  }
  return lost;
}

const holidays = findAll(flat(specification).split("The holidays are")[1], DATE).map(([d]) => day(d));
const amendedFrom = findDay(correspondence, "on and after ");
const suspensions = findAll(correspondence, `from ${DATE} through ${DATE}, (because)?`);
const relieved = findAll(correspondence, `protest of ${DATE} reached me on ${DATE}\\. I (?!cannot)`)
  .filter(([protested, received]) => day(received) - day(protested) <= 10)
  .map(([protested]) => day(protested));
const allowance = findNumber(specification, /allows (\d+)/) +
  findNumber(correspondence, /allowance by (\d+)/);

const weekly = [];
let makeUp;
let ranOut;
for (const entry of days.values()) {
  const { date } = entry;
  if (weekday(date) === 0) [weekly[weekly.length], makeUp] = [0, false];
  const ordinary = weekday(date) < 5 && !holidays.includes(date);
  const suspension = suspensions.find(([first, last]) => day(first) <= date && date <= day(last));
  let charge;
  if (suspension) charge = suspension[2] && ordinary ? 1 : 0;
  else if (!ordinary) charge = entry.worked >= 4 && !(weekday(date) === 5 && makeUp) ? 1 : 0;
  else {
    const lost = lostHours(entry);
    if (date >= amendedFrom && entry.operation !== "girder erection") charge = lost < 5 ? 1 : 0;
    else charge = lost >= 6 ? 0 : lost >= 3 ? 0.5 : 1;
    makeUp ||= charge === 0;
  }
  if (!relieved.includes(date)) weekly[weekly.length - 1] += charge;
  if (sum(weekly) >= allowance) ranOut ??= date;
}
({
  weekly_days: weekly,
  total_days: sum(weekly),
  time_ran_out: iso(ranOut),
  damages: (sum(weekly) - allowance) * findNumber(specification, `damages are ${MONEY}`),
});
