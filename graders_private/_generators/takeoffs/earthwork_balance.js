const notes = prose("grading-notes");
const soils = prose("soils-report");
const addendum = prose("addendum-1");
const [back, ahead] = notes.match(/(\S+) BK = Sta\. (\S+) AH/).slice(1).map(feet);
const sections = csv(sources["cross-sections"]).map(([at, cut, rock, fill, remark]) =>
  ({ at: feet(at), cut: +cut, rock: +rock, fill: +fill, remark }));
const section = (at) => sections.find((s) => s.at === feet(at));
const newCut = addendum.match(/At Sta\. (\S+) .*? now (\d+) SF, of which (\d+)/);
Object.assign(section(newCut[1]), { cut: +newCut[2], rock: +newCut[3] });
const newFill = addendum.match(/fill area at Sta\. (\S+) to (\d+)/);
section(newFill[1]).fill = +newFill[2];
const clayFrom = feet(soils.match(/between Sta\. (\S+)/)[1]);
const clayTo = feet(addendum.match(/ahead to Sta\. ([\d+]+)/)[1]);

let [common, suitable, rock, fill] = [0, 0, 0, 0];
sections.slice(1).forEach((b, i) => {
  const a = sections[i];
  if (a.remark === "Begin bridge") return;
  const length = b.at - a.at + (a.at < back && b.at > ahead ? back - ahead : 0);
  const volume = (key) => (a[key] + b[key]) / 2 * length / 27;
  common += volume("cut") - volume("rock");
  if (b.at <= clayFrom || a.at >= clayTo) suitable += volume("cut") - volume("rock");
  rock += volume("rock");
  fill += volume("fill");
});
const pit = rows("soils-report", new RegExp("^" + addendum.match(/borrow from the (\w+)/)[1]))[0];
const placed = suitable * (1 - figure(soils, /shrink (\d+)%/) / 100)
  + rock * (1 + figure(soils, /occupies (\d+)% more/) / 100);
const borrow = (fill - placed) / (1 - num(pit[2]) / 100);
({
  common_excavation_cy: round(common),
  rock_excavation_cy: round(rock),
  embankment_cy: round(fill),
  borrow_cy: round(borrow),
  borrow_loads: Math.ceil(borrow * (1 + num(pit[3]) / 100) / figure(notes, /(\d+) loose CY/)),
});
