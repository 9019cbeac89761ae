function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

const flat = (id) => sources[id].replace(/\s+/g, " ");
const prices = rows(sources["unit-prices"]), checklist = rows(sources.checklist);
const quantities = rows(sources.quantities);
const fatal = flat("instructions").match(/in order: (.*?)\./)[1].split(", ");
const preference = Number(flat("instructions").match(/reduced by (\d+)/)?.[1] ?? 0);

// Each cell is its list of possible values, and a gap also has its place in `gaps`.
const gaps = [];
const cells = (table) => table.map(({ bidder, ...row }) =>
  Object.fromEntries(Object.entries(row).map(([column, text]) => {
    const [, number, listed] = String(text).match(/^G(\d+)(?:: (.*))?/) ?? [];
    if (!number) return [column, { values: [text === "yes" ? 1 : text === "no" ? 0 : text] }];
    const values = listed ? listed.split(" or ").map(Number) : [0, 1];
    return [column, (gaps[number - 1] = { values, notes: [] })];
  })));
const priced = cells(prices), checked = cells(checklist);
for (const [, kind, name, total] of flat("clerk-notes").matchAll(/The (checklist|unit) \w+ (?:of |for )?(\w+) \D+(\d+)/g)) {
  const table = kind === "unit" ? priced : checked;
  const row = prices.findIndex(({ bidder }) => bidder.startsWith(name + " "));
  const parts = row < 0 ? table.map((one) => one[name]) : Object.values(table[row]);
  const note = { low: -total, high: -total };
  for (const cell of parts) {
    note.low += cell.values[0];
    note.high += cell.values.at(-1);
    cell.notes?.push(note);
  }
}

// The notes never tie a price to a check, so each half is filled by itself.
function fillings(own, describe, n = 0, picks = [], found = []) {
  if (n === own.length) return found.push({ picks: [...picks], facts: describe() }), found;
  const gap = own[n];
  for (const value of gap.values) {
    const up = value - gap.values[0], down = gap.values.at(-1) - value;
    for (const note of gap.notes) (note.low += up), (note.high -= down);
    picks[n] = gap.now = value;
    if (gap.notes.every((note) => note.low <= 0 && note.high >= 0)) fillings(own, describe, n + 1, picks, found);
    for (const note of gap.notes) (note.low -= up), (note.high += down);
  }
  return found;
}
const now = (cell) => cell.now ?? cell.values[0];
const split = gaps.filter((gap) => gap.values.length === 2).length;
const lists = fillings(gaps.slice(0, split), () => checked.map((row) => fatal.every((name) => now(row[name]))));
const tabs = fillings(gaps.slice(split), () => {
  const totals = priced.map((row, b) => (b === priced.length - 1 ? 100 - preference : 100) *
    quantities.reduce((sum, { item, quantity }) => sum + quantity * now(row[item]), 0));
  return totals.map((_, b) => b).sort((a, b) => totals[a] - totals[b] || a - b);
});
const awards = lists.map((list) => tabs.map((tab) => tab.facts.find((b) => list.facts[b])));

// A set of gaps is one mask for each half. A filling has two bits for each gap, so that masks apply.
const bit = (g) => (g < split ? [1 << g, 0] : [0, 3 << (2 * (g - split))]);
const listCodes = lists.map(({ picks }) => picks.reduce((code, v, g) => code | (v << g), 0));
const tabCodes = tabs.map(({ picks }) => picks.reduce((code, v, g) => code | (gaps[split + g].values.indexOf(v) << (2 * g)), 0));
const bits = gaps.map((_, g) => bit(g)), clashes = [];
function classes(codes, mask) {
  const seen = new Map();
  return codes.map((code) => seen.get(code & mask) ?? (seen.set(code & mask, seen.size), seen.size - 1));
}
function newClash(a, b) {
  const rowClass = classes(listCodes, a), columnClass = classes(tabCodes, b), width = tabs.length;
  const last = new Int32Array(lists.length * width).fill(-1);
  let best = null, tried = 0;
  for (let i = 0; i < lists.length && tried < 25; i++) {
    for (let j = 0, base = rowClass[i] * width; j < width && tried < 25; j++) {
      const other = last[base + columnClass[j]];
      last[base + columnClass[j]] = i * width + j;
      if (other < 0 || awards[(other / width) | 0][other % width] === awards[i][j]) continue;
      const x = listCodes[i] ^ listCodes[(other / width) | 0], y = tabCodes[j] ^ tabCodes[other % width];
      const apart = [];
      for (let g = 0; g < bits.length; g++) if (bits[g][0] & x || bits[g][1] & y) apart.push(g);
      if (!best || apart.length < best.apart.length) best = { x, y, apart };
      tried++;
    }
  }
  if (best) clashes.push(best), clashes.sort((p, q) => p.apart.length - q.apart.length);
  return best;
}
const barred = gaps.map(() => false);
let first = null;
function search(chosen, a, b, room) {
  // Checking a set takes every reading, so one that would lose the tie is not checked.
  const sorted = room ? null : [...chosen].sort((p, q) => p - q);
  if (first && sorted?.map((g, n) => g - first[n]).find(Boolean) > 0) return;
  const clash = clashes.find(({ x, y }) => !(x & a) && !(y & b)) ?? newClash(a, b);
  if (!clash) return (first = sorted);
  const open = room ? clash.apart.filter((g) => !barred[g]) : [];
  for (const g of open) {
    search([...chosen, g], a | bits[g][0], b | bits[g][1], room - 1);
    barred[g] = true;
  }
  for (const g of open) barred[g] = false;
}
for (let size = 0; !first; size++) search([], 0, 0, size);
({ awardee: first.length ? "undecided" : prices[awards[0][0]].bidder, look_up: first.map((g) => `G${g + 1}`) });
