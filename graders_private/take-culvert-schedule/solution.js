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

const basis = prose("estimating-basis");
const provision = (n) => paragraphs("special-provisions").find((p) => p.startsWith(`SP-${n}`));
const letter = (words) => paragraphs("correspondence").find((p) => p.includes(words));
const condition = (n) =>
  days(paragraphs("stream-permit").find((p) => p.startsWith(`Condition ${n}`)));
const weekday = (day) => (day + 4) % 7;
const [notice, completion, shutdown] = days(provision(1));
const holidays = days(provision(2));
const [firstSaturday, lastSaturday] = holidays.splice(-2);
const lost = Object.fromEntries(
  rows("estimating-basis", /^[A-Z]\w+ +\d$/).map(([m, n]) => [MONTHS.indexOf(m.slice(0, 3)), +n]));
const work = [];
for (let day = notice; day <= shutdown; day++) {
  const date = new Date(day * 864e5);
  if (weekday(day) === 0 || holidays.includes(day)) continue;
  if (weekday(day) === 3 && date.getUTCDate() <= 7 * lost[date.getUTCMonth()]) continue;
  const quiet = holidays.includes(day - 1) || holidays.includes(day + 2);
  if (weekday(day) === 6 && (quiet || day < firstSaturday || day > lastSaturday)) continue;
  work.push(day);
}

const school = letter("Our buses");
let [, lastClass, fallTerm] = days(school);
for (let left = figure(letter("Snow has"), /cost us (\d+)/); left;) {
  if (weekday(++lastClass) % 6) left--;
}
const classes = Object.fromEntries(rows("stream-permit", /Creek/));
const rock = letter("Probing").match(/milepost (\d+) shows that (\d+)/);
const sites = rows("site-schedule", /Road.*Creek/).map(([n, road, milepost, stream, riverMile]) => {
  const [, span, length, total, planRock] =
    rows("site-schedule", new RegExp(`^${n} +\\d`))[0].map(Number);
  const [, backfill, premium] = rows("estimating-basis", new RegExp(`^${n} `))[0].map(num);
  const [, weekdayRate, weekendRate] = rows("special-provisions", new RegExp(road))[0].map(num);
  const hard = planRock + (rock[1] === milepost ? +rock[2] : 0);
  const digging = (total - hard) / figure(basis, /soil at (\d+)/)
    + hard / figure(basis, /rock at (\d+)/);
  const setRate = figure(basis, span >= 12 ? /or (\d+) ft a day/ : /(\d+) ft of length/);
  const [open, dry] = [[], []];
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
    n: +n, road, milepost: +milepost, stream, riverMile: +riverMile, backfill, premium,
    weekdayRate, weekendRate, open, dry,
    dig: Math.ceil(digging - 1e-9),
    set: Math.ceil(length / setRate),
    delivered: span >= 12 ? days(boxes)[1] + figure(boxes, /(\d+) calendar/) : 0,
  };
});
const cures = basis.match(/(\d+) for standard grout, or (\d+)/).slice(1).map(Number);
const [, detour, detoured] = provision(4).match(/(\w+ Road) is the signed detour for (\w+ Road)/);
const perMile = figure(basis, /costs \$(\d+) a mile/);
const clear = (bans, from, to) => bans.every(([first, last]) => to < first || from > last);

// The visit that starts on working day `i`, if that is allowed.
function visit(s, rapid, i) {
  const setEnds = work[i + s.dig + s.set - 1];
  let j = i + s.dig + s.set;
  while (work[j] <= setEnds + cures[rapid]) j++;
  const end = j + s.backfill - 1;
  const [start, finish] = [work[i], work[end]];
  const allowed = finish && work[i + s.dig] >= s.delivered
    && clear(s.dry, start, setEnds) && clear(s.open, start, finish);
  if (!allowed) return [];
  let cost = rapid * s.premium;
  for (let day = start; day <= finish; day++) {
    cost += weekday(day) % 6 && !holidays.includes(day) ? s.weekdayRate : s.weekendRate;
  }
  return { s, rapid, i, start, finish, end, cost };
}

for (const s of sites) {
  s.needs = sum(sites.filter((o) => o.stream === s.stream && o.riverMile < s.riverMile),
    (o) => 1 << o.n);
  s.visits = work.flatMap((_, i) => [visit(s, 0, i), visit(s, 1, i)].flat());
}
const overhead = figure(basis, /overhead is (\S+)/);
const damages = figure(provision(1), /(\$\S+) is deducted/);
// Costs are compared with the start days so far, as a string, to break ties.
const better = (cost, starts, rival) =>
  !rival || cost < rival.cost || (cost === rival.cost && starts < rival.starts);

// plans[set of sites][last site] lists the plans worth extending, by finish day.
const plans = Array.from({ length: 256 }, () => []);
let best;
for (let done = 0; done < 254; done += 2) {
  for (const s of sites) {
    if (done & (1 << s.n) || s.needs & ~done) continue;
    const arrivals = done ? [] : [{ cost: 0, starts: "" }];
    for (const last of sites) {
      if (last.road === detoured && s.road === detour) continue;
      const miles = Math.abs(last.milepost - s.milepost);
      for (const from of plans[done][last.n] ?? []) {
        const [i, cost] = [from.visit.end + (miles > 12 ? 3 : 2), from.cost + miles * perMile];
        const { starts } = from;
        if (better(cost, starts, arrivals[i])) arrivals[i] = { cost, starts, from };
      }
    }
    const finishes = [];
    let [waiting, seen] = [null, 0];
    for (const v of s.visits) {
      for (; seen <= v.i; seen++) {
        const a = arrivals[seen];
        if (a && better(a.cost, a.starts, waiting)) waiting = a;
      }
      if (!waiting) continue;
      const [cost, starts] = [waiting.cost + v.cost, waiting.starts + String.fromCharCode(v.i)];
      if (better(cost, starts, finishes[v.end])) {
        finishes[v.end] = { cost, starts, visit: v, from: waiting.from };
      }
    }
    plans[done | (1 << s.n)][s.n] = cheaperThanEarlier(finishes);
  }
}
// A plan that ends later and costs more than another can never win.
function cheaperThanEarlier(finishes) {
  let least = Infinity;
  return finishes.filter((plan) => plan.cost <= least && (least = plan.cost));
}
for (const plan of plans[254].flat()) {
  const { finish } = plan.visit;
  const late = Math.max(0, finish - completion);
  const cost = plan.cost + (finish - notice + 1) * overhead + late * damages;
  if (better(cost, plan.starts, best)) best = { ...plan, cost };
}
const iso = (day) => new Date(day * 864e5).toISOString().slice(0, 10);
const sequence = [];
for (let at = best; at; at = at.from) {
  const { s, rapid, start, finish } = at.visit;
  const grout = rapid ? "rapid" : "standard";
  sequence.unshift({ site: s.n, grout, start: iso(start), finish: iso(finish) });
}
({ sequence, total_cost: best.cost });
