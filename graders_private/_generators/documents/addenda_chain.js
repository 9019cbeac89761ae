const contractOf = (text) => find(text, /(?:CONTRACT|Contract) (\S+)/)[0];
const proposal = new Map(table(sources.proposal, "Item").map((row) => [+row[0], num(row[3])]));
const addenda = Object.values(sources)
  .filter((text) => text.startsWith("ADDENDUM") && contractOf(text) === contractOf(sources.proposal))
  .sort((a, b) => figure(a, /NO\. (\d+)/) - figure(b, /NO\. (\d+)/));

const quantities = new Map(proposal);
const deleted = new Set();
for (const text of addenda.flatMap(paragraphs).filter((text) => /Item \d/.test(text))) {
  const item = figure(text, /Item (\d+)/);
  if (/delete/i.test(text)) deleted.add(item);
  else if (/reinstates/.test(text)) deleted.delete(item);
  else {
    const amount = figure(text, /([\d,]+) [A-Z]+\.$/);
    if (/increased by/.test(text)) quantities.set(item, quantities.get(item) + amount);
    else if (/reduced by/.test(text)) quantities.set(item, quantities.get(item) - amount);
    else quantities.set(item, amount);
  }
}
const final = [...quantities].filter(([item]) => !deleted.has(item));
({
  changed: final
    .filter(([item, quantity]) => proposal.get(item) !== quantity)
    .map(([item, quantity]) => ({ item, quantity })),
  deleted: [...deleted].filter((item) => proposal.has(item)),
  item_count: final.length,
});
