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

const minutes = prose("commission-minutes");
const request = prose("estimate-request");
const renumbered = Object.fromEntries(rows("pricing-method", /^\d{3}\./).map((r) => [r[0], r[2]]));
const perCurrentUnit = { SF: 9, STA: 0.01 };
const index = Object.fromEntries(rows("pricing-method", /^\d{4} Q/).map((r) => [r[0], r]));
const fix = minutes.match(/history\. On contract (\S+), (.*?) bid (\S+) for item ([\d.]+)/);

const contracts = {};
for (const row of csv("bid-history").slice(1)) {
  const [date, id, county, route, code, , unit, quantity, bidder, keyed] = row;
  if (bidder.startsWith("ENGINEER")) continue;
  const [month, day, year] = date.split("/").map(Number);
  const contract = (contracts[id] ??= {
    id, place: `${route} job in ${county}`, day: Date.UTC(year, month - 1, day) / 864e5,
    quarter: `${year} Q${Math.ceil(month / 3)}`, quantities: {}, bids: {},
  });
  const price = num(id === fix[1] && bidder === fix[2] && code === fix[4] ? fix[3] : keyed);
  const [item, factor] = [renumbered[code] ?? code, perCurrentUnit[unit] ?? 1];
  contract.quantities[item] = num(quantity) / factor;
  const bid = (contract.bids[bidder] ??= { total: 0 });
  bid[item] = price * factor;
  bid.total += price * num(quantity);
}

const unbonded = minutes.match(/contract (\S+) the bid of (.*?) came without/);
delete contracts[unbonded[1]].bids[unbonded[2]];
const lapsed = minutes.match(/irregular the bid of (.*?) on contract (\S+), because/);
delete contracts[lapsed[2]].bids[lapsed[1]];
delete contracts[minutes.match(/rejected all bids on contract ([\d-]+)/)[1]];
const [emergency] = days(minutes.match(/contract let on .*/)[0]);
const usable = Object.values(contracts)
  .filter((c) => c.day >= days(request)[0] && c.day !== emergency);
for (const c of usable) {
  const first = minutes.includes(`the ${c.place}, the lowest bid was rejected`) ? 1 : 0;
  c.lowest = Object.values(c.bids).sort((a, b) => a.total - b.total).slice(first, first + 2);
}
const target = index[request.match(/\d{4} Q\d/)[0]];
const prices = rows("estimate-request", /^\d{3}\./).map(([item, , , minimum]) => {
  const used = usable.filter((c) => c.quantities[item] >= minimum - 1e-6);
  const series = item[0] === "4" ? 1 : 2;
  const dollars = sum(used, (c) =>
    c.quantities[item] * sum(c.lowest, (bid) => bid[item]) / 2 / index[c.quarter][series]);
  const average = dollars * target[series] / sum(used, (c) => c.quantities[item]);
  return { item, contracts: used.length, unit_price: round(average, 2) };
});
({ prices });
