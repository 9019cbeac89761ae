const [header, ...items] = csvWithHeader(sources["unit-prices"]);
const bidders = header.slice(2).map((name, column) => {
  const note = paragraphs(sources["prequalification-notes"]).find((p) => p.startsWith(name));
  const [venture] = find(note, /contract (\S+)/);
  const [partners, own] = find(note, /partner (\d+) percent|share is (\d+)/) ?? [];
  const rating = num(table(sources["opening-record"], "Bidder").find(([n]) => n === name)[2]);
  const bid = sum(items, (item) => item[1] * item[column + 2]);
  const held = csv(sources["work-on-hand"]).filter(([, firm]) => firm === name);
  const fits = (share) => bid <= rating - sum(held, ([contract, , amount, done]) =>
    amount * (1 - done / 100) * (contract === venture ? share / 100 : 1));
  const share = own ?? (partners && 100 - partners);
  const unrated = isNaN(rating);
  return { name, bid, unrated, may: unrated || fits(share ?? 0), must: fits(share ?? 100) };
});
const low = bidders.sort((a, b) => a.bid - b.bid).find((bidder) => bidder.may);
low.must
  ? { awardee: low.name, amount: cents(low.bid) }
  : { blocked: true, missing: low.unrated ? "rating" : "joint venture share", for: low.name };
