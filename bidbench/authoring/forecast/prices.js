// The historical baseline: the median of each item's past prices.
const byItem = Object.groupBy(rows("history"), (row) => row.item);

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

({
  forecasts: rows("lines").map(({ id, item }) => ({
    id,
    unit_price: median(byItem[item].map((row) => Number(row.unit_price))),
  })),
});
