const sheet = prose("drainage-schedule");
const [back, ahead] = sheet.match(/(\S+) BK = Sta\. (\S+) AH/).slice(1).map(feet);
const along = (station) => feet(station) - (feet(station) >= ahead ? ahead - back : 0);
const net = {};
for (const [name, kind, at, side, rim, to, size, slope] of rows("drainage-schedule", /^\w+-\d/)) {
  const y = parseInt(side) * (side.endsWith("LT") ? -1 : 1);
  net[name] = { name, kind, x: along(at), y, rim: +rim, to, size: +size, slope: +slope };
}
const root = net["EX-1"];
root.invert = figure(sheet, /invert of EX-1 is (\d+\.\d+)/);

const items = (n) => paragraphs(sources[`addendum-${n}`]).filter((p) => /^\d\. /.test(p));
const withdrawn = prose("addendum-3").match(/item (\d) of Addendum 1/)[1];
const adopted = prose("addendum-3").match(/Reply \d/)[0];
const changes = [
  ...items(1).filter((p) => !p.startsWith(withdrawn)), ...items(2), ...items(3),
  paragraphs(sources["question-log"]).find((p) => p.startsWith(adopted)),
];
let moved;
for (const text of changes) {
  const [s, other] = (text.match(/(D|EX)-\d+/g) ?? []).map((name) => net[name]);
  let m;
  if ((m = text.match(/enlarged to (\d+)|(\d+)-inch/))) s.size = +(m[1] ?? m[2]);
  else if ((m = text.match(/([\d.]+) (percentage points|ft per 100)/))) s.slope -= m[1];
  else if ((m = text.match(/(\d+) ft ahead/))) (moved = s).x += +m[1];
  else if ((m = text.match(/be (\d+) ft, not (\d+)/))) moved.x += m[1] - m[2];
  else if ((m = text.match(/(\d+) ft farther/))) s.y += Math.sign(s.y) * m[1];
  else if ((m = text.match(/([\d.]+) ft lower/))) s.invert -= m[1];
  else if ((m = text.match(/at invert (\d+\.\d+)/))) s.arrives = +m[1];
  else if (/along the curb/.test(text)) s.to = other.name;
  else if (/omit it|Do not build/.test(text)) s.omitted = true;
}
const lift = prose("addendum-2").match(/From Sta\. (\S+) to Sta\. (\S+), raise every rim (\S+)/);
const built = Object.values(net).filter((s) => s !== root && !s.omitted);
for (const s of built) {
  while (net[s.to].omitted) s.to = net[s.to].to;
  if (s.kind !== "Area drain" && s.x >= along(lift[1]) && s.x <= along(lift[2])) s.rim += +lift[3];
}
for (const s of built) {
  for (let d = net[s.to]; d; d = net[d.to]) d.size = Math.max(d.size, s.size);
}

const radius = (s) => (s.size > 30 ? 6 : s.size > 18 ? 5 : 4) / 2;
const pipe = {};
let [extra, trench] = [0, 0];
const queue = [root];
for (const low of queue) {
  for (const s of built.filter((b) => b.to === low.name)) {
    queue.push(s);
    const span = Math.hypot(s.x - low.x, s.y - low.y);
    const arrives = s.arrives ?? low.invert + ((low.size - s.size) / 12 || 0.1);
    const wall = (s.size / 12 + 1) / 12;
    const coverAllows = (s.rim - wall - s.size / 12 - 4 - arrives) / span * 100;
    s.invert = arrives + span * Math.max(0.3, Math.min(s.slope, coverAllows)) / 100;
    const depths = [s.rim - s.invert, low.rim - arrives];
    const [least, most] = [Math.min(...depths), Math.max(...depths)];
    const steps = coverAllows < 0.3 ? 2
      : (most - s.size / 12 - wall > 7) + (s.y * low.y < 0 && s.size < 24);
    const row = (pipe[[s.size, steps]] ??=
      { size_in: s.size, class: ["III", "IV", "V"][steps], length_ft: 0 });
    row.length_ft += Math.ceil(span - radius(s) - radius(low) - 1e-9);
    extra += Math.max(0, depths[0] - 6);
    trench += span * Math.min(1, Math.max(0, (most + wall + 0.5 - 9) / (most - least)));
  }
}
({ pipe: Object.values(pipe), extra_depth_ft: round(extra, 1), deep_trench_ft: round(trench) });
