const notes = prose("marking-notes");
const review = prose("field-review");
const shift = { R1: 0 };
for (const m of notes.matchAll(/(\S+) (R\d) BK = Sta\. (\S+) (R\d) AH/g)) {
  shift[m[4]] = shift[m[2]] + feet(m[1]) - feet(m[3]);
}
const along = (text) => feet(text.slice(0, -3)) + shift[text.slice(-2)];
const share = (pattern) => {
  const m = notes.match(new RegExp(`A ${pattern} line is (\\d+) ft of stripe and (\\d+)`));
  return m[1] / (+m[1] + +m[2]);
};
const legend = Object.fromEntries(rows("marking-notes", /^[A-Z]{1}\w  /).map((r) => [r[0], {
  color: r[1], width: +r[2], dotted: +r[5],
  lines: +r[3] + r[4] * share("broken") + r[5] * share("dotted"),
}]));

const entries = new Map();
let code;
for (const [n, line, from, to, logged, remark] of rows("field-log", /^\d/)) {
  if (logged !== "do.") code = logged;
  const [begin, end] = [along(from), along(to)].sort((a, b) => a - b);
  if (!/\bvoid\b/i.test(remark ?? "")) entries.set(n, { line, begin, end, code });
}
for (const m of review.matchAll(/ntry (\d+)(?: should be code|, which is| restriped as) (\w+)/g)) {
  entries.get(m[1]).code = m[2];
}
entries.delete(review.match(/entry (\d+) under permit/)[1]);
const changed = {
  [review.match(/(F-\d+) has been overlaid/)[1]]: "asphalt deck",
  [review.match(/in service at (F-\d+)/)[1]]: "signal",
};
const features = csv(sources["roadway-features"]).map(([name, kind, from, to, side, detail]) =>
  ({ kind, begin: along(from), end: along(to), side, detail: changed[name] ?? detail }));
const decks = features.filter((f) => f.detail === "concrete deck");
const roads = features.filter((f) => f.kind === "Side road");
const signals = roads.filter((f) => f.detail === "signal");
const openings = {
  LE: roads.filter((f) => f.side !== "RT"), RE: roads.filter((f) => f.side !== "LT"),
  CL: signals, LL: signals,
};

const totals = {};
for (const e of entries.values()) {
  const { color, width, dotted, lines } = legend[e.code];
  const within = (list) =>
    sum(list, (f) => Math.max(0, Math.min(e.end, f.end) - Math.max(e.begin, f.begin)));
  const tape = within(decks);
  const thermoplastic = e.end - e.begin - tape - (dotted ? 0 : within(openings[e.line]));
  for (const [material, length] of Object.entries({ tape, thermoplastic })) {
    if (!length) continue;
    totals[[material, color, width]] ??= { material, color, width_in: width, length_ft: 0 };
    totals[[material, color, width]].length_ft += length * lines;
  }
}
({ items: Object.values(totals).map((t) => ({ ...t, length_ft: round(t.length_ft) })) });
