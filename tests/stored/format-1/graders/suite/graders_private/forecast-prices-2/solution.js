// The rows of a CSV source and of its numbered parts, as objects keyed by the header.
function rows(id) {
  const parts = Object.keys(sources).filter((key) => key.replace(/-\d+$/, "") === id);
  return parts.flatMap((part) => {
    const [header, ...lines] = sources[part].trimEnd().split("\n").map(cells);
    return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, line[i]])));
  });
}

function cells(line) {
  if (!line.includes('"')) return line.split(",");
  return Array.from(`,${line}`.matchAll(/,("(?:[^"]|"")*"|[^,]*)/g), (match) => match[1]);
}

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
