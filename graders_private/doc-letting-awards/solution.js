// Reading prose, tables and dates. A day is a count of days since 1970.
const MONTHS = ("January February March April May June July August September October " +
  "November December").split(" ");
const DATE = "([A-Z][a-z]+ \\d+, \\d{4})";
const MONEY = "(\\$[\\d,]*\\d(?:\\.\\d\\d)?)";
const CLOCK = "(\\d+:\\d\\d [ap]\\.m\\.)";

const flat = (text) => text.replace(/\s+/g, " ").trim();
const paragraphs = (text) => text.split(/\n\n+/).map(flat);
const num = (text) => Number(text.replace(/[$,%]/g, ""));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const cents = (value) => (Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100;
const iso = (days) => new Date(days * 864e5).toISOString().slice(0, 10);
const weekday = (days) => (days + 3) % 7; // Monday is 0.

// The groups of the first match, or of every match, whatever the line breaks.
const find = (text, pattern) => flat(text).match(new RegExp(pattern))?.slice(1);
const findAll = (text, pattern) =>
  [...flat(text).matchAll(new RegExp(pattern, "g"))].map((match) => match.slice(1));
const findNumber = (text, pattern) => num(find(text, pattern)[0]);
const findDay = (text, before) => day(find(text, before + DATE)[0]);

function day(text) {
  const [month, date, year] = text.split(/[ ,/]+/);
  return Date.UTC(+year, (+month || MONTHS.indexOf(month) + 1) - 1, +date) / 864e5;
}

function minutes(text) {
  const [hour, minute, half] = find(text, /(\d+):(\d\d) ([ap])/);
  return ((hour % 12) + (half === "p" ? 12 : 0)) * 60 + +minute;
}

// Rows below the header, as lists of cells.
const csv = (text) =>
  text.trim().split("\n").slice(1).map((line) =>
    line.includes('"')
      ? [...(line + ",").matchAll(/(?:"([^"]*)"|([^,]*)),/g)].map((cell) => cell[1] ?? cell[2])
      : line.split(","));
const table = (text, firstHeading) =>
  text.split(/\n\n+/).find((block) => block.startsWith(firstHeading + "  "))
    .trim().split("\n").slice(2).map((line) => line.trim().split(/ {2,}/));

const rules = sources["award-rules"];
const STAMP = `(\\d\\d/\\d\\d/\\d{4}) at ${CLOCK}`;
const moment = ([date, time]) => day(date) * 1440 + minutes(time);
const opening = findDay(rules, "due at .*? on ") * 1440;
const firstDeadline = opening + minutes(rules);
const [postponed, newTime] = find(sources.bulletins, `for Calls (.*?) is moved to ${CLOCK}`);
const [emailFrom, faxUntil] = findAll(sources.bulletins, `after ${DATE}`).map(([d]) => day(d) * 1440);
const calls = csv(sources.calls).map(([number, job, funding, estimate]) => ({
  number: +number,
  job: job.toLowerCase(),
  estimate: +estimate,
  state: funding === "state-funded" || number === find(sources.bulletins, /from Call (\d+)/)[0],
  deadline: postponed.match(/\d+/g).includes(number) ? opening + minutes(newTime) : firstDeadline,
}));
const bidders = Object.fromEntries(csv(sources.register).map(([name, officer, home, rating, busy]) =>
  [name, { officer, resident: home === "resident", capacity: rating - busy, wins: [] }]));

const ACTS = Object.entries({
  disclose: /whole comes to|leaves it at/,
  cancel: /disregard|we cancel it/,
  revoke: /is revoked/,
  appoint: /appoint/,
  limit: /our limit/,
  conditional: /Should we win|provided that/,
  withdraw: /We withdraw|no longer wish/,
  replace: /In place of|replace whatever/,
  percent: /percent/,
  add: /Please add|goes up/,
  deduct: /./,
});
const letters = paragraphs(sources.correspondence).slice(1).map((text) => {
  const [file, name, body, signer, channel] =
    find(text, /File (\d+)\. From (.*?), dated .*?"(.*)" Signed, (.*?)\. \[Received by (\w+)/);
  const named = findAll(body, /Call (\d+)|the (\w+(?: \w+)?) job/)
    .map(([number, job]) => calls.find((call) => call.number === +number || call.job === job));
  const [call, ifWon] = /^Should/.test(body) ? named.reverse() : named;
  const amount = find(body, /(\$[\d,]+|[\d.]+(?= percent| of the calls))/);
  return {
    file: +file, name, body, signer, channel, call, ifWon,
    act: ACTS.find(([, pattern]) => pattern.test(body))[0],
    amount: amount && num(amount[0]),
    at: moment(find(text, STAMP + "\\]")),
  };
}).sort((a, b) => a.at - b.at);

for (const letter of letters) {
  const { act, at, channel } = letter;
  const bidder = bidders[letter.name];
  if (act === "cancel") {
    const stamp = moment(find(letter.body, STAMP));
    letter.target = letters.find((other) => other.name === letter.name && other.at === stamp);
    letter.call = letter.target.call;
  }
  const asAgent = bidder.appointment?.includes(letter.signer) &&
    ["conditional", "replace", "percent", "add", "deduct"].includes(act);
  letter.void = act === "disclose" || at > (letter.call?.deadline ?? firstDeadline) ||
    (channel === "email" && (at < emailFrom || act === "withdraw")) ||
    (channel === "fax" && at >= faxUntil && act !== "cancel") ||
    !(letter.signer === bidder.officer || asAgent);
  if (!letter.void && act === "appoint") bidder.appointment = letter.body;
  if (!letter.void && act === "revoke") bidder.appointment = undefined;
}
const stands = (letter) => !letter.void && !letters.some((o) => o.target === letter && stands(o));
const standing = letters.filter(stands);

function offer(call, name, sealed) {
  const bidder = bidders[name];
  let price = sealed;
  let conditional = 0;
  for (const letter of standing.filter((each) => each.name === name)) {
    const { act, amount } = letter;
    if (act === "limit" && bidder.wins.length >= amount) return [];
    if (letter.call !== call) continue;
    if (act === "withdraw") return [];
    if (act === "add") price += amount;
    if (act === "deduct") price -= amount;
    if (act === "replace") price = sealed - amount;
    if (act === "percent") price -= Math.round((price * amount) / 100);
    if (act === "conditional" && bidder.wins.includes(letter.ifWon)) conditional += amount;
  }
  price -= conditional;
  return price <= bidder.capacity ? [{ name, bidder, price }] : [];
}

const percent = findNumber(rules, /no more than (\d+) percent/);
const cap = findNumber(rules, `no more than ${MONEY}`);
const awards = [];
const notAwarded = [];
for (const call of [...calls].sort((a, b) => a.deadline - b.deadline || a.number - b.number)) {
  const offers = csv(sources["sealed-bids"])
    .flatMap(([number, name, sealed]) => (+number === call.number ? offer(call, name, +sealed) : []))
    .sort((a, b) => a.price - b.price);
  let [chosen] = offers;
  const resident = call.state && offers.find((each) => each.bidder.resident);
  if (resident && resident.price - chosen.price <= Math.min(cap, (chosen.price * percent) / 100)) {
    chosen = resident;
  }
  if (!chosen || (chosen.price * 100 > call.estimate * 110 && offers.length < 4)) {
    notAwarded.push(call.number);
    continue;
  }
  chosen.bidder.capacity -= chosen.price;
  chosen.bidder.wins.push(call);
  awards.push({
    call: call.number, bidder: chosen.name, amount: chosen.price, eligible_bids: offers.length,
  });
}
({ awards, not_awarded: notAwarded, void_letters: letters.filter((l) => l.void).map((l) => l.file) });
