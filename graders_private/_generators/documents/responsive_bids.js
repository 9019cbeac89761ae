const UNITS = ("zero one two three four five six seven eight nine ten eleven twelve thirteen " +
  "fourteen fifteen sixteen seventeen eighteen nineteen").split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

function fromWords(text) {
  let total = 0;
  let group = 0;
  for (const word of text.split(/[ -]/)) {
    const scale = { million: 1e6, thousand: 1e3 }[word];
    if (scale) [total, group] = [total + group * scale, 0];
    else if (word === "hundred") group *= 100;
    else group += UNITS.includes(word) ? UNITS.indexOf(word) : TENS.indexOf(word) * 10 + 20;
  }
  return total + group;
}

const opening = findDay(sources.instructions, "Bids are due at .*? on ");
const due = minutes(find(sources.addenda, `now due at ${CLOCK}`)[0]);
const renewalDays = figure(sources.instructions, /at least (\d+) calendar days/);
const material = paragraphs(sources.addenda)
  .filter((text) => /is increased|in place of/.test(text))
  .map((text) => find(text, /Addendum (\d)/)[0]);

function defect(text, bidder, price) {
  const [, expiry, applied] = csv(sources.prequalification).find((row) => row[0] === bidder);
  const [acknowledged] = find(text, /Acknowledges addenda ([^.]+)/);
  const limit = find(text, `(?:not to exceed|check for) ${MONEY}`);
  if (minutes(text) > due) return "late";
  if (material.some((number) => !acknowledged.includes(number))) return "addendum";
  if (limit && num(limit[0]) * 20 < price) return "guaranty";
  const renewed = applied && day(expiry) - day(applied) >= renewalDays;
  return day(expiry) < opening && !renewed ? "prequalification" : null;
}

const bids = paragraphs(sources["opening-record"])
  .filter((text) => text.includes(": stamped"))
  .map((text) => {
    const bidder = text.split(":")[0];
    const price = fromWords(find(text, /"(.*) dollars"/)[0]);
    return { bidder, price, reason: defect(text, bidder, price) };
  });
const [winner, second] = bids.filter((bid) => !bid.reason).sort((a, b) => a.price - b.price);
({
  award: winner.bidder,
  amount: winner.price,
  runner_up: second.bidder,
  rejected: bids.filter((bid) => bid.reason).map(({ bidder, reason }) => ({ bidder, reason })),
});
