const { provision, correspondence } = sources;
const bulletin = sources["index-bulletin"];
const monthOf = (date) => new Date(date * 864e5).getUTCMonth();
const grades = findAll(bulletin, /(PG \d+-\d+)/).flat().slice(0, 2);
const postings = table(bulletin, "Month");
const corrections = findAll(bulletin, `published ${DATE}: the (PG \\S+) index for (\\w+) \\d+ should read (\\d+)`);

function index(month, grade) {
  const [, posted, ...values] = postings.find(([name]) => name.startsWith(MONTHS[month]));
  const correction = corrections.find(([published, corrected, name]) =>
    corrected === grade && name === MONTHS[month] && day(published) - day(posted) <= 20);
  return +(correction?.[3] ?? values[grades.indexOf(grade)]);
}

const [addedTons, addedMix] = find(correspondence, /adds (\d+) tons to the plan quantity of (\w+)/);
const mixes = Object.fromEntries(
  table(sources["mix-designs"], "Mix").map(([name, grade, binder, rap, plan]) =>
    [name, { grade, binder, rap, room: (+plan + (name === addedMix ? +addedTons : 0)) * 1.05 }]));
const [newMix, newFrom, newGrade, newRap] =
  find(correspondence, `for (\\w+) mix placed on or after ${DATE}\\. The grade becomes (PG [\\d-]+).*? to ([\\d.]+) percent`);
const datesAfter = (words) => findAll(correspondence, words + DATE).map(([text]) => day(text));
const spared = datesAfter("referee's cores from the mix placed on ");
const removed = datesAfter("Cores from the mix placed on ").filter((date) => !spared.includes(date));
const [doubledTons, doubledOn] = find(correspondence, `for ([\\d.]+) tons were entered twice on ${DATE}`);
const [replacedOn, replacedLot] = find(correspondence, `paving of ${DATE} was the replacement for Lot (\\d+)`);
const amendedFrom = findDay(correspondence, "lots placed on or after ");
const due = findDay(provision, "Completion date ") + figure(correspondence, /date by (\d+)/);
const baseMonth = monthOf(findDay(provision, "Bids opened ")) - 1;
const lots = csv(sources["paving-log"]);

const sums = Array(7).fill(0);
for (const [, placed, name, logged, remarks] of lots) {
  const date = day(placed);
  if (remarks.includes("temporary pavement") || removed.includes(date)) continue;
  const mix = mixes[name];
  const tons = Math.min(mix.room, logged - (date === day(doubledOn) ? doubledTons : 0));
  mix.room -= tons;
  const { grade, rap } = name === newMix && date >= day(newFrom) ? { grade: newGrade, rap: newRap } : mix;
  const indexed = date === day(replacedOn) ? day(lots.find(([n]) => n === replacedLot)[1]) : date;
  const base = index(baseMonth, grade);
  const current = Math.min(index(monthOf(indexed), grade), date > due ? index(monthOf(due), grade) : Infinity);
  const change = Math.abs(current - base);
  const payable = date >= amendedFrom && name !== "base"
    ? (change > 0.08 * base ? change : 0)
    : Math.max(0, change - 0.05 * base);
  const estimate = monthOf(date) + (placed.split("/")[1] > 20 ? 1 : 0) - MONTHS.indexOf("May");
  sums[estimate] += (Math.sign(current - base) * payable * tons * (mix.binder - rap)) / 100;
}

const earned = sums.map(cents);
const minimum = figure(provision, `less than ${MONEY}`);
let carried = 0;
const paid = earned.map((amount, position) => {
  const balance = cents(carried + amount);
  carried = Math.abs(balance) < minimum && position < earned.length - 1 ? balance : 0;
  return balance - carried;
});
({ earned, paid, total: cents(sum(earned)) });
