// The past matters only through the jobs in hand and the chance that the market is hungry.
function policy({ jobs, crews, line, fee, hungry, change, markups }) {
  const STEPS = 12, months = jobs.at(-1).month, tables = new Map();
  const drift = (belief) => change + (1 - 2 * change) * belief;
  const chance = (job, market, markup, won) => (won ? job[`${market}_at_${markup}`] : 100 - job[`${market}_at_${markup}`]) / 100;
  const menus = [], live = [];
  for (let month = 1; month <= months; month++) {
    live[month] = jobs.reduce((mask, job, j) => (job.last_month > month ? mask | (1 << j) : mask), 0);
    let menu = [{ bids: {}, crews: 0, cost: 0, results: [{ won: 0, profit: 0, a: 1, b: 1 }] }];
    jobs.forEach((job, j) => {
      if (job.month !== month) return;
      menu = menu.flatMap((old) => [old, ...markups.map((markup) => ({
        bids: { ...old.bids, [job.job]: markup }, crews: old.crews + job.crews, cost: old.cost + job.cost,
        results: old.results.flatMap((r) => [0, 1].map((won) => ({
          won: r.won | (won << j), profit: r.profit - fee + (won * job.cost * markup) / 100,
          a: r.a * chance(job, "hungry", markup, won), b: r.b * chance(job, "full", markup, won),
        }))),
      }))]);
    });
    menus[month] = menu;
  }
  function choices(month, held) {
    let freeCrews = crews, freeLine = line;
    jobs.forEach((job, j) => { if ((held >> j) & 1) (freeCrews -= job.crews), (freeLine -= job.cost); });
    return menus[month].filter((one) => one.crews <= freeCrews && one.cost <= freeLine).map((one) =>
      ({ ...one, later: one.results.map((r) => table(month + 1, (held | r.won) & live[month]).values) }));
  }
  function best(options, belief) {
    let top = -1, bids;
    for (const one of options) {
      let total = 0;
      for (let n = 0; n < one.later.length; n++) {
        const r = one.results[n], later = one.later[n], a = belief * r.a, p = a + (1 - belief) * r.b;
        const x = (a / p) * STEPS, i = x >= STEPS ? STEPS - 1 : x | 0;
        total += p * (r.profit + later[i] + (later[i + 1] - later[i]) * (x - i));
      }
      if (total > top) (top = total), (bids = one.bids);
    }
    return [top, bids];
  }
  // Values are by the belief at the end of the letting before.
  function table(month, held) {
    const key = held * 16 + month;
    if (!tables.has(key)) {
      const options = month > months ? null : choices(month, held);
      const values = Array.from({ length: STEPS + 1 }, (_, i) => (options ? best(options, drift(i / STEPS))[0] : 0));
      tables.set(key, { options, values });
    }
    return tables.get(key);
  }
  const odds = jobs.map((job) => markups.map((m) => [chance(job, "hungry", m, 1), chance(job, "full", m, 1)]));
  return (history) => {
    let belief = hungry, held = 0;
    history.forEach((entry, n) => {
      for (const { job, markup, won } of entry) {
        const j = job.slice(1) - 1, p = odds[j][markups.indexOf(markup)];
        const a = belief * (won ? p[0] : 1 - p[0]);
        belief = a / (a + (1 - belief) * (won ? p[1] : 1 - p[1]));
        if (won) held |= 1 << j;
      }
      belief = drift(belief);
      held &= live[n + 1];
    });
    return best(table(history.length + 1, held).options, belief)[1];
  };
}
const plan = sources.plan.replace(/\s+/g, " ");
const season = {
  jobs: rows(sources.schedule),
  markups: plan.match(/markup of (\d+), (\d+) or (\d+)/).slice(1).map(Number),
  crews: figure(plan, /have (\d+) crews/),
  line: figure(plan, /line of \$([\d,]+)/),
  fee: figure(plan, /costs \$([\d,]+)/),
  hungry: figure(plan, /hungry with a chance of (\d+)/) / 100,
  change: figure(plan, /state with a chance of (\d+)/) / 100,
};
({ code: `const decide = (${policy})(${JSON.stringify(season)});\nfunction chooseBids(history) { return decide(history); }` });
