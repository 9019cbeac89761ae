function model(s, rule) {
  // Days are counted from a Thursday, and Monday is weekday 0.
  const weekday = (day) => (day + 3) % 7;
  let r, day = Date.parse(s.received) / 864e5, period = 14;
  if (s.hour > 12 && (r = rule("receipt late in the day")) && s.hour >= r[0]) day += s.weekday === "Fri" ? 3 : 1;
  if (s.kind === "falsework" && (r = rule("falsework"))) period = r[0];
  if (s.sheets > 10 && (r = rule("large submittals")) && s.sheets > r[0]) period += Math.ceil((s.sheets - r[0]) / 10) * r[1];
  if (s.revision && (r = rule("revisions"))) period -= r[0] * Math.min(s.revision, r[1]);
  if (s.in_queue > 5 && (r = rule("the queue")) && s.in_queue > r[0]) period += r[1] === 1 ? s.in_queue - r[0] : r[1];
  if (s.critical === "yes" && (r = rule("the critical path"))) period -= r[0] || Math.floor(period / 2);
  if (s.railroad === "yes" && (r = rule("railroads"))) period += r[0];
  day += period;
  if (s.kind === "mix design" && (r = rule("mix designs"))) while (weekday(day) !== r[0]) day++;
  if (weekday(day) > 4 && (r = rule("dates that fall on a weekend"))) day += r[weekday(day) - 5];
  return new Date(day * 864e5).toISOString().slice(0, 10);
}
