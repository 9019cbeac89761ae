const PRACTICE = {"conventions": {"the number of planholders": [[1, 0], [1, 0.5], [1, 1], [1.5, 0], [1.5, 0.5], [1.5, 1], [2, 0], [2, 0.5], [2, 1]], "backlog": [[60, 1, "in proportion"], [60, 1, "flat"], [60, 2, "in proportion"], [60, 2, "flat"], [60, 3, "in proportion"], [60, 3, "flat"], [70, 1, "in proportion"], [70, 1, "flat"], [70, 2, "in proportion"], [70, 2, "flat"], [70, 3, "in proportion"], [70, 3, "flat"], [80, 1, "in proportion"], [80, 1, "flat"], [80, 2, "in proportion"], [80, 2, "flat"], [80, 3, "in proportion"], [80, 3, "flat"], [90, 1, "in proportion"], [90, 1, "flat"], [90, 2, "in proportion"], [90, 2, "flat"], [90, 3, "in proportion"], [90, 3, "flat"]], "a run of losses": [[0.25, 2], [0.25, 3], [0.25, 4], [0.25, 99], [0.5, 2], [0.5, 3], [0.5, 4], [0.5, 99], [1, 2], [1, 3], [1, 4], [1, 99]], "money left on the table": [[0, 0.25], [0, 0.5], [3, 0.25], [3, 0.5], [5, 0.25], [5, 0.5]], "distance": [[20, 5], [20, 10], [20, 250], [20, 500], [30, 5], [30, 10], [30, 250], [30, 500], [40, 5], [40, 10], [40, 250], [40, 500], [50, 5], [50, 10], [50, 250], [50, 500]], "night work": [[10], [20], [25], [50], [500], [750], [1200]], "long jobs": [[100, 2, "labor"], [100, 2, "materials"], [100, 3, "labor"], [100, 3, "materials"], [100, 5, "labor"], [100, 5, "materials"], [120, 2, "labor"], [120, 2, "materials"], [120, 3, "labor"], [120, 3, "materials"], [120, 5, "labor"], [120, 5, "materials"], [150, 2, "labor"], [150, 2, "materials"], [150, 3, "labor"], [150, 3, "materials"], [150, 5, "labor"], [150, 5, "materials"], [180, 2, "labor"], [180, 2, "materials"], [180, 3, "labor"], [180, 3, "materials"], [180, 5, "labor"], [180, 5, "materials"]], "subcontracts": [[0], [3], [4], [5], [8]], "large orders of materials": [[500000, 2], [500000, 3], [500000, 5], [750000, 2], [750000, 3], [750000, 5], [1000000, 2], [1000000, 3], [1000000, 5]]}, "scopes": {"owner": ["state", "county"], "work": ["paving", "bridge"]}, "key": "proposal", "result": "bid", "places": 0, "entry": null};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(job, rule) {
  const over = (value, limit) => Math.max(0, value - limit);
  const holders = job.planholders, days = job.working_days, nights = job.night_shifts;
  let r, markup = 12, cost = job.labor + job.materials;
  if ((holders < 4 || holders > 5) && (r = rule("the number of planholders"))) {
    markup += holders < 4 ? (4 - holders) * r[0] : (5 - holders) * r[1];
  }
  if (job.backlog_percent > 60 && (r = rule("backlog")) && job.backlog_percent > r[0]) {
    markup += r[2] === "flat" ? r[1] : (r[1] * (job.backlog_percent - r[0])) / 10;
  }
  if (job.losses_in_a_row > 1 && (r = rule("a run of losses"))) markup -= r[0] * Math.min(job.losses_in_a_row - 1, r[1]);
  if (job.left_on_table_percent && (r = rule("money left on the table"))) markup += r[1] * over(job.left_on_table_percent, r[0]);
  if (job.miles > 20 && (r = rule("distance"))) cost += over(job.miles, r[0]) * (r[1] < 100 ? r[1] * days : r[1]);
  if (nights && (r = rule("night work"))) cost += nights * (r[0] > 100 ? r[0] : ((job.labor / days) * r[0]) / 100);
  if (days > 100 && (r = rule("long jobs")) && days > r[0]) cost += (job[r[2]] * r[1]) / 100;
  const onSublet = job.subcontracts && (r = rule("subcontracts")) ? r[0] || markup / 2 : markup;
  if (job.materials > 5e5 && (r = rule("large orders of materials"))) cost -= (over(job.materials, r[0]) * r[1]) / 100;
  return (cost * (100 + markup) + job.subcontracts * (100 + onSublet)) / 100;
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
