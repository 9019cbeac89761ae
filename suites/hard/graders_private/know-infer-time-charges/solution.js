const PRACTICE = {"conventions": {"rain": [[0.1, 0, 0], [0.1, 0, 4], [0.1, 0, 8], [0.1, 0.5, 0], [0.1, 0.5, 4], [0.1, 0.5, 8], [0.25, 0, 0], [0.25, 0, 4], [0.25, 0, 8], [0.25, 0.5, 0], [0.25, 0.5, 4], [0.25, 0.5, 8], [0.5, 0, 0], [0.5, 0, 4], [0.5, 0, 8], [0.5, 0.5, 0], [0.5, 0.5, 4], [0.5, 0.5, 8], [1, 0, 0], [1, 0, 4], [1, 0, 8], [1, 0.5, 0], [1, 0.5, 4], [1, 0.5, 8]], "drying out after rain": [[0.25, 0], [0.25, 0.5], [0.5, 0], [0.5, 0.5], [1, 0], [1, 0.5]], "cold": [[25, 0], [25, 0.5], [30, 0], [30, 0.5], [35, 0], [35, 0.5], [40, 0], [40, 0.5]], "wind": [[20, 0], [20, 0.5], [25, 0], [25, 0.5], [30, 0], [30, 0.5], [35, 0], [35, 0.5]], "utility conflicts": [[0, 0], [0, 1], [0.5, 0], [0.5, 1]], "lane bans": [[0, 0], [0, 4], [0, 8], [0.5, 0], [0.5, 4], [0.5, 8]], "work on a holiday": [[4, 0.5], [4, 1], [8, 0.5], [8, 1]], "days next to a holiday": [[-1, 0], [-1, 0.5], [1, 0], [1, 0.5]], "work on a Saturday": [[2, 0.5], [2, 1], [4, 0.5], [4, 1], [6, 0.5], [6, 1], [8, 0.5], [8, 1]]}, "scopes": {"operation": ["grading", "paving"], "area": ["urban", "rural"]}, "key": "week", "result": "days_charged", "places": 1, "entry": null};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(week, rule) {
  const days = week.lines, holiday = (week.holiday ??= days.findIndex((day) => day.note === "holiday"));
  let r, total = 0, conflicts = 0;
  for (let n = 0; n < 5; n++) {
    const { rain, low, wind, hours, note } = days[n], before = n ? days[n - 1].rain : 0;
    if (n === holiday) {
      if (hours && (r = rule("work on a holiday")) && hours >= r[0]) total += r[1];
      continue;
    }
    let charge = 1;
    if (rain && (r = rule("rain")) && rain >= r[0] && hours <= r[2]) charge = r[1];
    if (before > 0.1 && (r = rule("drying out after rain")) && before >= r[0]) charge = Math.min(charge, r[1]);
    if (low <= 40 && (r = rule("cold")) && low <= r[0]) charge = Math.min(charge, r[1]);
    if (wind >= 20 && (r = rule("wind")) && wind >= r[0]) charge = Math.min(charge, r[1]);
    if (note === "utility" && (r = rule("utility conflicts")) && conflicts++ >= r[1]) charge = Math.min(charge, r[0]);
    if (note === "lane ban" && (r = rule("lane bans")) && hours <= r[1]) charge = Math.min(charge, r[0]);
    if (holiday >= 0 && (r = rule("days next to a holiday")) && n === holiday + r[0]) charge = Math.min(charge, r[1]);
    total += charge;
  }
  return days[5].hours && (r = rule("work on a Saturday")) && days[5].hours >= r[0] ? total + r[1] : total;
}

// The scopes that a record lies in, as bits: everywhere, its value in each of two columns, that pair
// of values, and all but each other pair.
function scopesOf(record, [[one, ones], [two, twos]]) {
  const a = ones.indexOf(record[one]), b = twos.indexOf(record[two]), pair = 1 << (2 * a + b);
  return 2 | (4 << a) | (16 << b) | (pair << 6) | ((15 - pair) << 10);
}

// The result under some rules, in units of its last place.
function follow(record, rules, scopes, asked, here = scopesOf(record, Object.entries(scopes))) {
  const value = model(record, (name) => {
    if (!asked.includes(name)) asked.push(name);
    const rule = rules[name];
    return rule[0] & here ? rule[1] ?? PRACTICE.conventions[name][0] : null;
  });
  return typeof value === "string" ? value : Math.floor(value * 10 ** PRACTICE.places + 0.5);
}

const { conventions, scopes, key, result, places, entry } = PRACTICE;
const records = rows(sources.records);
const lines = sources.lines ? rows(sources.lines) : [];
for (const record of records) record.lines = lines.filter((line) => line[key] === record[key]);
const slipCount = sources["cover-note"].match(/exactly\s+(\w+)/)?.[1];

function read({ record, shown, here }, rules) {
  const asked = [], unsettled = [];
  const worked = follow(record, rules, scopes, asked, here);
  let ways = 1;
  for (const name of asked) {
    const rule = rules[name];
    if (!(rule[0] & here) || (!(rule[0] & ~here) && rule[1])) continue;
    unsettled.push(name);
    ways *= rule[1] ? 2 : conventions[name].length + 1;
  }
  return { record, shown, here, worked, unsettled, ways };
}

function slipsIn({ worked, shown }) {
  if (worked === shown) return 0;
  if (typeof worked === "string") return Math.abs(Date.parse(worked) - Date.parse(shown)) === 7 * 864e5 ? 1 : 99;
  if ((worked - shown) % 9 !== 0) return 99;
  const a = String(worked), b = String(shown).padStart(a.length, "0");
  const n = [...a].findIndex((digit, i) => digit !== b[i]);
  return a.slice(0, n) + a[n + 1] + a[n] + a.slice(n + 2) === b ? 1 : 99;
}

// Try each way to settle what one record needs, until `then` finds rules that fit them all.
function settle(reading, rules, slips, then) {
  if (!reading.unsettled.length) return slipsIn(reading) <= slips ? then({ ...rules }) : null;
  const name = reading.unsettled[0], before = rules[name], [where, known] = before;
  const choices = known ? [known] : conventions[name];
  let found = null;
  for (let n = -1; n < choices.length && !found; n++) {
    rules[name] = n < 0 ? [where & ~reading.here, known] : [where & reading.here, choices[n]];
    if (rules[name][0]) found = settle(read(reading, rules), rules, slips, then);
  }
  rules[name] = before;
  return found;
}

function descend(readings, rules, slips) {
  if (!readings.length) return rules;
  const simplest = readings.reduce((a, b) => (b.ways < a.ways ? b : a));
  return settle(simplest, { ...rules }, slips, (wider) => {
    const left = [], changed = (name) => wider[name] !== rules[name];
    let spare = slips;
    for (let one of readings) {
      if (one.unsettled.some(changed)) one = read(one, wider);
      if (one.unsettled.length) left.push(one);
      else if ((spare -= slipsIn(one)) < 0) return null;
    }
    return descend(left, wider, spare);
  });
}

const anyScope = /pair\s+of\s+values/.test(sources["cover-note"]) ? 16383 : 63;
const unknown = Object.fromEntries(Object.keys(conventions).map((name) => [name, [anyScope, null]]));
const finished = records.filter((record) => record[result] !== "").map((record) => {
  const value = record[result];
  const shown = typeof value === "string" ? value : Math.round(value * 10 ** places);
  return read({ record, shown, here: scopesOf(record, Object.entries(scopes)) }, unknown);
});
const rules = descend(finished, unknown, ["one", "two", "three", "four", "five", "six"].indexOf(slipCount) + 1);

if (entry) {
  const call = `follow(record, ${JSON.stringify(rules)}, ${JSON.stringify(scopes)}, [])`;
  const parts = [`const PRACTICE = { places: ${places} };`, model, scopesOf, follow];
  parts.push(`function ${entry}(record) { return ${call} / ${10 ** places}; }`);
  return { code: parts.join("\n") };
}
const blanks = records.filter((record) => record[result] === "").map((record) => {
  const value = follow(record, rules, scopes, []);
  return [record[key], typeof value === "string" ? value : value / 10 ** places];
});
return { [result]: Object.fromEntries(blanks) };
