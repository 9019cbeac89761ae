// The historical baseline: each vendor's share of the past contracts in the county.
const history = rows("history");
const byCounty = Object.groupBy(history, (row) => row.county);
const counties = Object.fromEntries(rows("contracts").map((row) => [row.contract, row.county]));

({
  forecasts: rows("panel").map(({ id, contract, vendor }) => {
    const local = byCounty[counties[contract]] ?? history;
    const bids = local.filter((row) => row.bidders.split(" ").includes(vendor));
    return { id, probability: bids.length / local.length };
  }),
});
