const provision = sources.provision.replace(/\s+/g, " "), events = rows(sources.delays);
const rate = figure(provision, /is \$([\d,]+)/), deadline = figure(provision, /after day (\d+)/);
const doubling = Number(provision.match(/the first (\d+)/)?.[1] ?? Infinity);
const cost = (day) => rate * (Math.max(0, day - deadline) + Math.max(0, day - deadline - doubling));

// A spread is the chance of each number of days from its first.
function sum(a, b) {
  const p = new Float64Array(a.p.length + b.p.length - 1), x = a.p, y = b.p;
  for (let i = 0; i < y.length; i++) {
    const chance = y[i];
    if (chance) for (let j = 0, n = x.length; j < n; j++) p[i + j] += chance * x[j];
  }
  return { first: a.first + b.first, p };
}
function longer(a, b) {
  const first = Math.max(a.first, b.first), end = Math.max(a.first + a.p.length, b.first + b.p.length);
  const p = new Float64Array(end - first);
  for (let day = Math.min(a.first, b.first), x = 0, y = 0, before = 0; day < end; day++) {
    (x += a.p[day - a.first] ?? 0), (y += b.p[day - b.first] ?? 0);
    if (day >= first) (p[day - first] = x * y - before), (before = x * y);
  }
  return { first, p };
}

// Merge arrows in series and side by side. When none merge, fix the time of a node after the start.
function plan(arrows) {
  for (let merged = true; merged; ) {
    merged = arrows.some((a) => {
      const twin = arrows.find((b) => b !== a && b.i === a.i && b.j === a.j);
      const onward = arrows.filter((b) => b.i === a.j);
      const next = onward.length === 1 && !arrows.some((b) => b !== a && b.j === a.j) && onward[0];
      const other = twin || next;
      if (other) arrows = [...arrows.filter((b) => b !== a && b !== other), { i: a.i, j: other.j, join: twin ? longer : sum, a, b: other }];
      return other;
    });
  }
  if (arrows.length === 1) return { last: arrows[0] };
  const hubs = arrows.filter((a) => a.i === 1 && !arrows.some((b) => b !== a && b.j === a.j));
  const moved = arrows.filter((a) => !hubs.includes(a)).map((a) => {
    const hub = hubs.find((one) => one.j === a.i);
    return hub ? { i: 1, j: a.j, hub, a, varies: true } : a;
  });
  return { ...plan(moved), hubs };
}
const { last, hubs = [] } = plan(rows(sources.baseline).map((row) =>
  ({ i: row.i_node, j: row.j_node, days: row.days, events: events.filter((e) => e.activity === row.activity) })));

function meanCost(chances) {
  const kept = new Map();
  function spread(arrow) {
    if (kept.has(arrow)) return kept.get(arrow);
    if (arrow.hub) return { first: spread(arrow.a).first + arrow.hub.time, p: spread(arrow.a).p };
    const result = arrow.join ? arrow.join(spread(arrow.a), spread(arrow.b)) : arrow.events.reduce((so, e) => {
      const p = new Float64Array(e.days + 1);
      (p[0] = 1 - chances[e.party]), (p[e.days] = chances[e.party]);
      return sum(so, { first: 0, p });
    }, { first: arrow.days, p: [1] });
    if (!(arrow.varies ||= arrow.a?.varies || arrow.b?.varies)) kept.set(arrow, result);
    return result;
  }
  function mean(n) {
    const { first, p } = spread(hubs[n] ?? last);
    let total = 0;
    for (let d = 0; d < p.length; d++) {
      if (p[d]) total += p[d] * (hubs[n] ? ((hubs[n].time = first + d), mean(n + 1)) : cost(first + d));
    }
    return total;
  }
  return mean(0);
}

// A share is the integral of the mean cost's slope in that party's chance, by Gauss's rule.
const POINTS = 14, STEP = 1e-7, all = (t) => ({ owner: t, contractor: t, utility: t });
const shares = { owner: 0, contractor: 0 };
for (let n = 0; n < POINTS; n++) {
  let x = Math.cos((Math.PI * (n + 0.75)) / (POINTS + 0.5)), slope;
  for (let round = 0; round < 8; round++) {
    let a = 1, b = x;
    for (let k = 2; k <= POINTS; k++) [a, b] = [b, ((2 * k - 1) * x * b - (k - 1) * a) / k];
    x -= b / (slope = (POINTS * (x * b - a)) / (x * x - 1));
  }
  const t = (x + 1) / 2, weight = 1 / ((1 - x * x) * slope * slope), base = meanCost(all(t));
  for (const party in shares) shares[party] += (weight * (meanCost({ ...all(t), [party]: t + STEP }) - base)) / STEP;
}
({ ...shares, utility: meanCost(all(1)) - shares.owner - shares.contractor });
