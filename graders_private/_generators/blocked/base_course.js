const aggregate = prose("addendum-1").match(/change the aggregate to (Class \d \(.*?\))/)[1];
const tested = rows("laboratory-report", /^Class/).some(([name]) => aggregate.startsWith(name));
({
  blocked: !tested,
  missing: `The laboratory report has no maximum dry density for ${aggregate}.`,
});
