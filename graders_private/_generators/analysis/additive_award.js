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
