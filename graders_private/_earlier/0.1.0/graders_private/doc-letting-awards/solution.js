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
const rules = sources["award-rules"];
const STAMP = `(\\d\\d/\\d\\d/\\d{4}) at ${CLOCK}`;
const moment = ([date, time]) => day(date) * 1440 + minutes(time);
const opening = findDay(rules, "due at .*? on ") * 1440;
const firstDeadline = opening + minutes(rules);
const [postponed, newTime] = find(sources.bulletins, `for Calls (.*?) is moved to ${CLOCK}`);
const [emailFrom, faxUntil] = findAll(sources.bulletins, `after ${DATE}`).map(([d]) => day(d) * 1440);
const calls = csv(sources.calls).map(([number, job, county, tons, funding, estimate]) => ({
  number: +number,
  job: job.toLowerCase(),
  county,
  tons: num(find(sources.bulletins, `([\\d,]+) tons on the ${job.toLowerCase()} job`)?.[0] ?? tons),
  estimate: +estimate,
  state: funding === "state-funded" || number === find(sources.bulletins, /from Call (\d+)/)[0],
  deadline: postponed.match(/\d+/g).includes(number) ? opening + minutes(newTime) : firstDeadline,
}));
const [one, other] = find(sources.bulletins, /counties of Calls (\d+) and (\d+)/).map((n) => calls[n - 1]);
[one.county, other.county] = [other.county, one.county];
const certificate = sources["clerk-certificate"];
const emailFast = count(find(certificate, COUNT + "hours later")[0]) * 60;
const counterSlow = figure(certificate, /(\d+) minutes slow/);
const successions = findAll(certificate, `start of ${DATE}, (.*?) is the officer of (.*?), in place`);
const bidders = Object.fromEntries(csv(sources.register).map(([name, officer, home, rating, busy]) =>
  [name, { officer, resident: home === "resident", capacity: rating - busy, awarded: 0, wins: [] }]));

const ACTS = Object.entries({
  disclose: /whole comes to|leaves it at|asking .* in all/,
  cancel: /disregard|we cancel it|never sent/,
  revoke: /is revoked|no longer speaks/,
  appoint: /appoint/,
  limit: /our limit|can staff/,
  dollarLimit: /in total/,
  ifWon: /Should we win|provided that|comes to us/,
  ifLost: /Should we lose|fail to get|does not come to us/,
  withdraw: /We withdraw|no longer wish|out of the running/,
  replace: /In place of|replace whatever|Start again/,
  percent: /percent|basis points|on the dollar/,
  add: /Please add|goes up|too low|must put/,
  deduct: /./,
});
const MUSING = /[^.]*(decided against|Last year|turned it down|no change there)[^.]*\. ?/;
const letters = ["counter-letters", "wire-letters"].flatMap((id) => paragraphs(sources[id]).slice(1))
  .map((text) => {
    const [file, from, whole, signer, channel] =
      find(text, /File (\d+), from (\w+)\. "(.*)" Signed, (.*?)\. \[By (\w+)/);
    const stamp = moment(find(text, STAMP + "\\]"));
    const slow = channel !== "fax" && stamp >= opening ? counterSlow : 0;
    const body = whole.replace(/([ap])\.m\./g, "$1_m_").replace(/(\d)\.(\d)/g, "$1_$2")
      .replace(/_m_( [A-Z])/g, "_m_.$1").replace(MUSING, "").replaceAll("_", ".");
    return {
      file: +file, body, signer, channel, stamp,
      name: Object.keys(bidders).find((name) => name.startsWith(from)),
      act: ACTS.find(([, pattern]) => pattern.test(body))[0],
      at: stamp + (channel === "email" ? -emailFast : slow),
    };
  }).sort((a, b) => a.at - b.at);

const JOB = `Call (\\d+)|the (${calls.map((c) => c.job).join("|")}) job|(\\w+ County)|` +
  `the job in our (last) letter|the job in our letter stamped ${STAMP}`;
const cited = (letter, stamp) =>
  letters.find((each) => each.name === letter.name && each.stamp === moment(stamp));

function amountOf(letter) {
  const { body, act } = letter;
  if (act === "limit") return count(find(body, COUNT + "of the calls")[0]);
  if (act === "percent") {
    const [value, unit] = find(body, /([\d.]+) (percent|basis points|cents on)/);
    return { percent: +value, "basis points": value / 100, "cents on": 100 - value }[unit];
  }
  const borrowed = find(body, `(half|twice|the same).{1,12}sum.{1,12}our letter stamped ${STAMP}`);
  const factors = { half: 0.5, twice: 2, "the same": 1 };
  if (borrowed) return factors[borrowed[0]] * cited(letter, borrowed.slice(1)).amount;
  const [figures, scale] = find(body, /(\$[\d,.]*\d)( a ton| thousand| million)?/) ?? [];
  if (!figures) return count(find(body, COUNT + "dollars")?.[0] ?? "0");
  const scales = { " a ton": letter.call?.tons, " thousand": 1e3, " million": 1e6 };
  return Math.round(num(figures) * (scales[scale] ?? 1));
}

for (const letter of letters) {
  const { act, at, channel, body } = letter;
  const bidder = bidders[letter.name];
  const named = findAll(body, JOB).map(([number, job, county, last, ...stamp]) =>
    last ? bidder.last.call : stamp[0] ? cited(letter, stamp).call
      : calls.find((call) => call.number === +number || call.job === job || call.county === county));
  [letter.call, letter.dependsOn] = /^ ?(Should|If) /.test(body) ? named.reverse() : named;
  letter.amount = amountOf(letter);
  bidder.last = letter;
  if (act === "cancel") {
    letter.target = cited(letter, find(body, STAMP));
    letter.call = letter.target.call;
  }
  const successor = successions.find(([from, , firm]) => firm === letter.name && day(from) * 1440 <= at);
  if (successor) bidder.officer = successor[1];
  const asAgent = bidder.appointment?.includes(letter.signer) &&
    ["ifWon", "ifLost", "replace", "percent", "add", "deduct"].includes(act);
  letter.void = act === "disclose" || at > (letter.call?.deadline ?? firstDeadline) ||
    (channel === "email" && (at < emailFrom || act === "withdraw")) ||
    (channel === "fax" && at >= faxUntil && act !== "cancel") ||
    !(letter.signer === bidder.officer || asAgent);
  if (!letter.void && act === "appoint") bidder.appointment = letter.body;
  if (!letter.void && act === "revoke") bidder.appointment = undefined;
}
const cancellations = letters.filter((letter) => letter.target);
const stands = (letter) => !letter.void && !cancellations.some((o) => o.target === letter && stands(o));
const standing = letters.filter(stands);

function offer(call, name, sealed) {
  const bidder = bidders[name];
  let price = sealed;
  let conditional = 0;
  let room = bidder.capacity;
  for (const letter of standing.filter((each) => each.name === name)) {
    const { act, amount } = letter;
    if (act === "limit" && bidder.wins.length >= amount) return [];
    if (act === "dollarLimit") room = Math.min(room, amount);
    if (letter.call !== call) continue;
    if (act === "withdraw") return [];
    if (act === "add") price += amount;
    if (act === "deduct") price -= amount;
    if (act === "replace") price = sealed - amount;
    if (act === "percent") price -= Math.round((price * amount) / 100);
    const won = bidder.wins.includes(letter.dependsOn);
    if (letter.dependsOn?.decided && won === (act === "ifWon")) conditional += amount;
  }
  price -= conditional;
  return price + bidder.awarded <= room ? [{ name, bidder, price }] : [];
}

const percent = figure(rules, /no more than (\d+) percent/);
const cap = figure(rules, `no more than ${MONEY}`);
const awards = [];
const tabulation = [];
const bids = csv(sources["sealed-bids"]);
for (const call of [...calls].sort((a, b) => a.deadline - b.deadline || a.number - b.number)) {
  const offers = bids
    .flatMap(([number, name, sealed]) => (+number === call.number ? offer(call, name, +sealed) : []))
    .sort((a, b) => a.price - b.price);
  call.decided = true;
  const total = sum(offers, (each) => each.price);
  tabulation.push({ call: call.number, eligible_bids: offers.length, eligible_total: total });
  let [chosen] = offers;
  const resident = call.state && offers.find((each) => each.bidder.resident);
  if (resident && resident.price - chosen.price <= Math.min(cap, (chosen.price * percent) / 100)) {
    chosen = resident;
  }
  if (!chosen || (chosen.price * 100 > call.estimate * 110 && offers.length < 4)) continue;
  chosen.bidder.awarded += chosen.price;
  chosen.bidder.wins.push(call);
  awards.push({ call: call.number, bidder: chosen.name, amount: chosen.price });
}
({ calls: tabulation, awards, void_letters: letters.filter((l) => l.void).map((l) => l.file) });
}
