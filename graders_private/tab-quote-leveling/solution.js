// Readers for the layouts that the sources use.
const flat = (text) => text.replace(/\s+/g, " ").trim();
const prose = (id) => flat(sources[id]);
const num = (text) => Number(text.replace(/[$,%]/g, ""));
const figure = (text, pattern) => num(text.match(pattern)[1]);
const feet = (station) => Number(station.replace("+", ""));
const sum = (list, value = (x) => x) => list.reduce((total, x) => total + value(x), 0);
const round = (value, places = 0) => Number(value.toFixed(places));
const paragraphs = (id) => sources[id].split(/\n\n+/).map(flat);
const rows = (id, pattern) =>
  sources[id].split("\n").filter((line) => line.includes("  ") && pattern.test(line.trim()))
    .map((line) => line.trim().split(/ {2,}/));
const csv = (id) =>
  sources[id].trim().split("\n").map((line) =>
    (line + ",").match(/("[^"]*"|[^,]*),/g).map((cell) => cell.slice(0, -1).replaceAll('"', "")));
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
// Every date like "March 4, 2031" in a text, as days since 1970.
const days = (text) =>
  [...text.matchAll(/([A-Z][a-z]{2})[a-z]* (\d+), (\d{4})/g)].filter((m) => MONTHS.includes(m[1]))
    .map((m) => Date.UTC(+m[3], MONTHS.indexOf(m[1]), +m[2]) / 864e5);

const sheet = prose("scope-sheet");
const addendum = prose("addendum-1");
const scopeRows = rows("scope-sheet", /%/);
const scopes = scopeRows.map(([name, , quantity, phases, material, flagging], i) => ({
  name, bit: 1 << i, quantity: num(quantity), phases: phases.split(", "),
  material: num(material) / 100, flagging: num(flagging),
}));
const named = (text) => scopes.filter((s) => text.includes(s.name));
const mask = (list) => sum(list, (s) => s.bit);
const resized = addendum.match(/quantity of (.*?) is increased to (\S+)/);
named(resized[1])[0].quantity = num(resized[2]);
const rephased = addendum.match(/now has (.*?) work in phase (\d)/);
named(rephased[1])[0].phases.push(rephased[2]);
const signing = days(sheet).at(-1) + (/postponed by one week/.test(addendum) ? 7 : 0);
const goal = (cost) => (cost + ownWork) * markup * goalShare;
const ownWork = figure(sheet, /cost us (\$[\d,]+)/);
const markup = 1 + figure(sheet, /marked up (\d+)/) / 100;
const goalShare = figure(addendum, /at least ([\d.]+)%/) / 100;
const interfaces = [...sheet.matchAll(/[Ii]f ([a-z ]+) go to different firms, carry (\S+)/g)]
  .map((m) => ({ set: mask(named(m[1])), cost: num(m[2]) }));
const tax = figure(sheet, /site is ([\d.]+)%/) / 100;
const dollars = (text) => figure(text, /(\$[\d,]+(\.\d\d)?)/);
const percent = (text) => figure(text, /([\d.]+)%/) / 100;

function certified(firm) {
  const entry = rows("dbe-directory", /current|see note/).find((r) => r[0].startsWith(firm));
  const inForce = entry?.[2] === "current" || days(prose("dbe-directory")).at(-1) >= signing;
  return entry && inForce ? mask(named(entry[1])) : 0;
}

function readTerm(q, s) {
  if (/ per /.test(s)) {
    const scope = named(s)[0];
    const factor = /station/.test(s) ? 0.01 : /1,000 SF/.test(s) ? 43.56
      : scope.name === "sidewalk" && /per SF/.test(s) ? 9 : 1;
    q.prices[scope.name] = dollars(s) * factor;
  } else if (/\btrips?\b/.test(s)) {
    [q.trip, q.free] = [dollars(s), /two trips/.test(s) ? 2 : /one trip/.test(s) ? 1 : 0];
  } else if (/Good for|lapses/.test(s)) q.until += figure(s, /(\d+) days/);
  else if (/bond.*%/.test(s)) q.bond = percent(s);
  else if (/tax is extra|not figured any tax/.test(s)) q.tax = tax;
  else if (/by the prime|assume your flaggers/.test(s)) q.needsFlaggers = true;
  else if (/all or nothing|every item or none/.test(s)) q.tied = mask(named(Object.keys(q.prices)));
  else if (/are tied|without the other/.test(s)) q.tied = mask(named(s));
  else if (/Give us both/.test(s)) [q.both, q.off] = [mask(named(s)), percent(s)];
  else if (/work tops/.test(s)) [q.above, q.off] = [dollars(s), percent(s)];
  else if (/cannot take on/.test(s)) q.limit = dollars(s);
  else if (/will do \d+%/.test(s)) {
    const [scope] = named(s);
    q.sublet[scope.name] = certified(s.split(" ")[0]) & scope.bit ? 0 : percent(s);
  } else if (/litigation/.test(s)) q.rival = s.match(/with (\w+)/)[1];
}

function amend(q, text) {
  const [scope] = named(text);
  if (/^Take/.test(text)) {
    q.beforeCut = { ...q.prices };
    q.prices[scope.name] -= dollars(text);
  } else if (/^Forget/.test(text)) q.prices = q.beforeCut;
  else if (/days longer/.test(text)) q.until += figure(text, /(\d+) days/);
  else if (/strike/.test(text)) {
    delete q.prices[scope.name];
    q.tied &= ~scope.bit;
  } else if (/absorb/.test(text)) q.tax = 0;
  else if (/our limit/.test(text)) q.limit = dollars(text);
  else if (/split/.test(text)) {
    q.tied = 0;
    for (const name in q.prices) q.prices[name] *= 1 + percent(text);
  }
}

const quotes = paragraphs("quotes").map((text) => {
  const [, firm, date, body] = text.match(/from (.*?), dated (.*?\d{4}) (.*)/);
  const q = {
    firm, until: days(date)[0], prices: {}, sublet: {}, bond: 0, tax: 0, tied: 0, both: 0,
    above: 0, off: 0, limit: Infinity,
  };
  for (const sentence of body.split(". ")) readTerm(q, sentence);
  for (const email of paragraphs("emails")) {
    const [head, message] = email.split(`, from ${firm} `);
    if (message && head.slice(-5) <= "12:00") amend(q, message);
  }
  q.certified = certified(firm);
  return q;
}).filter((q) => q.until >= signing);

const offers = quotes.flatMap((q, n) => {
  const all = mask(named(Object.keys(q.prices)));
  const found = [];
  for (let set = all; set; set = (set - 1) & all) {
    const given = scopes.filter((s) => set & s.bit);
    const work = sum(given, (s) => s.quantity * q.prices[s.name]);
    if (work > q.limit || (set & q.tied && q.tied & ~set)) continue;
    const net = (s) =>
      s.quantity * q.prices[s.name] * (work > q.above && !(q.both & ~set) ? 1 - q.off : 1);
    const trips = new Set(given.flatMap((s) => s.phases)).size;
    let cost = sum(given, (s) => net(s) * (1 + q.tax * s.material));
    cost += Math.max(0, trips - q.free) * q.trip;
    if (cost > 200000) cost *= 1 + q.bond;
    if (q.needsFlaggers) cost += sum(given, (s) => s.flagging);
    cost -= sum(interfaces, (pair) => (pair.set & ~set ? 0 : pair.cost));
    const credited = given.filter((s) => q.certified & s.bit);
    const credit = sum(credited, (s) => net(s) * (1 - (q.sublet[s.name] ?? 0)));
    found.push({ firm: q.firm, firmBit: 1 << n, set, cost, credit });
  }
  return found;
});
const plaintiff = quotes.findIndex((q) => q.rival);
const defendant = quotes.findIndex((q) => q.firm.startsWith(quotes[plaintiff].rival));
const rivals = (1 << plaintiff) | (1 << defendant);
// Each step covers the first scope still open, so every award is met once.
const startingAt = scopes.map((s) => offers.filter((o) => (o.set & -o.set) === s.bit));
let best = { cost: Infinity };
const chosen = [];
(function search(covered, used, cost, credit) {
  const open = 31 - Math.clz32(~covered & (covered + 1));
  if (open === scopes.length) {
    const allowed = rivals & ~used && credit >= goal(cost);
    if (allowed && cost < best.cost) best = { cost, credit, chosen: [...chosen] };
    return;
  }
  for (const o of startingAt[open]) {
    if (o.set & covered || o.firmBit & used) continue;
    chosen.push(o);
    search(covered | o.set, used | o.firmBit, cost + o.cost, credit + o.credit);
    chosen.pop();
  }
})(0, 0, sum(interfaces, (pair) => pair.cost), 0);
({
  awards: scopes.map((s) => ({ scope: s.name, firm: best.chosen.find((o) => o.set & s.bit).firm })),
  total_cost: round(best.cost),
  dbe_credit: round(best.credit),
});
