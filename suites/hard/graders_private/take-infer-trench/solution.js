const PRACTICE = {"conventions": {"large pipe": [[30, 0.5], [30, 1], [30, 1.5], [30, 2], [36, 0.5], [36, 1], [36, 1.5], [36, 2], [42, 0.5], [42, 1], [42, 1.5], [42, 2], [48, 0.5], [48, 1], [48, 1.5], [48, 2]], "small pipe": [[3], [3.5], [4]], "several barrels": [[0], [0.5], [1], [3]], "deep trenches": [[6, 1], [6, 1.5], [6, 2], [7, 1], [7, 1.5], [7, 2], [8, 1], [8, 1.5], [8, 2], [9, 1], [9, 1.5], [9, 2], [10, 1], [10, 1.5], [10, 2], [11, 1], [11, 1.5], [11, 2], [12, 1], [12, 1.5], [12, 2]], "manholes": [[2], [2.5], [3], [4], [5]], "pavement": [[0], [4], [6]], "rock": [[-1, 0], [0, 6], [0, 12], [0.5, 0], [0.5, 6], [1, 0], [1, 6], [2, 0]], "wet trenches": [["undercut", 6], ["undercut", 9], ["undercut", 12], ["undercut", 18], ["add", 10], ["add", 15], ["add", 25]], "utility crossings": [["feet", 2], ["feet", 3], ["feet", 5], ["feet", 10], ["yards", 2], ["yards", 3], ["yards", 5], ["yards", 10]]}, "scopes": {"system": ["storm", "sanitary"], "pipe": ["concrete", "plastic"]}, "key": "run", "result": "pay_cy", "places": 2, "entry": null};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(run, rule) {
  const size = run.diameter_in, pipe = size / 12;
  let r, width = pipe + 2, length = run.length_ft, yards = 0;
  let depth = (run.upper_depth_ft + run.lower_depth_ft) / 2;
  if (size > 24 && (r = rule("large pipe")) && size >= r[0]) width += r[1];
  if (size < 18 && (r = rule("small pipe")) && width < r[0]) width = r[0];
  const gap = run.barrels > 1 && rule("several barrels");
  width += (run.barrels - 1) * (gap ? pipe + (gap[0] || pipe / 2) : width);
  if (depth > 6 && (r = rule("deep trenches")) && depth > r[0]) width += r[1];
  if (run.manholes && (r = rule("manholes"))) length -= run.manholes * r[0];
  if (run.pavement_in && (r = rule("pavement"))) depth -= run.pavement_in / 12 + r[0] / 12;
  if (run.rock_ft && (r = rule("rock"))) depth += run.rock_ft * r[0] + r[1] / 12;
  if (run.wet === "yes" && (r = rule("wet trenches"))) depth += r[0] === "add" ? (depth * r[1]) / 100 : r[1] / 12;
  if (run.crossings && (r = rule("utility crossings"))) {
    if (r[0] === "feet") length += run.crossings * r[1];
    else yards = run.crossings * r[1];
  }
  return yards + (length * width * depth) / 27;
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
