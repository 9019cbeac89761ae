const SUBJECTS = {
  cover_in: /cover over|crown/i,
  bedding_in: /bedding|granular bed/i,
  patch_in: /patch|asphalt replaced/i,
  wait_days: /wait before|settle/i,
};
const feet = (station) => +station.replace("+", "");

function covers(text, crossing) {
  const road = find(text, /(mainline|ramp|frontage road) crossings/);
  const material = find(text, /(concrete|steel|plastic)/);
  const size = find(text, /diameters (of|over) (\d+)/);
  const range = find(text, /Sta\. (\S+\d) to Sta\. (\S+\d)/)?.map(feet);
  if (road) return crossing.road === road[0];
  if (material) return crossing.material === material[0];
  if (size) return crossing.diameter >= +size[1] + (size[0] === "over" ? 1 : 0);
  return !range || (crossing.station >= range[0] && crossing.station <= range[1]);
}

const clauses = {};
for (const text of Object.values(sources).flatMap(paragraphs)) {
  const head = find(text, /^((603\.|SS-|PN-|SP-|Q-|C-)\d+)\. /);
  if (!head) continue;
  const [scope, exception] = text.split(/, except|This does not apply|, but not/);
  clauses[head[0]] = {
    text,
    book: head[1],
    value: figure(text, /(?:shall be|measure|paved, for) (\d+)/),
    effective: head[1] === "SS-" ? findDay(text, "Effective ") : 0,
    applies: (crossing) => covers(scope, crossing) && !(exception && covers(exception, crossing)),
  };
}
const crossings = Object.fromEntries(
  table(sources.plans, "Crossing").map(([name, station, road, material, diameter]) =>
    [name, { name, station: feet(station), road, material, diameter: +diameter }]));

const rescinded = findAll(sources.addenda, /Paragraph (\S+) is rescinded/).flat();
for (const text of paragraphs(sources.addenda).slice(1)) {
  if (rescinded.includes(text.split(" ")[1])) continue;
  const target = find(text, /\b([A-Z]+-\d+|X\d+)/)?.[0];
  if (/is deleted/.test(text)) delete clauses[target];
  if (/amount stated/.test(text)) clauses[target].value = figure(text, /changed to (\d+)/);
  if (/incorporated/.test(text)) clauses[target].book = "SP-";
  if (/diameter/.test(text)) crossings[target].diameter = figure(text, /diameter of (\d+)/);
  if (/relocated/.test(text)) crossings[target].station = feet(find(text, /Sta\. (\S+\d)/)[0]);
}

const advertised = findDay(sources.plans, "Advertised ");
const annexed =
  findDay(sources["city-permit"], "first, effective ") <= findDay(sources.addenda, "postponed to ");
const cityStart = feet(
  find(annexed ? sources["city-permit"] : sources.plans, /limits (?:back to|run from) Sta\. (\S+\d)/)[0]);

function governing(here, books) {
  const [book, ...lower] = books;
  let own = here.filter((clause) => clause.book === book);
  if (!own.length) return governing(here, lower);
  if (book === "SS-") own = own.sort((a, b) => b.effective - a.effective).slice(0, 1);
  const values = own.map((clause) =>
    clause.value + (/more than otherwise/.test(clause.text) ? governing(here, lower) : 0));
  const floors = here.filter((clause) => book !== "SP-" && /protected/.test(clause.text));
  return Math.max(...values, ...floors.map((clause) => clause.value));
}

function required(crossing, subject) {
  const here = Object.values(clauses).filter((clause) =>
    SUBJECTS[subject].test(clause.text) && clause.applies(crossing) && clause.effective <= advertised);
  const value = governing(here, ["SP-", "PN-", "SS-", "603."]);
  const permit = here.find((clause) => clause.book === "C-").value;
  if (crossing.station < cityStart || here.some((c) => /notwithstanding/.test(c.text))) return value;
  if (subject === "patch_in") return permit;
  return crossing.road === "mainline" ? value : Math.max(value, permit);
}

({
  crossings: Object.values(crossings).map((crossing) => ({
    crossing: crossing.name,
    ...Object.fromEntries(Object.keys(SUBJECTS).map((key) => [key, required(crossing, key)])),
  })),
});
