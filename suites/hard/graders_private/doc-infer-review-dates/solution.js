const PRACTICE = {"conventions": {"falsework": [[20], [21], [25], [28], [30]], "large submittals": [[10, 1], [10, 2], [10, 3], [20, 1], [20, 2], [20, 3], [30, 1], [30, 2], [30, 3]], "revisions": [[2, 1], [2, 2], [2, 3], [3, 1], [3, 2], [3, 3]], "the queue": [[5, 1], [5, 3], [5, 5], [6, 1], [6, 3], [6, 5], [7, 1], [7, 3], [7, 5], [8, 1], [8, 3], [8, 5], [9, 1], [9, 3], [9, 5]], "the critical path": [[0], [2], [3], [4]], "railroads": [[5], [10], [15], [21], [30]], "receipt late in the day": [[13], [14], [15], [16]], "mix designs": [[0], [1], [2], [3], [4]], "dates that fall on a weekend": [[2, 1], [-1, -2], [-1, 1]]}, "scopes": {"reviewer": ["district", "consultant"], "sent_by": ["portal", "paper"]}, "key": "submittal", "result": "due", "places": 0, "entry": null};
function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

function model(s, rule) {
  // Days are counted from a Thursday, and Monday is weekday 0.
  const weekday = (day) => (day + 3) % 7;
  let r, day = Date.parse(s.received) / 864e5, period = 14;
  if (s.hour > 12 && (r = rule("receipt late in the day")) && s.hour >= r[0]) day += s.weekday === "Fri" ? 3 : 1;
  if (s.kind === "falsework" && (r = rule("falsework"))) period = r[0];
  if (s.sheets > 10 && (r = rule("large submittals")) && s.sheets > r[0]) period += Math.ceil((s.sheets - r[0]) / 10) * r[1];
  if (s.revision && (r = rule("revisions"))) period -= r[0] * Math.min(s.revision, r[1]);
  if (s.in_queue > 5 && (r = rule("the queue")) && s.in_queue > r[0]) period += r[1] === 1 ? s.in_queue - r[0] : r[1];
  if (s.critical === "yes" && (r = rule("the critical path"))) period -= r[0] || Math.floor(period / 2);
  if (s.railroad === "yes" && (r = rule("railroads"))) period += r[0];
  day += period;
  if (s.kind === "mix design" && (r = rule("mix designs"))) while (weekday(day) !== r[0]) day++;
  if (weekday(day) > 4 && (r = rule("dates that fall on a weekend"))) day += r[weekday(day) - 5];
  return new Date(day * 864e5).toISOString().slice(0, 10);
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
