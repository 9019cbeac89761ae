const SEASON = {"jobs": [{"name": "J1", "month": 1, "last_month": 2, "cost": 1600000, "crews": 2, "chances": [[45, 22, 3], [85, 72, 54]]}, {"name": "J2", "month": 1, "last_month": 4, "cost": 2100000, "crews": 1, "chances": [[57, 27, 2], [84, 68, 44]]}, {"name": "J3", "month": 2, "last_month": 4, "cost": 2200000, "crews": 2, "chances": [[40, 14, 5], [83, 68, 35]]}, {"name": "J4", "month": 2, "last_month": 6, "cost": 2200000, "crews": 2, "chances": [[42, 23, 3], [93, 79, 62]]}, {"name": "J5", "month": 3, "last_month": 7, "cost": 1600000, "crews": 1, "chances": [[58, 28, 4], [91, 74, 59]]}, {"name": "J6", "month": 3, "last_month": 5, "cost": 1700000, "crews": 1, "chances": [[37, 15, 2], [84, 68, 40]]}, {"name": "J7", "month": 4, "last_month": 8, "cost": 1800000, "crews": 1, "chances": [[40, 20, 7], [88, 73, 49]]}, {"name": "J8", "month": 4, "last_month": 6, "cost": 1200000, "crews": 1, "chances": [[60, 31, 3], [83, 64, 38]]}, {"name": "J9", "month": 5, "last_month": 6, "cost": 4600000, "crews": 2, "chances": [[36, 15, 2], [91, 76, 61]]}, {"name": "J10", "month": 5, "last_month": 8, "cost": 2600000, "crews": 1, "chances": [[44, 16, 6], [91, 73, 59]]}, {"name": "J11", "month": 6, "last_month": 8, "cost": 1100000, "crews": 1, "chances": [[54, 24, 4], [85, 68, 39]]}, {"name": "J12", "month": 6, "last_month": 10, "cost": 2100000, "crews": 1, "chances": [[57, 22, 2], [83, 66, 44]]}, {"name": "J13", "month": 7, "last_month": 9, "cost": 5200000, "crews": 2, "chances": [[49, 25, 4], [86, 69, 46]]}, {"name": "J14", "month": 7, "last_month": 8, "cost": 3300000, "crews": 1, "chances": [[50, 25, 7], [94, 82, 58]]}], "crews": 3, "line": 5700000, "fee": 12000, "hungry": 50, "change": 10, "markups": [6, 10, 15]};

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
