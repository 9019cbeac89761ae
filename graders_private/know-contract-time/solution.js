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
const { specification, correspondence } = sources;
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const CAUSES = Object.entries({
  none: /none fell|feared|never came|broken down|own supplier|own short crew/,
  unlocated: /never requested|nobody had requested/,
  rain: /rain fell|showers|storm|It poured|drizzled/,
  cold: /specified minimum/,
  wind: /crane's limit/,
  department: /Department/,
  utility: /gas company|cable|linemen/,
});
// A word that every name of an event has, and no other event's.
const EVENTS = [
  /wage/, /federal/, /stand-down/, /partnering/, /scale/, /erosion/, /commissioner/, /north abut/,
  /south abut/, /pier cap/, /restrike/, /calibration/, /open house/, /first traffic|earlier of/,
  /second traffic|later of/, /drone/, /spill/, /nest/, /railroad/, /stockpile/, /trailer/,
  /night sign|signs by/, /culvert/, /marshal/, /student/, /well sampling|the wells/,
];
const eventIn = (text) => EVENTS.findIndex((pattern) => pattern.test(text));
const summer = [findDay(correspondence, "Starting on "), findDay(correspondence, "schedule will be ")];
const shiftStart = (date) => (summer[0] <= date && date <= summer[1] ? 5.5 : 7);

// Times become four digits, so that a full stop ends a sentence and nothing else.
function military(text, date) {
  const digits = (hour) => String(Math.floor(hour) * 100 + (hour % 1) * 60).padStart(4, "0");
  return text
    .replace(/the (start|middle|end) of the shift/g, (_, part) =>
      digits(shiftStart(date) + { start: 0, middle: 5, end: 10 }[part]))
    .replace(/(\d+:\d\d [ap]\.m\.)( [A-Z])?/g, (_, time, next) =>
      digits(minutes(time) / 60) + (next ? "." + next : ""));
}
const timesIn = (text) => findAll(text, /\b(\d\d)([03]0)\b/).map(([h, m]) => +h + m / 60);
const lengthsIn = (text) =>
  findAll(text, /(\w+)( and a half)? (?:hours?|minutes)\b/).map(([word, half]) =>
    ({ an: 1, ninety: 1.5 })[word] ?? count(word) + (half ? 0.5 : 0));
const weatherIn = (text) => (/rain/.test(text) ? "rain" : "wind");

// A function, since the spell that it hangs on may yet be corrected.
function span(sentence, date) {
  const [like] = find(sentence, /yesterday's (rain|high)/) ?? [];
  if (like) return () => diary.get(date - 1).spells[weatherIn(like)]();
  const [first, second] = timesIn(sentence);
  if (second) return () => [first, second];
  const [hours, gap = 0] = lengthsIn(sentence);
  const [side, anchor] = find(sentence, /(when|before|after) the (rain|high wind) ended/) ?? [];
  return () => {
    const start = anchor
      ? diary.get(date).spells[weatherIn(anchor)]()[1] + (side === "before" ? -gap : gap)
      : first - (/leading up/.test(sentence) ? hours : 0);
    return [start, start + hours];
  };
}

const diary = new Map();
const happened = [];
const corrections = new Map();
const retractions = [];
let operation;
for (const text of ["diary-1", "diary-2"].flatMap((id) => paragraphs(sources[id]).slice(1))) {
  const date = findDay(text, "");
  operation = find(text, /this morning, (.*?) is controlling/)?.[0] ?? operation;
  const entry = { date, operation, spells: {}, gauge: 0, worked: 0 };
  diary.set(date, entry);
  for (const sentence of military(text, date).split(". ").slice(1)) {
    const cause = CAUSES.find(([, pattern]) => pattern.test(sentence))?.[0];
    const worked = find(sentence, `(\\w+) hours on ${operation}`);
    if (/^Correction/.test(sentence)) corrections.set(date, sentence);
    else if (/^I take back/.test(sentence)) retractions.push(sentence);
    else if (/^(Today we|Spent part)/.test(sentence)) happened[eventIn(sentence)] = date;
    else if (/^I forgot/.test(sentence)) happened[eventIn(sentence)] = date - 1;
    else if (cause) entry.spells[cause] = span(sentence, date);
    else if (/ inch/.test(sentence)) entry.gauge = Math.round(figure(sentence, /(\d\.\d+)/) * 100);
    else if (worked) entry.worked = count(worked[0]);
  }
}

function dayIn(text) {
  const event = happened[eventIn(text)];
  if (!event) return findDay(text, "");
  const signs = { after: 1, before: -1, of: 0, as: 0 };
  const [name, week] = find(text, /the (\w+day) of the (?:same week|week) (\w+)/) ?? [];
  if (name) return event - weekday(event) + 7 * signs[week] + WEEKDAYS.indexOf(name);
  const [gap, side] = find(text, /the day (?:(\w+) days )?(of|after|before)/);
  return event + signs[side] * count(gap ?? "one");
}

for (const sentence of retractions) corrections.delete(dayIn(sentence));
for (const sentence of corrections.values()) {
  const entry = diary.get(dayIn(sentence));
  const { spells } = entry;
  const [weather, ended] = find(sentence, /the (rain|high wind) began .* ended (.*)/) ?? [];
  if (weather) {
    const [start, end] = spells[weatherIn(weather)]();
    const moved = timesIn(ended)[0] ?? end + lengthsIn(ended)[0] * (/later/.test(ended) ? 1 : -1);
    spells[weatherIn(weather)] = () => [start, moved];
  } else if (/payrolls/.test(sentence)) entry.worked = count(find(sentence, /show (\w+)/)[0]);
  else if (/should be/.test(sentence)) entry.gauge = Math.round(figure(sentence, /(\d\.\d+)/) * 100);
  else if (/locates/.test(sentence)) spells.utility = spells.unlocated;
  else {
    diary.get(entry.date + 1).spells.moved = spells.department;
    delete spells.department;
  }
}

function lostHours({ date, operation, spells }) {
  const weather = { grading: ["rain"], "girder erection": ["wind"] }[operation] ?? ["rain", "cold"];
  const spans = ["department", "moved", "utility", ...weather]
    .filter((cause) => spells[cause]).map((cause) => spells[cause]());
  const soaked = sum([1, 2].map((back) => diary.get(date - back)?.gauge ?? 0)) >= 100;
  const first = shiftStart(date);
  if (soaked && operation === "grading") spans.push([first, first + 4]);
  let lost = 0;
  for (let hour = first + 0.25; hour < first + 10; hour += 0.5) {
    if (spans.some(([start, end]) => start < hour && hour < end)) lost += 0.5;
  }
  return lost;
}

const holidays = findAll(flat(specification).split("The holidays are")[1], DATE).map(([d]) => day(d));
const amendedFrom = findDay(correspondence, "on and after ");
const suspensions = findAll(correspondence, `from ${DATE} through ${DATE}, (because)?`);
for (const [when, finding] of findAll(correspondence, /that began on (.*?): (.*?)\./)) {
  suspensions.find(([first]) => day(first) === dayIn(when))[2] = /fault is its own/.test(finding);
}
const relieved = paragraphs(correspondence).filter((text) => /I uphold|is upheld/.test(text))
  .flatMap((text) => {
    const [when, arrival] = find(text, /charge for (.*) reached me (.*?)\./);
    const received = days(arrival)[0] ?? days(text)[0] - count(arrival.split(" ")[0]);
    return received - dayIn(when) <= 10 ? [dayIn(when)] : [];
  });
const allowance = figure(specification, /allows (\d+)/) +
  figure(correspondence, /allowance by (\d+)/);

const weekly = [];
const weeklyLost = [];
let makeUp;
let ranOut;
for (const entry of diary.values()) {
  const { date } = entry;
  if (weekday(date) === 0) {
    weekly.push(0);
    weeklyLost.push(0);
    makeUp = false;
  }
  const ordinary = weekday(date) < 5 && !holidays.includes(date);
  const suspension = suspensions.find(([first, last]) => day(first) <= date && date <= day(last));
  let charge;
  if (suspension) charge = suspension[2] && ordinary ? 1 : 0;
  else if (!ordinary) charge = entry.worked >= 4 && !(weekday(date) === 5 && makeUp) ? 1 : 0;
  else {
    const lost = lostHours(entry);
    weeklyLost[weekly.length - 1] += lost;
    if (date >= amendedFrom && entry.operation !== "girder erection") charge = lost < 5 ? 1 : 0;
    else charge = lost >= 6 ? 0 : lost >= 3 ? 0.5 : 1;
    makeUp ||= charge === 0;
  }
  if (!relieved.includes(date)) weekly[weekly.length - 1] += charge;
  if (sum(weekly) >= allowance) ranOut ??= date;
}
({
  weekly_days: weekly,
  weekly_lost_hours: weeklyLost,
  total_days: sum(weekly),
  time_ran_out: iso(ranOut),
  damages: (sum(weekly) - allowance) * figure(specification, `damages are ${MONEY}`),
});
}
