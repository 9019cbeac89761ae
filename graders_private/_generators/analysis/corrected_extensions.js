const [header, ...lines] = csvWithHeader(sources["bid-tab"]);
const items = lines.filter((line) => line[0]);
const ranking = header.flatMap((title, column) => {
  if (!title.endsWith(" unit price") || title.startsWith("Engineer")) return [];
  const total = round(sum(items, (line) => line[3] * num(line[column])), 2);
  return { bidder: title.replace(" unit price", ""), total };
});
({ ranking: ranking.sort((a, b) => a.total - b.total) });
