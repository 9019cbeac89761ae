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

function payEstimates(contract) {
  const percent = (amount, rate) => Math.round((amount * rate) / 100);
  const sum = (list, value) => list.reduce((total, each) => total + value(each), 0);
  const clamp = (value, most) => Math.max(0, Math.min(value, most));
  const has = (provision) => contract.provisions.includes(provision);
  const estimates = contract.estimates.toSorted((a, b) => a.number - b.number);
  const bidWork = sum(contract.items, (item) => item.quantity * item.price);
  const original = bidWork + contract.mobilization;

  const months = Object.keys(contract.fuel_index).sort();
  const indexOf = (month) => contract.fuel_index[months.findLast((each) => each <= month)];
  const base = contract.fuel_index[months.findLast((each) => each < contract.let.slice(0, 7))];
  const supplementA = contract.let >= RULES.band_from;
  let bandPercent = supplementA ? RULES.new_band_percent : RULES.band_percent;
  if (has("SP-4") && !(supplementA && contract.federal)) bandPercent = RULES.provision_band_percent;
  const band = percent(base, bandPercent);
  const supplementB = contract.federal && contract.let >= RULES.release_from && !has("SP-7");
  const supplementC = !contract.federal && contract.let >= RULES.stored_from;
  const supplementE = contract.let >= RULES.doubling_from && (contract.federal || !has("SP-9"));
  const large = original > RULES.large_contract_cents;
  const rate = large ? RULES.large_damages_cents : RULES.small_damages_cents;

  // The order that, on estimate `number`, is in effect and rescinds this one.
  const rescinder = (order, number) => contract.orders.find((other) =>
    other.rescinds === order.number && other.estimate <= number && !rescinder(other, number));

  // An item's units by estimate and its lots on hand, replayed from the first estimate.
  function replay(item, soFar) {
    const placed = [];
    const lots = [];
    const use = (list, wanted) =>
      list.reduce((rest, each) => {
        const used = Math.min(rest, each.left);
        each.left -= used;
        return rest - used;
      }, wanted);
    for (const estimate of soFar) {
      const own = (list) => list.filter((each) => each.item === item.id);
      for (const lot of own(estimate.deliveries).sort((a, b) => a.ticket - b.ticket)) {
        lots.push({ ...lot, left: lot.quantity, estimate });
      }
      const net = sum(own(estimate.work), (entry) => entry.quantity);
      if (net < 0) use(RULES.corrections_take_newest ? placed.toReversed() : placed, -net);
      else use(lots, net);
      placed.push({ left: Math.max(net, 0), estimate });
    }
    return { placed, lots };
  }

  function measure(item, soFar, orders) {
    const { placed, lots } = replay(item, soFar);
    const own = orders.filter((order) => order.item === item.id);
    const { number, final } = soFar.at(-1);
    const priced = contract.orders
      .filter((order) => order.item === item.id && order.price !== null && order.estimate <= number)
      .sort((a, b) => b.number - a.number);
    const reaches = (order, placedOn) => {
      const ended = rescinder(order, number);
      if (ended && (ended.retroactive || placedOn >= ended.estimate)) return false;
      return order.retroactive || order.estimate <= placedOn;
    };
    const tests = soFar.flatMap(({ tests }) => tests).filter((test) => test.item === item.id);
    const authorized = item.quantity + sum(own, (order) => order.added_quantity);
    const plan = RULES.plan_follows_orders ? authorized : item.quantity;
    const major = item.quantity * item.price * 100 > original * RULES.major_percent;
    const accepted = [];
    let [work, units, lastFactor, rejected] = [0, 0, 100, false];
    for (const { left, estimate } of placed.filter((group) => group.left)) {
      const factor = tests.findLast((test) => test.placed_on === estimate.number)?.factor ?? 100;
      const doubled = supplementE && factor < 100 && lastFactor < 100;
      lastFactor = factor;
      rejected ||= factor < RULES.least_factor;
      if (factor < RULES.least_factor) continue;
      const order = priced.find((each) => reaches(each, estimate.number));
      const price = order?.price ?? item.price;
      units += left;
      const beyond = clamp(units - percent(plan, RULES.overrun_percent), left);
      const reduced = major && (!order || price > item.price) ? beyond : 0;
      const value = left * price - reduced * percent(price, RULES.discount_percent);
      work += value;
      accepted.push({ left, estimate, factor, order, price, reduced, value, doubled });
    }
    if (final && major && own.every((order) => order.price === null)) {
      const short = Math.max(0, percent(plan, RULES.underrun_percent) - units);
      work += short * percent(item.price, RULES.allowance_percent);
    }
    return { item, work, accepted, rejected, lots, room: authorized - units };
  }

  function adjust({ item, accepted, lots, room }, soFar, allowed) {
    const now = soFar.at(-1);
    const lastTimely = soFar.findLast((estimate) => estimate.days_charged <= allowed);
    const lateIndex = lastTimely ? indexOf(lastTimely.month) : base;
    let [quality, fuel, stored] = [0, 0, 0];
    for (const { left, estimate, factor, order, price, reduced, doubled } of accepted) {
      const late = estimate.days_charged > allowed;
      const earning = late ? 0 : left - reduced;
      quality += (factor > 100 ? earning : doubled ? 2 * left : left) * percent(price, factor - 100);
      const change = Math.min(indexOf(estimate.month), late ? lateIndex : Infinity) - base;
      if (Math.abs(change) > band && (!order || order.retroactive)) {
        const absorbed = RULES.fuel_pays_excess_only ? Math.sign(change) * band : 0;
        fuel += left * item.gallons * (change - absorbed);
      }
    }

    const limit = percent(item.price, supplementC ? RULES.new_stored_percent : RULES.stored_percent);
    const keeps = item.fabricated && !(supplementC && now.days_charged > allowed);
    for (const lot of now.final ? [] : lots) {
      if (lot.quantity * lot.invoice_price < RULES.least_lot_cents) continue;
      if (now.number - lot.estimate.number > RULES.shelf_estimates && !keeps) continue;
      stored += clamp(room, lot.left) * Math.min(limit, lot.invoice_price);
      room -= lot.left;
    }
    return { quality: now.final ? quality : Math.min(0, quality), fuel, stored };
  }

  function damagesTo(charged, allowed) {
    const late = Math.max(0, charged - allowed);
    const open = clamp(charged - (contract.opened_day ?? charged), late);
    return (late - open) * rate + open * percent(rate, RULES.reduced_damages_percent);
  }

  function withholding(measured, soFar) {
    const { number, final } = soFar.at(-1);
    const filed = soFar.flatMap((estimate) => estimate.payrolls);
    const overdue = ({ estimate }) =>
      !filed.includes(estimate.number) && (final || estimate.number < number);
    const units = measured.flatMap((each) => each.accepted).filter(overdue);
    const share = final ? RULES.final_withheld_percent : RULES.withheld_percent;
    return contract.federal || has("SP-9") ? percent(sum(units, (each) => each.value), share) : 0;
  }

  function incentiveFor(measured, granted) {
    const early = granted - (contract.opened_day ?? granted);
    const limited = clamp(early * rate, percent(original, RULES.incentive_cap_percent));
    return measured.some((each) => each.rejected) ? percent(limited, 40) : limited;
  }

  let [mobilization, traffic, retainage, paid, held] = [0, 0, 0, 0, false];
  return estimates.map(({ number, days_charged, behind, final }, i) => {
    const orders = contract.orders.filter((order) => order.estimate <= number && !rescinder(order, number));
    const soFar = estimates.slice(0, i + 1);
    const measured = contract.items.map((item) => measure(item, soFar, orders));
    const work = sum(measured, (each) => each.work);
    const earned = Math.floor((contract.days * (work - bidWork)) / bidWork);
    const offset = sum(orders, (order) => (order.added_quantity > 0 ? order.days : 0));
    const granted = contract.days + sum(orders, (order) => order.days);
    const allowed = granted + Math.max(0, earned - offset);
    const values = measured.map((each) => adjust(each, soFar, allowed));
    const total = (key) => sum(values, (each) => each[key]);
    const [quality, fuel, stored] = ["quality", "fuel", "stored"].map(total);
    const reached = (progress) => work * 100 >= progress * bidWork;

    const [, ofItem, ofAll] = RULES.mobilization_steps.findLast(([at]) => reached(at)) ?? [0, 0, 0];
    const step = Math.min(percent(contract.mobilization, ofItem), percent(original, ofAll));
    mobilization = final ? contract.mobilization : Math.max(mobilization, step);

    const busy = contract.items.some(({ id }) =>
      sum(estimates[i].work, (entry) => (entry.item === id ? entry.quantity : 0)) > 0);
    const elapsed = Math.round((contract.traffic * Math.min(days_charged, allowed)) / allowed);
    traffic = final ? contract.traffic : Math.min(elapsed, busy ? Infinity : traffic);
    const incentive = final ? incentiveFor(measured, granted) : 0;
    const withheld = withholding(measured, soFar);

    const retained = work - withheld + (RULES.mobilization_is_retained ? mobilization : 0);
    retainage = Math.min(
      percent(retained, RULES.retainage_percent),
      percent(original, RULES.retainage_cap_percent),
      reached(50) && !behind ? retainage : Infinity,
    );
    if (final || (supplementB && !(behind && estimates[i - 1]?.behind))) retainage = 0;

    const damages = damagesTo(days_charged, allowed);
    const due = work + quality + fuel + stored + mobilization + traffic + incentive -
      withheld - retainage - damages - paid;
    held = !held && due > 0 && due < RULES.least_payment_cents;
    const unbilled = due < 0 && !(has("SP-7") && -due > RULES.refund_cents);
    const payment = !final && (held || unbilled) ? 0 : due;
    paid += payment;
    return {
      number, work, quality, fuel, stored, mobilization, traffic, incentive, withheld, retainage,
      damages, payment,
    };
  });
}

// The rules, as the sources state them.
const spec = (phrase) => figure("specification", phrase);
const cents = (phrase) => hundredths("specification", phrase);
const dated = (letter) => isoDate("supplements", `Supplement ${letter}, dated @`);
const steps = sources.specification.matchAll(/(\d+)% +(\d+)% +(\d+)%/g);

answer(
  {
    major_percent: spec("is more than # percent of the original"),
    overrun_percent: spec("unit beyond # percent"),
    discount_percent: spec("its price less # percent"),
    underrun_percent: spec("fewer than # percent"),
    allowance_percent: spec("earns # percent"),
    least_factor: spec("factor is below #"),
    band_percent: spec("The band is # percent"),
    stored_percent: spec("invoice price and # percent"),
    least_lot_cents: cents("was less than $#"),
    shelf_estimates: spec("its delivery by more than #"),
    mobilization_steps: Array.from(steps, (row) => row.slice(1).map(Number)),
    retainage_percent: spec("Retainage is # percent"),
    retainage_cap_percent: spec("and is at most # percent"),
    large_contract_cents: cents("original amount is more than $#"),
    small_damages_cents: cents("days allowed costs $#"),
    large_damages_cents: cents("or $# if the original"),
    reduced_damages_percent: spec("opened costs # percent"),
    least_payment_cents: cents("$# is held"),
    withheld_percent: spec("Department withholds # percent"),
    final_withheld_percent: spec("it withholds # percent"),
    incentive_cap_percent: spec("is limited to # percent"),
    corrections_take_newest: says("specification", "most recently placed"),
    fuel_pays_excess_only: says("specification", "that is beyond the band"),
    mobilization_is_retained: says("specification", "the sum of work and mobilization"),
    plan_follows_orders: says("specification", "percent of the authorized quantity is paid"),
    band_from: dated("A"),
    new_band_percent: figure("supplements", "percent read # percent"),
    release_from: dated("B"),
    stored_from: dated("C"),
    doubling_from: dated("E"),
    new_stored_percent: figure("supplements", "109.09(b) is #"),
    provision_band_percent: figure("special-provisions", "adjustments is # percent"),
    refund_cents: hundredths("special-provisions", "more than $#"),
  },
  payEstimates,
);
