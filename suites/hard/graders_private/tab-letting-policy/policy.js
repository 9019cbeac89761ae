const SEASON = {"jobs": [{"name": "J1", "month": 1, "last_month": 4, "cost": 1400000, "crews": 1, "chances": [[37, 18, 3], [89, 69, 47]]}, {"name": "J2", "month": 1, "last_month": 3, "cost": 1500000, "crews": 1, "chances": [[54, 26, 3], [89, 74, 49]]}, {"name": "J3", "month": 2, "last_month": 4, "cost": 2300000, "crews": 1, "chances": [[46, 17, 2], [88, 77, 41]]}, {"name": "J4", "month": 2, "last_month": 5, "cost": 1600000, "crews": 1, "chances": [[35, 15, 2], [88, 73, 41]]}, {"name": "J5", "month": 3, "last_month": 7, "cost": 2600000, "crews": 2, "chances": [[56, 27, 3], [93, 78, 45]]}, {"name": "J6", "month": 3, "last_month": 7, "cost": 900000, "crews": 1, "chances": [[35, 15, 2], [83, 64, 39]]}, {"name": "J7", "month": 4, "last_month": 7, "cost": 4200000, "crews": 2, "chances": [[43, 17, 7], [93, 74, 57]]}, {"name": "J8", "month": 4, "last_month": 8, "cost": 5400000, "crews": 2, "chances": [[54, 24, 2], [92, 74, 56]]}, {"name": "J9", "month": 5, "last_month": 9, "cost": 1800000, "crews": 2, "chances": [[59, 22, 5], [82, 63, 41]]}, {"name": "J10", "month": 5, "last_month": 7, "cost": 1200000, "crews": 1, "chances": [[51, 24, 5], [84, 69, 41]]}, {"name": "J11", "month": 6, "last_month": 8, "cost": 2500000, "crews": 1, "chances": [[56, 23, 6], [89, 79, 56]]}, {"name": "J12", "month": 6, "last_month": 9, "cost": 2700000, "crews": 1, "chances": [[41, 16, 4], [93, 77, 51]]}, {"name": "J13", "month": 7, "last_month": 11, "cost": 2000000, "crews": 2, "chances": [[40, 15, 3], [87, 73, 53]]}, {"name": "J14", "month": 7, "last_month": 10, "cost": 6800000, "crews": 2, "chances": [[44, 16, 7], [94, 74, 47]]}, {"name": "J15", "month": 8, "last_month": 12, "cost": 2900000, "crews": 1, "chances": [[57, 23, 2], [90, 71, 46]]}, {"name": "J16", "month": 8, "last_month": 12, "cost": 6600000, "crews": 2, "chances": [[59, 30, 3], [84, 72, 36]]}], "crews": 3, "line": 6400000, "fee": 8000, "hungry": 50, "change": 15, "markups": [6, 10, 15]};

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
