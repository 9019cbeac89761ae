const [aggregate] = find(sources["addendum-1"], /change the aggregate to (Class \d+)/);
const result = rows("laboratory-report", /^Class/).find(([name]) => name === aggregate);
const segments = table(sources["typical-sections"], "Segment");
const [back, ahead] = findAll(prose("typical-sections").split("Equation:")[1], /(\d+\+\d+)/)
  .map(([station]) => feet(station));
const lacking = segments.find(([, , , width, thickness]) => isNaN(width * thickness));
const volume = sum(segments, ([, from, to, width, thickness]) => {
  const skipped = feet(from) <= back && ahead <= feet(to) ? ahead - back : 0;
  return ((feet(to) - feet(from) - skipped) * width * thickness) / 12;
});
const compaction = figure(sources.specification, /Compact to (\d+)/) / 100;
const moisture = figure(sources.specification, /Add (\d+)/) / 100;
if (!result) ({ blocked: true, missing: "maximum dry density", for: aggregate });
else if (lacking) ({ blocked: true, missing: isNaN(lacking[3]) ? "width" : "thickness", for: lacking[0] });
else ({
  volume_cy: round(volume / 27),
  tons: round((volume * result[2] * compaction * (1 + moisture)) / 2000),
});
