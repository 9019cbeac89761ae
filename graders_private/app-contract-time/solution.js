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

function contractTime(job) {
  const shift = (day, by) => new Date(Date.parse(day) + by * 864e5).toISOString().slice(0, 10);
  const weekday = (day) => new Date(day).getUTCDay();
  const fixed = ["07-04", RULES.keeps_juneteenth && "06-19", RULES.keeps_veterans_day && "11-11"];
  const isFixed = (day) => fixed.includes(day.slice(5));
  const sixDay = job.basis === "six-day";
  const movesBack = !sixDay || RULES.six_day_moves_saturday_holiday;

  function isDayOff(day) {
    const between = (first, last) => day.slice(5) >= first && day.slice(5) <= last;
    switch (weekday(day)) {
      case 0:
        return true;
      case 1:
        if (between("05-25", "05-31") || between("09-01", "09-07")) return true;
        return isFixed(day) || isFixed(shift(day, -1));
      case 4:
        return isFixed(day) || between("11-22", "11-28");
      case 5:
        if (RULES.keeps_day_after_thanksgiving && between("11-23", "11-29")) return true;
        return isFixed(day) || (movesBack && isFixed(shift(day, 1)));
      case 6:
        return !sixDay || (!movesBack && isFixed(day));
      default:
        return isFixed(day);
    }
  }

  const isSuspended = (day) =>
    job.suspensions.some(
      ({ stopped, resumed, cause }) =>
        cause !== "contractor" &&
        day >= stopped &&
        (RULES.resume_day_is_suspended ? day <= resumed : day < resumed),
    );
  const diary = new Map(job.diary.map((entry) => [entry.date, entry]));
  const enough = job.notice >= RULES.revised_from ? RULES.revised_hours : RULES.hours;
  const lostIn = {};

  function isCharged(day) {
    const { hours = 0, weather = false } = diary.get(day) ?? {};
    const worked = hours >= enough;
    if (job.basis === "calendar") {
      if (worked || !weather) return true;
      const month = day.slice(0, 7);
      lostIn[month] = (lostIn[month] ?? 0) + 1;
      return lostIn[month] <= RULES.monthly_weather_days;
    }
    if (day.slice(5) >= RULES.winter_first || day.slice(5) <= RULES.winter_last) {
      return RULES.winter_work_is_charged && worked;
    }
    return worked || (!weather && !isDayOff(day));
  }

  let day = shift(job.notice, RULES.start_lag_days);
  for (const { date, hours } of diary.values()) {
    if (RULES.early_work_starts_time && hours > 0 && date < day) day = date;
  }
  const charged = [];
  for (; charged.length < job.days; day = shift(day, 1)) {
    if (!isSuspended(day) && isCharged(day)) charged.push(day);
  }
  return { first_charged: charged[0], last_charged: charged.at(-1) };
}

// The rules, as the sources state them.
const winter = prose("specification").match(/apply from (\w+ \d+) through (\w+ \d+)/);
const keeps = (name) => new RegExp(`^ *${name} .* yes$`, "m").test(sources.holidays);

answer(
  {
    start_lag_days: figure("specification", "plus # calendar days"),
    winter_first: monthDay(winter[1]),
    winter_last: monthDay(winter[2]),
    hours: figure("specification", "at least # hours"),
    revised_hours: figure("bulletins", "at least # hours"),
    revised_from: isoDate("bulletins", "on or after @"),
    monthly_weather_days: figure("specification", "to expect # weather"),
    early_work_starts_time: says("specification", "first such date instead"),
    keeps_juneteenth: keeps("Juneteenth"),
    keeps_veterans_day: keeps("Veterans Day"),
    keeps_day_after_thanksgiving: keeps("Day after Thanksgiving"),
    six_day_moves_saturday_holiday: says("holidays", "on six-day contracts too"),
    winter_work_is_charged: says("specification", "only worked days are charged"),
    resume_day_is_suspended: says("specification", "through and including"),
  },
  contractTime,
);
