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

const [header, ...lines] = csv("unit-prices");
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
