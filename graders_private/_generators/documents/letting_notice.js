const [contract] = find(sources["bid-summary"], /Contract (\S+)/);
const call = paragraphs(sources.notice).find((text) => text.includes(`Contract ${contract},`));
const [number] = find(call, /CALL (\d+)/);
const revision = paragraphs(sources.revision).find((text) => text.startsWith(`Call ${number}:`));
const due = findDay(revision, "now due at .*? on ");
const [funding] = find(call, /Funding: ([\w-]+)/);
const percent = figure(sources.notice, `(\\d+) percent (?:of the total bid )?on a ${funding}`);
const bid = figure(sources["bid-summary"], `Total bid: ${MONEY}`);
({
  bids_due: iso(due),
  questions_due: iso(due - figure(sources.notice, /(\d+) calendar days before/)),
  completion_date: iso(findDay(call, "Completion date: ")),
  dbe_goal_percent: figure(revision, /goal is changed to ([\d.]+) percent/),
  guaranty: Math.ceil((bid * percent) / 10000) * 100,
});
