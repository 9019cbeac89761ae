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

function recommendAward(letting) {
  const { opening, federal, budget } = letting;
  const percent = (amount, rate) => Math.round((amount * rate) / 100);
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const rescinded = opening >= RULES.rescinded_from;
  const lowerCap =
    opening >= RULES.cap_from && !(rescinded && federal !== RULES.new_cap_stays_federal);
  const goalApplies = federal && (opening < RULES.goals_end || rescinded);

  const timely = letting.bids.filter(
    (bid) => bid.received <= 0 && !(RULES.withdrawal_revives && bid.withdrawn),
  );
  const isLast = (bid) => !timely.some((b) => b.bidder === bid.bidder && b.received > bid.received);
  const considered = timely.filter((bid) => isLast(bid) && !bid.withdrawn);

  function inForce({ number, issued }) {
    const late = (Date.parse(opening) - Date.parse(issued)) / 864e5 < RULES.notice_days;
    if (late && considered.some((bid) => !bid.acknowledged.includes(number))) return false;
    return !letting.addenda.some((other) => other.rescinds === number && inForce(other));
  }
  const addenda = letting.addenda.filter(inForce).sort((a, b) => b.number - a.number);
  const setter = (id) => addenda.find((addendum) => id in addendum.quantities);
  const isMaterial = (addendum) =>
    addendum.rescinds !== null ||
    (addendum.wages && federal) ||
    Object.keys(addendum.quantities).some((id) => setter(id) === addendum);
  const live = letting.items
    .map((item) => ({ ...item, quantity: setter(item.id)?.quantities[item.id] ?? item.quantity }))
    .filter((item) => item.quantity > 0);
  const groups = Object.groupBy(live, (item) => item.group);
  const named = (prefix) => Object.keys(groups).filter((name) => name.startsWith(prefix)).sort();
  const alternates = named("add");

  // NaN stands for unpriced, and spreads to any total that holds it.
  function extend(bid, { id, quantity }) {
    const { words = null, figures = null, extension = null } = bid.prices[id] ?? {};
    const confirmed = figures !== null && figures * quantity === extension;
    const derived = extension !== null && extension % quantity === 0 ? extension / quantity : NaN;
    const price = confirmed && opening >= RULES.figures_from ? figures : (words ?? figures ?? derived);
    return price === 0 && !RULES.zero_is_a_price ? NaN : price * quantity;
  }

  function review(bid) {
    const lines = (group) => (groups[group] ?? []).map((item) => extend(bid, item));
    const options = named("option").map(lines);
    const whole = options.map(sum).filter(Number.isFinite);
    const partial = options.some((option) => option.some(isNaN) && !option.every(isNaN));
    const work = sum(lines("base")) + (options.length ? Math.min(...whole) : 0);
    const cap = percent(work, lowerCap ? RULES.new_cap_percent : RULES.cap_percent);
    const base = work + Math.min(cap, bid.mobilization);
    const adds = alternates.map((group) => sum(lines(group)));
    const bonded =
      (RULES.bond_is_before_cut ? work + bid.mobilization : base) + sum(adds.filter(Number.isFinite));
    const missed = addenda.filter(({ number }) => !bid.acknowledged.includes(number));
    const faults = {
      addenda: missed.some(isMaterial),
      incomplete: !Number.isFinite(work) || (partial && RULES.partial_option_is_fatal),
      mobilization: bid.mobilization > 2 * cap,
      time: bid.days > letting.max_days,
      dbe: goalApplies && !bid.good_faith && bid.dbe < percent(base, letting.dbe_percent),
    };
    const short = bid.bond < Math.min(RULES.bond_ceiling, percent(bonded, RULES.bond_percent));
    const fault = Object.keys(faults).find((reason) => faults[reason]);
    const amount = (scope) => base + sum(adds.slice(0, scope));
    return { ...bid, base, amount, fault, short, waived: short || missed.length > 0 };
  }

  const offers = considered.map(review);
  const acceptable = offers.filter((offer) => !offer.fault && !offer.short);
  for (const offer of offers.filter((each) => !each.fault && each.short)) {
    const covers = acceptable.some(({ base }) => base > offer.base && base - offer.base <= offer.bond);
    if (!covers || (federal && RULES.gap_waiver_is_state_only)) offer.fault = "bond";
  }
  const responsive = offers.filter((offer) => !offer.fault);

  let scope = alternates.length;
  const most = ({ capacity, resident }) =>
    capacity + (resident ? percent(capacity, RULES.stretch_percent) : 0);
  const within = (limit) =>
    responsive.filter((offer) => offer.amount(scope) <= Math.min(limit, most(offer)));
  while (scope > 0 && !within(budget).length) scope--;
  const mayOverrun = !within(budget).length && (responsive.length > 1 || !RULES.overrun_needs_two);
  const leastDays = percent(letting.max_days, RULES.least_days_percent);
  const evaluated = (offer) =>
    offer.amount(scope) + Math.max(offer.days, leastDays) * letting.daily_cost;
  const ranking = within(budget + (mayOverrun ? percent(budget, RULES.overrun_percent) : 0)).sort(
    (a, b) => evaluated(a) - evaluated(b) || a.days - b.days || a.received - b.received,
  );

  function award(low) {
    const rate = opening >= RULES.goals_end ? RULES.new_preference_percent : RULES.preference_percent;
    const margin = Math.min(RULES.preference_ceiling, percent(low.amount(scope), rate));
    const isPreferred = (offer) =>
      !federal &&
      !low.resident &&
      offer.resident &&
      (low.waived || !(offer.waived || offer.amount(scope) > offer.capacity)) &&
      evaluated(offer) - evaluated(low) <= margin;
    const winner = ranking.find(isPreferred) ?? low;
    const matched = RULES.resident_must_match ? low.amount(scope) : Infinity;
    const amount = Math.min(winner.amount(scope), matched);
    return { bidder: winner.bidder, alternates: alternates.slice(0, scope), amount };
  }

  return {
    rejected: Object.fromEntries(offers.filter((o) => o.fault).map((o) => [o.bidder, o.fault])),
    ranking: ranking.map((offer) => [offer.bidder, evaluated(offer)]),
    award: ranking.length ? award(ranking[0]) : null,
  };
}

// The rules, as the sources state them.
const dated = (number) => isoDate("bulletins", `Bulletin ${number} is dated @`);

answer(
  {
    notice_days: figure("instructions", "fewer than # calendar days"),
    cap_percent: figure("instructions", "The cap is # percent"),
    bond_percent: figure("instructions", "bond must be at least # percent"),
    bond_ceiling: figure("instructions", "never exceed $#"),
    least_days_percent: figure("instructions", "days below # percent"),
    overrun_percent: figure("instructions", "# percent over the budget"),
    preference_percent: figure("instructions", "The margin is # percent"),
    preference_ceiling: figure("instructions", "and at most $#"),
    stretch_percent: figure("instructions", "its capacity by up to # percent"),
    withdrawal_revives: says("instructions", "treated as never made"),
    zero_is_a_price: says("instructions", "is a valid price"),
    partial_option_is_fatal: says("instructions", "some but not all"),
    bond_is_before_cut: says("instructions", "as bid, before any cut"),
    gap_waiver_is_state_only: says("instructions", "On state-funded contracts only"),
    overrun_needs_two: says("instructions", "at least two bids"),
    resident_must_match: says("instructions", "the lower of the two"),
    figures_from: dated(1),
    cap_from: dated(2),
    new_cap_percent: figure("bulletins", "section 7 becomes #"),
    goals_end: dated(3),
    new_preference_percent: figure("bulletins", "section 15 becomes #"),
    rescinded_from: dated(4),
    new_cap_stays_federal: says("bulletins", "except for federal-aid"),
  },
  recommendAward,
);
