const rules = prose("award-provision");
const [header, ...lines] = csvWithHeader(sources["unit-prices"]);
const bids = rows("time-bids", /\d$/)
  .filter(([, time]) => +time <= figure(rules, /more than (\d+) days/))
  .map(([bidder, time]) => {
    const column = header.indexOf(bidder);
    const a = sum(lines, (line) => line[4] * line[column]);
    const b = Math.max(time, figure(rules, /fewer than (\d+) days/))
      * figure(prose("addendum-1"), /cost to (\$[\d,]+)/);
    const asphalt = lines.some((line) => line[0] === "Alternate 1" && line[column]);
    return { bidder, a, total: a + b + (asphalt ? figure(rules, /adjustment of (\S+)/) : 0) };
  })
  .sort((x, y) => x.total - y.total);
({
  ranking: bids.map(({ bidder, total }) => ({ bidder, evaluated_total: round(total, 2) })),
  contract_amount: round(bids[0].a, 2),
});
