const PRACTICE = {"conventions": {"light loads": [[70, 0.5], [70, 1], [75, 0.5], [75, 1], [80, 0.5], [80, 1], [85, 0.5], [85, 1], [90, 0.5], [90, 1]], "overloads": [[0, 0.5], [0, 1], [0, 2], [0.5, 0.5], [0.5, 1], [0.5, 2], [1, 0.5], [1, 1], [1, 2]], "long hauls": [[15, 50], [15, 60], [15, 75], [15, 80], [20, 50], [20, 60], [20, 75], [20, 80], [25, 50], [25, 60], [25, 75], [25, 80], [30, 50], [30, 60], [30, 75], [30, 80]], "riprap": [[10, "loading"], [10, "mileage"], [10, "both"], [15, "loading"], [15, "mileage"], [15, "both"], [20, "loading"], [20, "mileage"], [20, "both"], [25, "loading"], [25, "mileage"], [25, "both"], [50, "loading"], [50, "mileage"], [50, "both"]], "backhauls": [[10, "mileage"], [10, "both"], [15, "mileage"], [15, "both"], [20, "mileage"], [20, "both"], [25, "mileage"], [25, "both"], [30, "mileage"], [30, "both"], [40, "mileage"], [40, "both"]], "the price of diesel": [[350, 10, 1], [350, 10, 2], [350, 20, 1], [350, 20, 2], [350, 25, 1], [350, 25, 2], [375, 10, 1], [375, 10, 2], [375, 20, 1], [375, 20, 2], [375, 25, 1], [375, 25, 2], [400, 10, 1], [400, 10, 2], [400, 20, 1], [400, 20, 2], [400, 25, 1], [400, 25, 2]], "waiting": [[15, 1, "each"], [15, 1, "together"], [15, 1, "site"], [15, 15, "each"], [15, 15, "together"], [15, 15, "site"], [20, 1, "each"], [20, 1, "together"], [20, 1, "site"], [20, 15, "each"], [20, 15, "together"], [20, 15, "site"], [30, 1, "each"], [30, 1, "together"], [30, 1, "site"], [30, 15, "each"], [30, 15, "together"], [30, 15, "site"]], "extra drops": [[15, 1], [15, 2], [20, 1], [20, 2], [25, 1], [25, 2], [35, 1], [35, 2], [40, 1], [40, 2]], "tolls": [[0], [0.5], [1.1], [1.15], [2]]}, "scopes": {"carrier": ["fleet", "owner-operator"], "shift": ["day", "night"]}, "key": "ticket", "result": "billed", "places": 2, "entry": "haulBill"};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(t, rule) {
  const over = (value, limit) => Math.max(0, value - limit);
  let r, tons = t.tons, miles = t.miles, loading = 2.4, rate = t.ton_mile_rate;
  if (tons < t.legal_tons * 0.9 && (r = rule("light loads"))) tons += over((t.legal_tons * r[0]) / 100, tons) * r[1];
  if (tons > t.legal_tons && (r = rule("overloads"))) tons -= over(tons, t.legal_tons + r[0]) * r[1];
  if (miles > 15 && (r = rule("long hauls"))) miles = Math.min(miles, r[0]) + (over(miles, r[0]) * r[1]) / 100;
  if (t.material === "riprap" && (r = rule("riprap"))) {
    if (r[1] !== "mileage") loading *= 1 + r[0] / 100;
    if (r[1] !== "loading") rate *= 1 + r[0] / 100;
  }
  if (t.backhaul === "yes" && (r = rule("backhauls"))) {
    if (r[1] === "both") loading *= 1 - r[0] / 100;
    rate *= 1 - r[0] / 100;
  }
  let bill = tons * loading + tons * miles * rate;
  if (t.diesel > 3.5 && (r = rule("the price of diesel"))) {
    bill += (bill * Math.floor(over(Math.round(t.diesel * 100), r[0]) / r[1]) * r[2]) / 100;
  }
  if (t.site_wait && (r = rule("waiting"))) {
    const minutes = (wait) => Math.ceil(over(wait, r[0]) / r[1]) * r[1];
    const site = minutes(t.site_wait + (r[2] === "together" ? t.plant_wait : 0));
    bill += ((site + (r[2] === "each" ? minutes(t.plant_wait) : 0)) * 90) / 60;
  }
  if (t.drops > 1 && (r = rule("extra drops"))) bill += over(t.drops, r[1]) * r[0];
  return bill + t.tolls * (t.tolls && (r = rule("tolls")) ? r[0] : 1);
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
