function model(week, rule) {
  const days = week.lines, holiday = (week.holiday ??= days.findIndex((day) => day.note === "holiday"));
  let r, total = 0, conflicts = 0;
  for (let n = 0; n < 5; n++) {
    const { rain, low, wind, hours, note } = days[n], before = n ? days[n - 1].rain : 0;
    if (n === holiday) {
      if (hours && (r = rule("work on a holiday")) && hours >= r[0]) total += r[1];
      continue;
    }
    let charge = 1;
    if (rain && (r = rule("rain")) && rain >= r[0] && hours <= r[2]) charge = r[1];
    if (before > 0.1 && (r = rule("drying out after rain")) && before >= r[0]) charge = Math.min(charge, r[1]);
    if (low <= 40 && (r = rule("cold")) && low <= r[0]) charge = Math.min(charge, r[1]);
    if (wind >= 20 && (r = rule("wind")) && wind >= r[0]) charge = Math.min(charge, r[1]);
    if (note === "utility" && (r = rule("utility conflicts")) && conflicts++ >= r[1]) charge = Math.min(charge, r[0]);
    if (note === "lane ban" && (r = rule("lane bans")) && hours <= r[1]) charge = Math.min(charge, r[0]);
    if (holiday >= 0 && (r = rule("days next to a holiday")) && n === holiday + r[0]) charge = Math.min(charge, r[1]);
    total += charge;
  }
  return days[5].hours && (r = rule("work on a Saturday")) && days[5].hours >= r[0] ? total + r[1] : total;
}
