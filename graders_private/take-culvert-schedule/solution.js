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
const basis = prose("estimating-basis");
const provision = (n) => paragraphs(sources["special-provisions"]).find((p) => p.startsWith(`SP-${n}`));
const letter = (words) => paragraphs(sources.correspondence).find((p) => p.includes(words));
const condition = (n) =>
  days(paragraphs(sources["stream-permit"]).find((p) => p.startsWith(`Condition ${n}`)));
const [notice, completion, shutdown] = days(provision(1));
const holidays = days(provision(2));
const [firstSaturday, lastSaturday] = holidays.splice(-2);
const lost = Object.fromEntries(
  rows("estimating-basis", /^[A-Z]\w+ +\d$/).map(([m, n]) => [MONTHS.indexOf(m), +n]));

const culverts = rows("site-schedule", /Road.*Creek/).map(([n, road, milepost, stream, riverMile]) => {
  const [, span, length, total, rock] = rows("site-schedule", new RegExp(`^${n} +\\d`))[0].map(Number);
  const [, backfill, premium] = rows("estimating-basis", new RegExp(`^${n} `))[0].map(num);
  const [, weekdayRate, weekendRate] = rows("special-provisions", new RegExp(road))[0].map(num);
  return {
    n: +n, road, milepost: +milepost, stream, riverMile: +riverMile,
    span, length, total, rock, backfill, premium, weekdayRate, weekendRate,
  };
});
const landmarks = findAll(sources["site-visit"], /The ([a-z ]+) stands at (.*?)\./);
const SITE = "(?:next site (north|south) of )?([A-Z]\\w+ Road)|milepost (\\d+)|" +
  `(upstream |downstream )?crossing of (\\w+ Creek)|site by the (${landmarks.map((l) => l[0]).join("|")})`;
const sitesIn = (text) => findAll(text, SITE).map(([side, road, milepost, reach, stream, landmark]) => {
  if (landmark) return sitesIn(landmarks.find(([name]) => name === landmark)[1])[0];
  const step = { north: 1, south: -1 }[side] ?? 0;
  if (road) return culverts[culverts.findIndex((c) => c.road === road) + step];
  return culverts.filter((c) => c.stream === stream || c.milepost === +milepost)
    .sort((a, b) => a.riverMile - b.riverMile)[reach === "upstream " ? 1 : 0];
});

const log = paragraphs(sources["call-log"]).slice(2)
  .map((text) => text.replace(/ (There was talk|The county asked|A bidder thinks).*/, ""));
const struck = log.filter((text) => /strike that/.test(text)).flatMap(days);
const FIELDS = Object.entries({
  rock: /rock/, total: /soil/, span: /span/, length: / ft /, backfill: /backfill/, weekdayRate: /./,
});
const occasions = {};
for (const entry of log.filter((text) => !struck.includes(days(text)[0]))) {
  const text = entry.slice(entry.indexOf(".") + 2);
  const [site, other] = sitesIn(text);
  const [name, news] = find(text, /^The (\w+ \w+) (lasts|is put|is brought|starts as|will now)/) ?? [];
  const [, words] = find(text, "( |^)" + COUNT + "(?:CY|ft|dollars|days?|more day)") ?? [];
  const [unit] = find(text, / a (day|week|fortnight) /) ?? [];
  const size = { day: 1, week: 7, fortnight: 14 }[unit] ?? count(words ?? "0");
  const sign = /spare|overstated|off the|too long|narrowed|saves|comes down|sooner/.test(text) ? -1 : 1;
  if (news === "lasts") {
    const [gap, follows] = find(text, /starting (\w+) days after the last day of the (.*?)\./) ?? [];
    const need = /road at/.test(text) ? "road" : site ? "stream" : "crew";
    occasions[name] = { site, need, length: size, follows, start: gap ? count(gap) : days(text)[0] };
  } else if (news === "will now") occasions[name].site = site;
  else if (news) occasions[name][news === "starts as" ? "length" : "start"] += sign * size;
  else if (other) site.weekendRate = other.weekdayRate + size;
  else site[FIELDS.find(([, pattern]) => pattern.test(text))[0]] += sign * size;
}
function period({ follows, start, length }) {
  const first = start + (follows ? period(occasions[follows])[1] : 0);
  return [first, first + length - 1];
}
const periods = (need, site) =>
  Object.values(occasions).filter((o) => o.need === need && o.site === site).map(period);
const clear = (bans, from, to) => bans.every(([first, last]) => to < first || from > last);

const away = periods("crew");
const work = [];
for (let day = notice; day <= shutdown; day++) {
  const date = new Date(day * 864e5);
  if (weekday(day) === 6 || holidays.includes(day) || !clear(away, day, day)) continue;
  if (weekday(day) === 2 && date.getUTCDate() <= 7 * lost[date.getUTCMonth()]) continue;
  const quiet = holidays.includes(day - 1) || holidays.includes(day + 2);
  if (weekday(day) === 5 && (quiet || day < firstSaturday || day > lastSaturday)) continue;
  work.push(day);
}

const school = letter("Our buses");
let [, lastClass, fallTerm] = days(school);
for (let left = figure(letter("Snow has"), /cost us (\d+)/); left;) {
  if (weekday(++lastClass) < 5) left--;
}
const classes = Object.fromEntries(rows("stream-permit", /Creek/));
const rock = letter("Probing").match(/milepost (\d+) shows that (\d+)/);
const sites = culverts.map((culvert) => {
  const { road, milepost, stream, span, length, total } = culvert;
  const hard = culvert.rock + (+rock[1] === milepost ? +rock[2] : 0);
  const digging = (total - hard) / figure(basis, /soil at (\d+)/)
    + hard / figure(basis, /rock at (\d+)/);
  const setRate = figure(basis, span >= 12 ? /or (\d+) ft a day/ : /(\d+) ft of length/);
  const [open, dry] = [periods("road", culvert), periods("stream", culvert)];
  if (school.includes(road) && !letter("Snow has").includes(road)) {
    open.push([0, lastClass], [fallTerm, Infinity]);
  }
  const fair = letter("fair runs");
  if (fair.includes(road)) open.push([days(fair)[1] - 2, days(fair)[2] + 1]);
  const poles = letter("Our poles");
  if (poles.includes(stream)) {
    open.push([0, days(poles)[1] + figure(letter("Storm repairs"), /(\d+) calendar/)]);
  }
  const kind = letter("young trout").includes(road) ? "coldwater" : classes[stream];
  if (kind === "coldwater") dry.push([0, condition(2)[0] - 1], [condition(2)[1] + 1, Infinity]);
  if (kind === "warmwater") dry.push(condition(3));
  const boxes = letter("in stock");
  return {
    ...culvert, open, dry,
    dig: Math.ceil(digging - 1e-9),
    set: Math.ceil(length / setRate),
    delivered: span >= 12 ? days(boxes)[1] + figure(boxes, /(\d+) calendar/) : 0,
  };
});
const cures = basis.match(/(\d+) for standard grout, or (\d+)/).slice(1).map(Number);
const [, detour, detoured] = provision(4).match(/(\w+ Road) is the signed detour for (\w+ Road)/);
const perMile = figure(basis, /costs \$(\d+) a mile/);

// The visit that starts on working day `i`, if that is allowed.
function visit(s, rapid, i) {
  const setEnds = work[i + s.dig + s.set - 1];
  let j = i + s.dig + s.set;
  while (work[j] <= setEnds + cures[rapid]) j++;
  const end = j + s.backfill - 1;
  const [start, finish] = [work[i], work[end]];
  const allowed = finish && work[i + s.dig] >= s.delivered
    && clear(s.dry, start, setEnds) && clear(s.open, start, finish);
  if (!allowed) return {};
  let cost = rapid * s.premium;
  for (let day = start; day <= finish; day++) {
    cost += weekday(day) < 5 && !holidays.includes(day) ? s.weekdayRate : s.weekendRate;
  }
  return { s, rapid, i, start, finish, end, cost };
}

for (const s of sites) {
  s.needs = sum(sites.filter((o) => o.stream === s.stream && o.riverMile < s.riverMile),
    (o) => 1 << o.n);
  s.possible = 0;
  // s.choices[i] holds the visits from working day i on that no other beats in both end and cost.
  s.choices = [];
  for (let i = work.length - 1, kept = []; i >= 0; i--) {
    const [standard, rapid] = [visit(s, 0, i), visit(s, 1, i)];
    if (standard.cost) s.possible++;
    let least = Infinity;
    s.choices[i] = kept = [standard, rapid, ...kept].filter((v) => v.cost)
      .sort((a, b) => a.end - b.end || a.cost - b.cost)
      .filter((v, _, all) => (v.cost < least ? (least = v.cost) : all.every((u) =>
        u === v || u.end > v.end || u.cost > v.cost || (u.cost === v.cost && u.i > v.i))));
  }
}
const overhead = figure(basis, /overhead is (\S+)/);
const damages = figure(provision(1), /(\$\S+) is deducted/);
// Costs are compared with the start days so far, as a string, to break ties.
const better = (cost, starts, rival) =>
  !rival || cost < rival.cost || (cost === rival.cost && starts < rival.starts);

// plans[set of sites][last site] lists the plans worth extending, by finish day.
const all = sum(sites, (s) => 1 << s.n);
const plans = Array.from({ length: all + 1 }, () => []);
let best;
for (let done = 0; done < all; done += 2) {
  if (done && !plans[done].length) continue;
  for (const s of sites) {
    if (done & (1 << s.n) || s.needs & ~done) continue;
    const arrivals = done ? [] : [{ i: 0, cost: 0, starts: "" }];
    plans[done].forEach((list, n) => {
      const last = sites[n - 1];
      if (last.road === detoured && s.road === detour) return;
      const miles = Math.abs(last.milepost - s.milepost);
      for (const from of list) {
        const i = from.visit.end + (miles > 12 ? 3 : 2);
        const cost = from.cost + miles * perMile;
        if (better(cost, from.starts, arrivals[i])) arrivals[i] = { i, cost, starts: from.starts, from };
      }
    });
    const finishes = [];
    for (const { i, cost, starts, from } of betterThanEarlier(arrivals)) {
      for (const v of s.choices[i] ?? []) {
        if (finishes[v.end]?.cost < cost + v.cost) continue;
        const plan = { cost: cost + v.cost, starts: starts + String.fromCharCode(v.i), visit: v, from };
        if (better(plan.cost, plan.starts, finishes[v.end])) finishes[v.end] = plan;
      }
    }
    if (finishes.length) plans[done | (1 << s.n)][s.n] = betterThanEarlier(finishes);
  }
}
// A plan that ends later than a better one can never win.
function betterThanEarlier(byDay) {
  let leader;
  return Object.values(byDay).filter((plan) => better(plan.cost, plan.starts, leader) && (leader = plan));
}
for (const plan of plans[all].flat()) {
  const { finish } = plan.visit;
  const late = Math.max(0, finish - completion);
  const cost = plan.cost + (finish - notice + 1) * overhead + late * damages;
  if (better(cost, plan.starts, best)) best = { ...plan, cost };
}
const sequence = [];
for (let at = best; at; at = at.from) {
  const { s, rapid, start, finish } = at.visit;
  const grout = rapid ? "rapid" : "standard";
  sequence.unshift({ site: s.n, grout, start: iso(start), finish: iso(finish) });
}
({
  sites: sites.map((s) =>
    ({ site: s.n, excavation_days: s.dig, setting_days: s.set, possible_starts: s.possible })),
  sequence,
  total_cost: best.cost,
});
}
