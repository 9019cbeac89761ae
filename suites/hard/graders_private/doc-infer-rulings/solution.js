const PRACTICE = {"conventions": {"short bonds": [[["itself", 5000], [0, 1]], [["itself", 5000], [1, 2]], [["itself", 5000], [0, 2]], [["itself", 10000], [0, 1]], [["itself", 10000], [1, 2]], [["itself", 10000], [0, 2]], [["itself", 20000], [0, 1]], [["itself", 20000], [1, 2]], [["itself", 20000], [0, 2]], [["bid", 0.25], [0, 1]], [["bid", 0.25], [1, 2]], [["bid", 0.25], [0, 2]], [["bid", 0.5], [0, 1]], [["bid", 0.5], [1, 2]], [["bid", 0.5], [0, 2]], [["bid", 1], [0, 1]], [["bid", 1], [1, 2]], [["bid", 1], [0, 2]], [["bid", 2], [0, 1]], [["bid", 2], [1, 2]], [["bid", 2], [0, 2]], [["bid", 4], [0, 1]], [["bid", 4], [1, 2]], [["bid", 4], [0, 2]], [["gap", 0.5], [0, 1]], [["gap", 0.5], [1, 2]], [["gap", 0.5], [0, 2]], [["gap", 1], [0, 1]], [["gap", 1], [1, 2]], [["gap", 1], [0, 2]], [["gap", 2], [0, 1]], [["gap", 2], [1, 2]], [["gap", 2], [0, 2]]], "unpriced items": [[["itself", 5000], [0, 1]], [["itself", 5000], [1, 2]], [["itself", 5000], [0, 2]], [["itself", 10000], [0, 1]], [["itself", 10000], [1, 2]], [["itself", 10000], [0, 2]], [["itself", 20000], [0, 1]], [["itself", 20000], [1, 2]], [["itself", 20000], [0, 2]], [["bid", 0.25], [0, 1]], [["bid", 0.25], [1, 2]], [["bid", 0.25], [0, 2]], [["bid", 0.5], [0, 1]], [["bid", 0.5], [1, 2]], [["bid", 0.5], [0, 2]], [["bid", 1], [0, 1]], [["bid", 1], [1, 2]], [["bid", 1], [0, 2]], [["bid", 2], [0, 1]], [["bid", 2], [1, 2]], [["bid", 2], [0, 2]], [["bid", 4], [0, 1]], [["bid", 4], [1, 2]], [["bid", 4], [0, 2]], [["gap", 0.5], [0, 1]], [["gap", 0.5], [1, 2]], [["gap", 0.5], [0, 2]], [["gap", 1], [0, 1]], [["gap", 1], [1, 2]], [["gap", 1], [0, 2]], [["gap", 2], [0, 1]], [["gap", 2], [1, 2]], [["gap", 2], [0, 2]]], "missed addenda": [[["itself", 5000], [0, 1]], [["itself", 5000], [1, 2]], [["itself", 5000], [0, 2]], [["itself", 10000], [0, 1]], [["itself", 10000], [1, 2]], [["itself", 10000], [0, 2]], [["itself", 20000], [0, 1]], [["itself", 20000], [1, 2]], [["itself", 20000], [0, 2]], [["bid", 0.25], [0, 1]], [["bid", 0.25], [1, 2]], [["bid", 0.25], [0, 2]], [["bid", 0.5], [0, 1]], [["bid", 0.5], [1, 2]], [["bid", 0.5], [0, 2]], [["bid", 1], [0, 1]], [["bid", 1], [1, 2]], [["bid", 1], [0, 2]], [["bid", 2], [0, 1]], [["bid", 2], [1, 2]], [["bid", 2], [0, 2]], [["bid", 4], [0, 1]], [["bid", 4], [1, 2]], [["bid", 4], [0, 2]], [["gap", 0.5], [0, 1]], [["gap", 0.5], [1, 2]], [["gap", 0.5], [0, 2]], [["gap", 1], [0, 1]], [["gap", 1], [1, 2]], [["gap", 1], [0, 2]], [["gap", 2], [0, 1]], [["gap", 2], [1, 2]], [["gap", 2], [0, 2]]], "errors in extensions": [[["itself", 5000], [0, 1]], [["itself", 5000], [1, 2]], [["itself", 5000], [0, 2]], [["itself", 10000], [0, 1]], [["itself", 10000], [1, 2]], [["itself", 10000], [0, 2]], [["itself", 20000], [0, 1]], [["itself", 20000], [1, 2]], [["itself", 20000], [0, 2]], [["bid", 0.25], [0, 1]], [["bid", 0.25], [1, 2]], [["bid", 0.25], [0, 2]], [["bid", 0.5], [0, 1]], [["bid", 0.5], [1, 2]], [["bid", 0.5], [0, 2]], [["bid", 1], [0, 1]], [["bid", 1], [1, 2]], [["bid", 1], [0, 2]], [["bid", 2], [0, 1]], [["bid", 2], [1, 2]], [["bid", 2], [0, 2]], [["bid", 4], [0, 1]], [["bid", 4], [1, 2]], [["bid", 4], [0, 2]], [["gap", 0.5], [0, 1]], [["gap", 0.5], [1, 2]], [["gap", 0.5], [0, 2]], [["gap", 1], [0, 1]], [["gap", 1], [1, 2]], [["gap", 1], [0, 2]], [["gap", 2], [0, 1]], [["gap", 2], [1, 2]], [["gap", 2], [0, 2]]], "DBE shortfalls": [[["itself", 5000], [0, 1]], [["itself", 5000], [1, 2]], [["itself", 5000], [0, 2]], [["itself", 10000], [0, 1]], [["itself", 10000], [1, 2]], [["itself", 10000], [0, 2]], [["itself", 20000], [0, 1]], [["itself", 20000], [1, 2]], [["itself", 20000], [0, 2]], [["bid", 0.25], [0, 1]], [["bid", 0.25], [1, 2]], [["bid", 0.25], [0, 2]], [["bid", 0.5], [0, 1]], [["bid", 0.5], [1, 2]], [["bid", 0.5], [0, 2]], [["bid", 1], [0, 1]], [["bid", 1], [1, 2]], [["bid", 1], [0, 2]], [["bid", 2], [0, 1]], [["bid", 2], [1, 2]], [["bid", 2], [0, 2]], [["bid", 4], [0, 1]], [["bid", 4], [1, 2]], [["bid", 4], [0, 2]], [["gap", 0.5], [0, 1]], [["gap", 0.5], [1, 2]], [["gap", 0.5], [0, 2]], [["gap", 1], [0, 1]], [["gap", 1], [1, 2]], [["gap", 1], [0, 2]], [["gap", 2], [0, 1]], [["gap", 2], [1, 2]], [["gap", 2], [0, 2]]], "late bids": [[["itself", 2], [0, 1]], [["itself", 2], [1, 2]], [["itself", 2], [0, 2]], [["itself", 5], [0, 1]], [["itself", 5], [1, 2]], [["itself", 5], [0, 2]], [["itself", 10], [0, 1]], [["itself", 10], [1, 2]], [["itself", 10], [0, 2]], [["itself", 15], [0, 1]], [["itself", 15], [1, 2]], [["itself", 15], [0, 2]]], "lapsed prequalification": [[["itself", 2], [0, 1]], [["itself", 2], [1, 2]], [["itself", 2], [0, 2]], [["itself", 5], [0, 1]], [["itself", 5], [1, 2]], [["itself", 5], [0, 2]], [["itself", 10], [0, 1]], [["itself", 10], [1, 2]], [["itself", 10], [0, 2]], [["itself", 15], [0, 1]], [["itself", 15], [1, 2]], [["itself", 15], [0, 2]]], "several irregularities": [[2], [3]], "prior waivers": [[1], [2], [3]]}, "scopes": {"funding": ["federal", "state"], "form": ["paper", "electronic"]}, "key": "bid", "result": "ruling", "places": 0, "entry": null};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

const MATTERS = Object.entries({
  bond_short: "short bonds",
  unpriced_item: "unpriced items",
  missed_addendum: "missed addenda",
  extension_error: "errors in extensions",
  dbe_short: "DBE shortfalls",
  minutes_late: "late bids",
  days_lapsed: "lapsed prequalification",
});

function model(bid, rule) {
  const faults = (bid.faults ??= MATTERS.filter(([column]) => bid[column]));
  let r, gravity = 0;
  for (const fault of faults) {
    let own = 1;
    if ((r = rule(fault[1]))) {
      const basis = r[0][0], size = bid[fault[0]];
      const measure = basis === "bid" ? (100 * size) / bid.bid_amount : basis === "gap" ? size / bid.gap_to_second : size;
      own = r[1][measure > r[0][1] ? 1 : 0];
    }
    if (own > gravity) gravity = own;
  }
  if (gravity < 2 && faults.length > 1 && (r = rule("several irregularities")) && faults.length >= r[0]) gravity++;
  if (gravity < 2 && bid.prior_waivers && (r = rule("prior waivers")) && bid.prior_waivers >= r[0]) gravity++;
  return ["waived", "cure", "rejected"][gravity];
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
