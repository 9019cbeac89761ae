const conditions = sources["general-conditions"];
const holidays = findAll(flat(conditions).split("these holidays")[1], DATE).map(([text]) => day(text));
const sealDays = figure(conditions, /a further (\d+) calendar/);
const horizon = findDay(sources["project-note"], "due on or before ");
const quantities = new Map(csv(sources["schedule-of-items"]).map((row) => [row[0], +row[3]]));
const planned = csv(sources["baseline-schedule"]).filter((row) => row[5] !== "Cancelled");
const isWorking = (date) => weekday(date) < 5 && !holidays.includes(date);
const LEAD = "(\\d+) (calendar days|working days|weeks)";

function due({ text, section, item }) {
  const [count, unit] = find(sources.errata, `Section ${section}, [^.]*? read ${LEAD}`) ??
    find(text, `${LEAD} (?:before|ahead)`);
  let date = Math.min(...planned.filter((row) => row[4].includes(item)).map((row) => day(row[2])));
  if (unit === "working days") {
    for (let left = +count; left > 0; ) if (isWorking(--date)) left--;
  } else date -= count * (unit === "weeks" ? 7 : 1);
  if (/shall be sealed|must seal/.test(text)) date -= sealDays;
  while (!isWorking(date)) date--;
  return date;
}

const needed = paragraphs(sources["special-provisions"]).slice(1)
  .map((text) => ({ text, section: figure(text, /(\d+)/), item: find(text, /Item (\d+)/)[0] }))
  .filter(({ text, item }) => quantities.get(item) > 0 && /must approve|has accepted/.test(text));
({
  submittals: needed
    .map((entry) => [entry.section, due(entry)])
    .filter(([, date]) => date <= horizon)
    .map(([section, date]) => ({ section, due: iso(date) })),
  approval_count: needed.length,
});
