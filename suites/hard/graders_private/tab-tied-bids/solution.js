function rows(csv) {
  const [header, ...lines] = csv.trim().split("\n").map((line) => line.split(","));
  const cell = (text) => (text === "" || isNaN(text) ? text : Number(text));
  return lines.map((line) => Object.fromEntries(header.map((name, i) => [name, cell(line[i])])));
}
const figure = (text, pattern) => Number(text.match(pattern)[1].replaceAll(",", ""));

const rules = sources.rules.replace(/\s+/g, " ");
const countsContracts = rules.includes("number of contracts"), addUp = rules.includes("Every discount");
const bids = rows(sources.bids), ties = rows(sources.ties);
const ids = [...new Set(bids.map((bid) => bid.contract))];
const firms = rows(sources.firms).map((firm) => {
  const own = bids.filter((bid) => bid.firm === firm.firm);
  return { ...firm, own, contracts: own.map((bid) => ids.indexOf(bid.contract)) };
});
const bidders = ids.map((id) => bids.filter((bid) => bid.contract === id).length);

// Firms bid near home, so in a good order few contracts are open at once.
function orderFrom(first, bar) {
  const left = [...bidders], rest = new Set(firms), order = [];
  let open = 0, work = 0;
  for (let next = first; next; ) {
    for (const c of next.contracts) if (left[c] === bidders[c]) open++;
    if ((work += 2 ** open) > bar) return null;
    for (const c of next.contracts) if (!--left[c]) open--;
    rest.delete(next), order.push(next), (next = null);
    let least = Infinity;
    for (const firm of rest) {
      let score = 0;
      for (const c of firm.contracts) score += left[c] === bidders[c] ? 1 : -1 / left[c];
      if (score < least) (least = score), (next = firm);
    }
  }
  return { order, work };
}
const { order } = firms.reduce((best, firm) => orderFrom(firm, best.work) ?? best, { work: Infinity });

const left = [...bidders], bitOf = [];
let used = 0;
const steps = order.map((firm) => {
  for (const c of firm.contracts) if (!bitOf[c]) used |= bitOf[c] = ~used & (used + 1);
  const mine = ties.filter((tie) => tie.firm === firm.firm).map((tie) =>
    [tie.contracts.split(" ").reduce((mask, id) => mask | bitOf[ids.indexOf(id)], 0), tie.discount]);
  let offers = [[0, 0, 0]];
  firm.own.forEach((bid, n) => {
    const more = offers.map(([mask, sum, count]) => [mask | bitOf[firm.contracts[n]], sum + bid.amount, count + 1]);
    offers = offers.concat(more.filter(([, sum, count]) => (countsContracts ? count : sum) <= firm.capacity));
  });
  const prices = offers.map(([mask, sum]) => {
    const earned = mine.filter(([tie]) => (tie & mask) === tie).map(([, off]) => off);
    return mask && sum + firm.mobilization - (addUp ? earned.reduce((a, b) => a + b, 0) : Math.max(0, ...earned));
  });
  const own = firm.contracts.reduce((mask, c) => mask | bitOf[c], 0);
  const closing = firm.contracts.reduce((mask, c) => (--left[c] ? mask : mask | bitOf[c]), 0);
  const size = 2 ** (32 - Math.clz32(used)), fitting = [];
  used &= ~closing;
  // The offers that suit a state, as a flat list of bits to flip and prices.
  const moves = (state) => (fitting[state & own] ??= offers.flatMap(([mask], n) =>
    !(mask & state) && ((mask | state) & closing) === closing ? [mask ^ closing, prices[n]] : []));
  return { name: firm.firm, closing, size, moves };
});

let cost = [0];
for (const step of steps) {
  const next = new Float64Array(step.size).fill(Infinity);
  step.before = cost;
  for (let state = 0; state < cost.length; state++) {
    const base = cost[state];
    if (base === Infinity) continue;
    for (let list = step.moves(state), n = 0; n < list.length; n += 2) {
      if (base + list[n + 1] < next[state ^ list[n]]) next[state ^ list[n]] = base + list[n + 1];
    }
  }
  cost = next;
}
const total = cost[0], rises = {};
let rest = cost.map((_, state) => (state ? Infinity : 0));
for (const { name, before, closing, moves } of steps.reverse()) {
  const earlier = new Float64Array(before.length).fill(Infinity);
  let without = Infinity;
  for (let state = 0; state < before.length; state++) {
    if (before[state] === Infinity) continue;
    let least = Infinity;
    for (let list = moves(state), n = 0; n < list.length; n += 2) {
      const value = list[n + 1] + rest[state ^ list[n]];
      if (value < least) least = value;
    }
    earlier[state] = least;
    if ((state & closing) === closing) without = Math.min(without, before[state] + rest[state ^ closing]);
  }
  rises[name] = without - total;
  rest = earlier;
}
({ total, rise: Object.fromEntries(rows(sources.withdrawals).map(({ firm }) => [firm, rises[firm]])) });
