function payLength(run) {
  const feet = (station) => parseFloat(station.replace("+", ""));
  const shifts = [0];
  for (const { back, ahead } of run.equations) shifts.push(shifts.at(-1) + feet(back) - feet(ahead));
  const along = (station) => feet(station) + shifts[(station.split("R")[1] ?? 1) - 1];
  const extent = ({ begin, end }) => [along(begin), along(end)].sort((a, b) => a - b);

  const [start, stop] = extent(run);
  const gaps = run.exceptions.flatMap((gap) => {
    const [from, to] = extent(gap);
    const [low, high] = [Math.max(from, start), Math.min(to, stop)];
    const always =
      gap.kind === "bridge" || (gap.kind === "railroad" && RULES.railroads_always_deducted);
    const length = RULES.opening_is_measured_whole ? to - from : high - low;
    return high > low && (always || length > RULES.opening_ft) ? [[low, high]] : [];
  });
  let deducted_ft = 0;
  let reached = start;
  for (const [low, high] of gaps.sort((a, b) => a[0] - b[0])) {
    deducted_ft += Math.max(0, high - Math.max(low, reached));
    reached = Math.max(reached, high);
  }
  const net = stop - start - deducted_ft;
  const up = (length) => Math.ceil(length / RULES.step_ft) * RULES.step_ft;
  const pay_ft = RULES.rounds_each_side ? up(net) * run.sides : up(net * run.sides);
  return { gross_ft: stop - start, deducted_ft, pay_ft };
}

// The rules, as the sources state them.
answer(
  {
    opening_ft: figure("mail", "only if it is longer than # ft"),
    step_ft: figure("manual", "in multiples of # ft"),
    railroads_always_deducted: says("manual", "Bridges and railroad crossings are"),
    opening_is_measured_whole: says("manual", "its whole true length"),
    rounds_each_side: says("manual", "and then multiply by the number of sides"),
  },
  payLength,
);
