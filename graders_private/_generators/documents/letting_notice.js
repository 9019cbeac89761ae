const [contract] = find(sources["bid-summary"], /Contract (\S+)/);
const call = paragraphs(sources.notice).find((text) => text.includes(`Contract ${contract},`));
const [number] = find(call, /CALL (\d+)/);
const revision = paragraphs(sources.revision).find((text) => text.startsWith(`Call ${number}:`));
const due = findDay(revision, "now due at .*? on ");
const [funding] = find(call, /Funding: ([\w-]+)/);
const percent = findNumber(sources.notice, `(\\d+) percent (?:of the total bid )?on a ${funding}`);
const bid = findNumber(sources["bid-summary"], `Total bid: ${MONEY}`);
({
  bids_due: iso(due),
  questions_due: iso(due - findNumber(sources.notice, /(\d+) calendar days before/)),
  completion_date: iso(findDay(call, "Completion date: ")),
  dbe_goal_percent: findNumber(revision, /goal is changed to ([\d.]+) percent/),
  guaranty: Math.ceil((bid * percent) / 10000) * 100,
});
