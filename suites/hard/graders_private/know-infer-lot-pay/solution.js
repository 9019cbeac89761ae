const PRACTICE = {"conventions": {"low density": [[2, "each"], [2, "mean"], [2, "worst"], [3, "each"], [3, "mean"], [3, "worst"], [4, "each"], [4, "mean"], [4, "worst"], [5, "each"], [5, "mean"], [5, "worst"]], "binder content": [[0.2, 10, "each"], [0.2, 10, "worst"], [0.2, 20, "each"], [0.2, 20, "worst"], [0.3, 10, "each"], [0.3, 10, "worst"], [0.3, 20, "each"], [0.3, 20, "worst"], [0.4, 10, "each"], [0.4, 10, "worst"], [0.4, 20, "each"], [0.4, 20, "worst"]], "air voids": [[1, 0], [1, 1], [1.5, 0], [1.5, 1], [2, 0], [2, 1], [2.5, 0], [2.5, 1]], "roughness": [[60, 0.1], [60, 0.2], [60, 0.25], [65, 0.1], [65, 0.2], [65, 0.25], [70, 0.1], [70, 0.2], [70, 0.25], [75, 0.1], [75, 0.2], [75, 0.25]], "small lots": [[300, 0], [300, 0.5], [400, 0], [400, 0.5], [500, 0], [500, 0.5], [600, 0], [600, 0.5]], "large deductions": [[4, -1], [4, -0.5], [4, 1], [5, -1], [5, -0.5], [5, 1], [6, -1], [6, -0.5], [6, 1]], "high density": [[93, 1], [93, 1.5], [93, 2], [93.5, 1], [93.5, 1.5], [93.5, 2], [94, 1], [94, 1.5], [94, 2]], "yield": [[100, 0.5], [100, 1], [102, 0.5], [102, 1], [103, 0.5], [103, 1], [105, 0.5], [105, 1]], "cold loads": [[10], [20], [25], [50], [100]]}, "scopes": {"course": ["surface", "base"], "road": ["interstate", "secondary"]}, "key": "lot", "result": "paid", "places": 2, "entry": null};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(lot, rule) {
  const over = (value, limit) => Math.max(0, value - limit);
  const mean = (v) => (v[0] + v[1] + v[2] + v[3]) / 4;
  const excess = (values, limit, basis) =>
    basis === "each" ? mean(values.map((value) => over(value, limit)))
    : over(basis === "mean" ? mean(values) : Math.max(...values), limit);
  const short = (lot.short ??= lot.lines.map((line) => 92 - line.density));
  const binder = (lot.binder ??= lot.lines.map((line) => Math.abs(line.binder_error)));
  const outside = (lot.outside ??= lot.lines.filter((line) => line.air_voids < 3 || line.air_voids > 5).length);
  const worst = Math.max(...short), planned = lot.planned_tons;
  let r, cut = 0, tons = lot.tons;
  if (worst > 0 && (r = rule("low density"))) cut += r[0] * excess(short, 0, r[1]);
  if (Math.max(...binder) > 0.2 && (r = rule("binder content"))) cut += r[1] * excess(binder, r[0], r[2]);
  if (outside && (r = rule("air voids"))) cut += r[0] * over(outside, r[1]);
  if (lot.iri > 60 && (r = rule("roughness"))) cut += r[1] * over(lot.iri, r[0]);
  if (cut > 1e-9 && planned < 700 && (r = rule("small lots")) && planned < r[0]) cut *= r[1];
  if (cut > 4 && (r = rule("large deductions"))) cut += r[1] * over(cut, r[0]);
  if (worst < -1 && (r = rule("high density"))) cut -= r[1] * over(92 - mean(short), r[0]);
  if (tons > planned && (r = rule("yield"))) tons -= r[1] * over(tons, (planned * r[0]) / 100);
  if (lot.cold_tons && (r = rule("cold loads"))) tons -= (lot.cold_tons * r[0]) / 100;
  return (tons * lot.unit_price * (100 - cut)) / 100;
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
