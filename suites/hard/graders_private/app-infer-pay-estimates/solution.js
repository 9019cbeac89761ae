const PRACTICE = {"conventions": {"fractions of a unit": [[0], [0.5], [0.99]], "overruns": [[100, 0], [100, 50], [100, 75], [100, 80], [100, 90], [110, 0], [110, 50], [110, 75], [110, 80], [110, 90], [115, 0], [115, 50], [115, 75], [115, 80], [115, 90], [120, 0], [120, 50], [120, 75], [120, 80], [120, 90], [125, 0], [125, 50], [125, 75], [125, 80], [125, 90]], "untested work": [[0], [50], [60], [70], [75], [80], [85], [90]], "retainage late in the job": [[50, 0, "part"], [50, 0, "whole estimate"], [50, 2, "part"], [50, 2, "whole estimate"], [50, 2.5, "part"], [50, 2.5, "whole estimate"], [60, 0, "part"], [60, 0, "whole estimate"], [60, 2, "part"], [60, 2, "whole estimate"], [60, 2.5, "part"], [60, 2.5, "whole estimate"], [75, 0, "part"], [75, 0, "whole estimate"], [75, 2, "part"], [75, 2, "whole estimate"], [75, 2.5, "part"], [75, 2.5, "whole estimate"]], "fuel prices": [[5, "excess", "rises"], [5, "excess", "both"], [5, "all", "rises"], [5, "all", "both"], [10, "excess", "rises"], [10, "excess", "both"], [10, "all", "rises"], [10, "all", "both"], [15, "excess", "rises"], [15, "excess", "both"], [15, "all", "rises"], [15, "all", "both"]], "extra work": [[15, 5000, 0], [15, 5000, 5], [15, 5000, 10], [15, 10000, 0], [15, 10000, 5], [15, 10000, 10], [15, 15000, 0], [15, 15000, 5], [15, 15000, 10], [20, 5000, 0], [20, 5000, 5], [20, 5000, 10], [20, 10000, 0], [20, 10000, 5], [20, 10000, 10], [20, 15000, 0], [20, 15000, 5], [20, 15000, 10], [25, 5000, 0], [25, 5000, 5], [25, 5000, 10], [25, 10000, 0], [25, 10000, 5], [25, 10000, 10], [25, 15000, 0], [25, 15000, 5], [25, 15000, 10]], "stored materials": [[60, 2], [60, 3], [60, 4], [60, 100], [75, 2], [75, 3], [75, 4], [75, 100], [80, 2], [80, 3], [80, 4], [80, 100], [90, 2], [90, 3], [90, 4], [90, 100]], "liquidated damages": [[2, 0, 1], [2, 0.5, 1], [2, 1, 1.5], [2, 1, 2], [3, 0, 1], [3, 0.5, 1], [3, 1, 1.5], [3, 1, 2], [5, 0, 1], [5, 0.5, 1], [5, 1, 1.5], [5, 1, 2], [7, 0, 1], [7, 0.5, 1], [7, 1, 1.5], [7, 1, 2]], "missing payrolls": [[1, 1], [1, 3], [1, 4], [1, 99], [2, 1], [2, 3], [2, 4], [2, 99], [2.5, 1], [2.5, 3], [2.5, 4], [2.5, 99], [250, 1], [250, 3], [250, 4], [250, 99], [500, 1], [500, 3], [500, 4], [500, 99], [1000, 1], [1000, 3], [1000, 4], [1000, 99]]}, "scopes": {"funding": ["federal", "state"], "district": ["north", "south"]}, "key": "estimate", "result": "net_paid", "places": 2, "entry": "netPaid"};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(e, rule) {
  const { min, max } = Math;
  let r, work = e.extra_work;
  if (work && (r = rule("extra work"))) work += (min(work, r[1]) * r[0] + max(0, work - r[1]) * r[2]) / 100;
  for (const line of e.lines) {
    let q = line.quantity;
    if (q % 1 && (r = rule("fractions of a unit"))) q = Math.floor(q + r[0]);
    const total = line.prior_quantity + q;
    if (total > line.plan_quantity && (r = rule("overruns"))) {
      const full = max(0, min(q, (line.plan_quantity * r[0]) / 100 - line.prior_quantity));
      q = full + ((q - full) * r[1]) / 100;
    }
    if (line.tested === "no" && (r = rule("untested work"))) q *= r[0] / 100;
    work += q * line.unit_price;
  }
  let stored = e.stored_materials, days = e.days_late, net = work * 0.95;
  if (stored && (r = rule("stored materials"))) stored = min(stored * r[0], e.contract_amount * r[1]) / 100;
  if (days && (r = rule("liquidated damages"))) days = days <= r[0] ? days * r[1] : r[0] * r[1] + (days - r[0]) * r[2];
  if (e.payrolls_missing && (r = rule("missing payrolls"))) {
    net -= min(e.payrolls_missing, r[1]) * (r[0] > 100 ? r[0] : (work * r[0]) / 100);
  }
  if (2 * (e.earned_before + work) > e.contract_amount && (r = rule("retainage late in the job"))) {
    const past = e.earned_before + work - (e.contract_amount * r[0]) / 100;
    if (past > 0) net += ((r[2] === "part" ? min(past, work) : work) * (5 - r[1])) / 100;
  }
  const change = e.fuel_price_now - e.fuel_price_at_bid;
  if (change && (r = rule("fuel prices")) && (change > 0 || r[2] === "both")) {
    const excess = Math.abs(change) - (e.fuel_price_at_bid * r[0]) / 100;
    if (excess > 1e-9) net += e.fuel_gallons * (r[1] === "all" ? change : Math.sign(change) * excess);
  }
  return net + stored - days * e.daily_damages;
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
