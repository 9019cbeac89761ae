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

const perOurUnit = (scope, text) => dollars(text) * (/station/.test(text) ? 0.01
  : /1,000 SF/.test(text) ? 43.56 : scope.name === "sidewalk" && /per SF/.test(text) ? 9 : 1);

function readTerm(q, s) {
  if (/ per /.test(s)) {
    const scope = named(s)[0];
    q.prices[scope.name] = perOurUnit(scope, s);
    q.order.push(scope);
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
  else if (/^Ask for/.test(s)) q.contact = s.slice(8, -1);
}

const TRADE_TALK = {
  stump: "clearing", sediment: "silt fence", grass: "seeding", nursery: "planting",
  galvanized: "chain link", "W-beam": "guardrail", panels: "signs", luminaires: "lighting",
  grooves: "rumble strips", paint: "striping", planing: "milling", "concrete walk": "sidewalk",
  perforated: "underdrain",
};
function amend(q, text) {
  const place = ["first", "second", "third", "fourth", "fifth"].indexOf(find(text, /(\w+) item we/)?.[0]);
  const slang = Object.keys(TRADE_TALK).find((word) => text.includes(word));
  const scope = q.order[place] ?? named(TRADE_TALK[slang] ?? text)[0];
  const size = /\$/.test(text) ? dollars(text)
    : count(find(text, COUNT + "(?:dollars|percent|days)")?.[0] ?? "0");
  const sign = /Take|too high|Knock|saves|come down/.test(text) ? -1 : 1;
  if (scope && !(scope.name in q.prices)) return;
  if (/Any trip/.test(text)) q.trip = size;
  else if (/sales tax/.test(text)) q.tax = /cannot/.test(text) ? tax : 0;
  else if (/flaggers/.test(text)) q.needsFlaggers = /quit/.test(text);
  else if (/days longer/.test(text)) q.until += size;
  else if (/our limit/.test(text)) q.limit += size;
  else if (/strike it/.test(text)) {
    delete q.prices[scope.name];
    q.tied &= ~scope.bit;
  } else if (/untie/.test(text)) {
    q.tied = 0;
    for (const name in q.prices) q.prices[name] *= 1 + size / 100;
  } else if (/^Use/.test(text)) q.prices[scope.name] *= size / 100;
  else if (/percent/.test(text)) q.prices[scope.name] *= 1 + (sign * size) / 100;
  else q.prices[scope.name] += sign * (/ per /.test(text) ? perOurUnit(scope, text) : size / scope.quantity);
}

const cutoff = findDay(sheet, "Bids are due ") * 1440 + 720;
const messages = paragraphs(sources.inbox).slice(1).map((entry) => {
  const [date, hour, minute, means, sender, text] =
    find(entry, DATE + ", (\\d+):(\\d+)\\. (\\w+) from (.*?): (.*?)(?: I hoped.*| Last spring.*)?$");
  const [time, when] = find(text, CLOCK + " (today|yesterday)") ?? [];
  const about = time && (day(date) - (when === "yesterday")) * 1440 + minutes(time);
  return { at: day(date) * 1440 + hour * 60 + +minute, means, sender, text, about };
});
const emails = messages.filter((m) => m.means === "Email" && m.at <= cutoff);
const takenBack = emails.filter((m) => /email of/.test(m.text)).flatMap((m) => [m.at, m.about]);

const quotes = paragraphs(sources.quotes).map((text) => {
  const [, firm, date, body] = text.match(/from (.*?), dated (.*?\d{4}) (.*)/);
  const q = {
    firm, until: days(date)[0], prices: {}, order: [], sublet: {}, bond: 0, tax: 0, tied: 0, both: 0,
    above: 0, off: 0, limit: Infinity,
  };
  for (const sentence of body.split(". ")) readTerm(q, sentence);
  for (const { sender, at, about, text } of emails) {
    if (!` ${q.contact} `.includes(` ${sender} `) || takenBack.includes(at)) continue;
    amend(q, about ? messages.find((call) => call.at === about).text : text);
  }
  q.certified = certified(firm);
  return q;
}).filter((q) => q.until >= signing);

const wholes = [];
const offers = quotes.flatMap((q, n) => {
  const all = mask(named(Object.keys(q.prices)));
  const found = [];
  for (let set = all; set; set = (set - 1) & all) {
    const given = scopes.filter((s) => set & s.bit);
    const work = sum(given, (s) => s.quantity * q.prices[s.name]);
    if (set & q.tied && q.tied & ~set) continue;
    const net = (s) =>
      s.quantity * q.prices[s.name] * (work > q.above && !(q.both & ~set) ? 1 - q.off : 1);
    const trips = new Set(given.flatMap((s) => s.phases)).size;
    let cost = sum(given, (s) => net(s) * (1 + q.tax * s.material));
    cost += Math.max(0, trips - q.free) * q.trip;
    if (cost > 200000) cost *= 1 + q.bond;
    if (q.needsFlaggers) cost += sum(given, (s) => s.flagging);
    if (set === all) wholes.push({ firm: q.firm, whole_cost: round(cost) });
    if (work > q.limit) continue;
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
const everything = mask(scopes);
const fitting = (covered) =>
  startingAt[31 - Math.clz32(~covered & (covered + 1))].filter((o) => !(o.set & covered));
// Lower bounds on the cost still to come, with a price put on any shortfall from the goal.
const PRICES = [0, 0.06, 0.15, 0.4, 2];
const floors = new Map([[everything, PRICES.map(() => 0)]]);
function floor(covered) {
  if (!floors.has(covered)) {
    const next = fitting(covered);
    floors.set(covered, PRICES.map((price, n) => Math.min(...next.map((o) =>
      o.cost + price * (o.cost * markup * goalShare - o.credit) + floor(covered | o.set)[n]))));
  }
  return floors.get(covered);
}
let best = { cost: Infinity };
(function search(covered, used, cost, credit, chosen) {
  if (covered === everything) {
    if (credit >= goal(cost)) best = { cost, credit, chosen };
    return;
  }
  const next = fitting(covered).filter((o) => !(o.firmBit & used) && rivals & ~(used | o.firmBit))
    .map((o) => {
      const shortfall = goal(cost + o.cost) - credit - o.credit;
      const bounds = floor(covered | o.set).map((least, n) => least + PRICES[n] * shortfall);
      return [cost + o.cost + Math.max(...bounds), o];
    });
  for (const [least, o] of next.sort((a, b) => a[0] - b[0])) {
    if (least >= best.cost) break;
    search(covered | o.set, used | o.firmBit, cost + o.cost, credit + o.credit, [...chosen, o]);
  }
})(0, 0, sum(interfaces, (pair) => pair.cost), 0, []);
({
  quotes: wholes,
  awards: scopes.map((s) => ({ scope: s.name, firm: best.chosen.find((o) => o.set & s.bit).firm })),
  total_cost: round(best.cost),
  dbe_credit: round(best.credit),
});
}
