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

function markingValues(job) {
  const table = (text) => text.split("\n").filter(Boolean).map((line) => line.split(","));
  const extent = (origin, length) =>
    length < 0 ? [origin + length, origin] : [origin, origin + length];

  const log = table(job.log);
  const works = [];
  log.forEach(([day, origin, length, code], row) => {
    const removal = code === "X";
    if (Math.abs(length) < RULES.touch_up_ft && !(removal && RULES.short_removals_count)) return;
    const phase = removal && RULES.removal_goes_first ? 0 : 1;
    const time = (day * 2 + phase) * log.length + (RULES.later_row_wins ? row : log.length - 1 - row);
    const [start, end] = extent(+origin, +length);
    works.push({ time, start, end, rate: removal ? 0 : RULES.rates_cents[code] });
  });

  const points = new Int32Array(2 * works.length + 1);
  works.forEach(({ start, end }, i) => {
    points[2 * i] = start;
    points[2 * i + 1] = end;
  });
  points.sort();
  function indexAt(point) {
    let low = 0;
    let high = points.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (points[middle] <= point) low = middle;
      else high = middle;
    }
    return low;
  }

  // The latest work is laid first, and `next` skips the stretches that are already settled.
  const rates = new Int32Array(points.length);
  const next = points.map((_, i) => i);
  function unsettled(i) {
    while (next[i] !== i) {
      next[i] = next[next[i]];
      i = next[i];
    }
    return i;
  }
  for (const { start, end, rate } of works.sort((a, b) => b.time - a.time)) {
    for (let i = unsettled(indexAt(start)); points[i] < end; i = unsettled(i)) {
      rates[i] = rate;
      next[i] = i + 1;
    }
  }

  const totals = [0];
  for (let i = 1; i < points.length; i++) {
    totals.push(totals[i - 1] + (points[i] - points[i - 1]) * rates[i - 1]);
  }
  function valueTo(point) {
    const i = indexAt(point);
    return totals[i] + (point - points[i]) * rates[i];
  }
  return table(job.ranges).map(([origin, length]) => {
    const [start, end] = extent(+origin, +length);
    return valueTo(end) - valueTo(start);
  });
}

// The rules, as the sources state them.
const [header, ...rows] = sources.rates.trim().split("\n").map((row) => row.split(","));
const book = header.indexOf("book_cents_ft");

answer(
  {
    rates_cents: Object.fromEntries(rows.map((row) => [row[0], Number(row[book])])),
    touch_up_ft: figure("procedure", "less than # ft"),
    later_row_wins: says("field-memo", "lower down"),
    short_removals_count: says("procedure", "never a touch-up"),
    removal_goes_first: says("field-memo", "The exception is a removal"),
  },
  markingValues,
);
