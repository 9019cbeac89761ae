// Reading a source's prose, whatever its line breaks. In a phrase, # stands for a figure and @ for
// a date such as March 4, 2031.
const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

function prose(id) {
  return sources[id].replace(/\s+/g, " ");
}

function says(id, phrase) {
  return prose(id).includes(phrase);
}

function find(id, phrase) {
  const pattern = phrase
    .replace(/[$.()+]/g, "\\$&")
    .replaceAll("#", "([\\d,]*\\d(?:\\.\\d+)?)")
    .replaceAll("@", "(\\w+ \\d+, \\d{4})");
  const found = prose(id).match(pattern);
  if (!found) throw new Error(`${id} does not say "${phrase}"`);
  return found[1];
}

function figure(id, phrase) {
  return Number(find(id, phrase).replaceAll(",", ""));
}

function hundredths(id, phrase) {
  return Math.round(100 * figure(id, phrase));
}

function monthDay(text) {
  const [month, day] = text.split(/,? /);
  const number = MONTHS.indexOf(month.slice(0, 3)) / 3 + 1;
  return `${String(number).padStart(2, "0")}-${day.padStart(2, "0")}`;
}

function isoDate(id, phrase) {
  const text = find(id, phrase);
  return `${text.slice(-4)}-${monthDay(text)}`;
}

function answer(rules, ...functions) {
  return { code: [`const RULES = ${JSON.stringify(rules)};`, ...functions].join("\n") };
}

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
