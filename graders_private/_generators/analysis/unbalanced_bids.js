const [header, ...lines] = csvWithHeader(sources["unit-prices"]);
const bidders = header.slice(5);
const memo = prose("quantity-check");
const items = lines.map(([code, name, , quantity, estimate, ...prices]) => ({
  code, name: name.toLowerCase(), quantity: +quantity, checked: +quantity, estimate: +estimate,
  prices: prices.map(Number),
}));
const named = (text) => items.find((item) => text.startsWith(item.name));
let m = memo.match(/short on (.*?) the quantity is (\S+)/);
named(m[1]).checked = num(m[2]) + figure(memo, /They add (\S+)/);
m = memo.match(/which has (\S+) \w+ of (.*)/);
named(m[2]).checked += num(m[1]);
m = memo.match(/For (.*?) a subtotal of (\S+)/);
named(m[1]).checked -= num(m[2]);

const totals = bidders.map((_, b) => sum(items, (item) => item.quantity * item.prices[b]));
const low = totals.indexOf(Math.min(...totals));
const flagged = items.filter(({ prices, estimate, quantity }) => {
  const median = prices.with(low, estimate).sort((a, b) => a - b)[prices.length >> 1];
  const gap = Math.abs(prices[low] - median);
  return gap > 0.4 * median && gap * quantity > 15000;
});
const estimateTotal = sum(items, (item) => item.quantity * item.estimate);
const projected = bidders.map((bidder, b) => {
  const cost = sum(items, ({ quantity, checked, estimate, prices }) => {
    const major = quantity * estimate >= 0.05 * estimateTotal;
    const atBid = major ? Math.min(checked, 1.25 * quantity) : checked;
    return atBid * prices[b] + (checked - atBid) * Math.min(prices[b], estimate);
  });
  return { bidder, cost: round(cost, 2) };
});
({
  apparent_low: bidders[low],
  flagged_items: flagged.map((item) => item.code),
  projected: projected.sort((a, b) => a.cost - b.cost),
});
