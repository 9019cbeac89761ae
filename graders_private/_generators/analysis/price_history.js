const minutes = prose("commission-minutes");
const request = prose("estimate-request");
const renumbered = Object.fromEntries(rows("pricing-method", /^\d{3}\./).map((r) => [r[0], r[2]]));
const perCurrentUnit = { SF: 9, STA: 0.01 };
const index = Object.fromEntries(rows("pricing-method", /^\d{4} Q/).map((r) => [r[0], r]));
const fix = minutes.match(/history\. On contract (\S+), (.*?) bid (\S+) for item ([\d.]+)/);

const contracts = {};
for (const row of csv(sources["bid-history"])) {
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
  const first = minutes.includes(`the ${c.place}, the bid with the lowest total was rejected`) ? 1 : 0;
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
