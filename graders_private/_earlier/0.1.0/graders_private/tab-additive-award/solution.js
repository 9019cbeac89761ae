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
const rules = prose("instructions");
const memo = prose("funding-memo");
const minutes = (stamp) => {
  const [, hour, minute, zone] = stamp.match(/(\d+):(\d+) (UTC|a\.m|p\.m)/);
  const local = zone === "UTC"
    ? hour - figure(rules, /(\d) hours behind/) : hour % 12 + (zone === "p.m" ? 12 : 0);
  return local * 60 + +minute;
};
const deadline = minutes(prose("addenda"));
const messages = [...paragraphs(sources["portal-log"]), ...paragraphs(sources["counter-log"])]
  .map((p) => p.match(/^\[(.*?)\] From (.*?), signed (.*?): (.*)/)).filter(Boolean)
  .map(([, stamp, firm, signer, body]) => ({ at: minutes(stamp), firm, signer, body }))
  .sort((a, b) => a.at - b.at);

function modify(prices, offers, sentence) {
  const [one, two] = (sentence.match(/base bid|Additive \w/g) ?? [])
    .map((line) => (line === "base bid" ? "base" : line.at(-1)));
  if (!one) return;
  if (sentence.includes("off our total")) {
    const dollars = figure(sentence, /(\$[\d,]+)/);
    return void offers.push({ one, two, both: !sentence.includes("unless"), dollars });
  }
  const percent = sentence.match(/(\d)(%| percent)/);
  if (percent) return void (prices[one] *= 1 - percent[1] / 100);
  const amount = figure(sentence, /(\$[\d,]+)/);
  const sign = /^Add |^Charge|too low|pass that cost/.test(sentence) ? 1 : -1;
  prices[one] += sign * amount;
  if (two) prices[two] -= sign * amount;
}

const bids = rows("bid-forms", /\d,\d{3}/).flatMap(([firm, ...cells]) => {
  const notes = paragraphs(sources["bid-forms"]).find((p) => p.startsWith(`${firm}:`));
  const [prices, offers] = [{}, []];
  ["base", ..."ABCDEF"].forEach((line, i) => {
    if (cells[i] !== "no bid") prices[line] = num(cells[i]) || 0;
  });
  const sent = messages.filter((m) => m.firm === firm);
  sent.forEach((m, i) => {
    const authorized = notes.includes(`signed by ${m.signer}`)
      || sent.some((o) => o.counts && o.body.includes(`${m.signer} is authorized`));
    m.counts = authorized && m.at < deadline && !/should now read|We will do/.test(m.body);
    if (m.counts && /(last|previous) message/.test(m.body)) sent[i - 1].counts = false;
  });
  const said = sent.filter((m) => m.counts).map((m) => m.body).join(" ");
  for (const sentence of said.split(". ")) modify(prices, offers, sentence);
  const check = notes.match(/check for (\$[\d,]+)/);
  if (check && num(check[1]) * 20 < sum(Object.values(prices))) return [];
  if (!/acknowledged: (1 and )?2/.test(notes) && !said.includes("Addendum 2")) return [];
  if (said.includes("withdraw our bid")) return [];
  return { firm, prices, offers, local: notes.match(/(\d+) months/)?.[1] >= 12 };
});

const available = figure(memo, /appropriated (\S+)/) - figure(memo, /fees of (\S+)/)
  + figure(memo, /further (\S+)/);
const aided = memo.match(/aids Additive (\w)/)[1];
const compare = (lines) =>
  bids.filter((b) => lines.every((line) => line in b.prices)).map((bid) => {
    const { firm, prices, offers, local } = bid;
    const earned = offers.filter((o) => lines.includes(o.one) && lines.includes(o.two) === o.both);
    const total = prices.base + sum(lines, (line) => prices[line]) - sum(earned, (o) => o.dollars);
    const aidedPrice = lines.includes(aided) ? prices[aided] : 0;
    const grant = Math.min(0.8 * aidedPrice, figure(memo, /grant of (\$[\d,]+)/));
    const cost = total * (1 + figure(memo, /contingency of (\d+)/) / 100) - grant;
    const evaluated = total - (local ? 0.02 * (total - aidedPrice) : 0);
    return { firm, total, evaluated, left: available - cost };
  }).sort((a, b) => a.evaluated - b.evaluated);
const promoted = prose("addenda").match(/Additive (\w) moves up/)[1];
const priority = rules.match(/priority is ([A-F, ]+)/)[1].split(", ").filter((a) => a !== promoted);
const [, dependent, prerequisite] = rules.match(/(\w) cannot be built without Additive (\w)/);
const additives = [];
for (const next of priority.toSpliced(1, 0, promoted)) {
  if (next === dependent && !additives.includes(prerequisite)) continue;
  if (compare([...additives, next]).some((b) => b.left >= 0)) additives.push(next);
}
const ranked = compare(additives);
const winner = ranked.find((b) => b.left >= 0);
({
  additives,
  ranking: ranked.map((b) =>
    ({ bidder: b.firm, total: round(b.total, 2), evaluated: round(b.evaluated, 2) })),
  awardee: winner.firm,
  funds_left: round(winner.left, 2),
});
}
