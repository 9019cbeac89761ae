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
