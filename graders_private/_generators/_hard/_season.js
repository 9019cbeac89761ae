
// The exact expected profit of a policy, or null if it breaks a rule.
function worth(decide) {
  const { jobs, markups, fee } = SEASON, change = SEASON.change / 100;
  function play(history, held, hungry, full) {
    const month = history.length + 1;
    if (month > jobs.at(-1).month) return 0;
    const reply = decide(history);
    if (typeof reply !== "object" || reply === null) return NaN;
    const bids = jobs.filter((job) => job.month === month && job.name in reply);
    if (bids.length !== Object.keys(reply).length) return NaN;
    held = held.filter((job) => job.last_month >= month);
    let crews = 0, bonded = 0, total = -fee * bids.length * (hungry + full);
    for (const job of held.concat(bids)) (crews += job.crews), (bonded += job.cost);
    if (crews > SEASON.crews || bonded > SEASON.line) return NaN;
    for (let wins = 0; wins < 1 << bids.length; wins++) {
      let a = hungry, b = full, profit = 0;
      const entry = bids.map((job, n) => {
        const markup = Number(reply[job.name]), m = markups.indexOf(markup), won = !!((wins >> n) & 1);
        a *= (won ? job.chances[0][m] : 100 - job.chances[0][m]) / 100;
        b *= (won ? job.chances[1][m] : 100 - job.chances[1][m]) / 100;
        if (won) profit += (job.cost * markup) / 100;
        return { job: job.name, markup, won };
      });
      const next = held.concat(bids.filter((_, n) => (wins >> n) & 1));
      total += (a + b) * profit + play([...history, entry], next, a + (b - a) * change, b + (a - b) * change);
    }
    return total;
  }
  const value = play([], [], SEASON.hungry / 100, 1 - SEASON.hungry / 100);
  return Number.isNaN(value) ? null : value;
}
