// Reading prose, tables and dates. A day is a count of days since 1970.
const MONTHS = ("January February March April May June July August September October " +
  "November December").split(" ");
const DATE = "([A-Z][a-z]+ \\d+, \\d{4})";
const MONEY = "(\\$[\\d,]*\\d(?:\\.\\d\\d)?)";
const CLOCK = "(\\d+:\\d\\d [ap]\\.m\\.)";

const flat = (text) => text.replace(/\s+/g, " ").trim();
const paragraphs = (text) => text.split(/\n\n+/).map(flat);
const num = (text) => Number(text.replace(/[$,%]/g, ""));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const cents = (value) => (Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100;
const iso = (days) => new Date(days * 864e5).toISOString().slice(0, 10);
const weekday = (days) => (days + 3) % 7; // Monday is 0.

// The groups of the first match, or of every match, whatever the line breaks.
const find = (text, pattern) => flat(text).match(new RegExp(pattern))?.slice(1);
const findAll = (text, pattern) =>
  [...flat(text).matchAll(new RegExp(pattern, "g"))].map((match) => match.slice(1));
const findNumber = (text, pattern) => num(find(text, pattern)[0]);
const findDay = (text, before) => day(find(text, before + DATE)[0]);

function day(text) {
  const [month, date, year] = text.split(/[ ,/]+/);
  return Date.UTC(+year, (+month || MONTHS.indexOf(month) + 1) - 1, +date) / 864e5;
}

function minutes(text) {
  const [hour, minute, half] = find(text, /(\d+):(\d\d) ([ap])/);
  return ((hour % 12) + (half === "p" ? 12 : 0)) * 60 + +minute;
}

// Rows below the header, as lists of cells.
const csv = (text) =>
  text.trim().split("\n").slice(1).map((line) =>
    line.includes('"')
      ? [...(line + ",").matchAll(/(?:"([^"]*)"|([^,]*)),/g)].map((cell) => cell[1] ?? cell[2])
      : line.split(","));
const table = (text, firstHeading) =>
  text.split(/\n\n+/).find((block) => block.startsWith(firstHeading + "  "))
    .trim().split("\n").slice(2).map((line) => line.trim().split(/ {2,}/));

const summary = sources["bid-summary"];
const opening = findDay(summary, "bids opened ");
const [affiliate] = find(summary, /Affiliate: (\S+)/);
const share = (role) => findNumber(sources.provision, `(\\d+) percent from a ${role}`) / 100;
const isDbe = (name, code) =>
  csv(sources.directory).some(([firm, listedCode, certified, removed]) =>
    firm === name && listedCode === code && day(certified) <= opening &&
    (!removed || day(removed) > opening));

function credit(text) {
  const [amount, second, third] = findAll(text, MONEY).map(([value]) => num(value));
  if (/own plant/.test(text)) return amount;
  if (/warehouse stock/.test(text)) return amount * share("regular dealer");
  if (/at its own risk/.test(text)) return amount * share("distributor");
  if (/separate fee|joint venture/.test(text)) return second;
  if (/Hauling/.test(text)) {
    const beyond = Math.max(0, amount - 2 * (second + third));
    return amount - beyond + (beyond * findNumber(text, /fee is (\d+) percent/)) / 100;
  }
  const sublet = find(text, /\(code (\d+)\) to (.+?), and/);
  if (!sublet) return amount;
  if (second > 0.7 * amount) return 0;
  return amount - (isDbe(sublet[1], sublet[0]) ? 0 : second) -
    (text.includes(`from ${affiliate}`) ? third : 0);
}

const credits = paragraphs(sources.commitments).slice(1).map((text) => {
  const [firm, code] = find(text, /^\d+\. (.+?) \(work code (\d+)\)/);
  return { firm, credit: isDbe(firm, code) ? cents(credit(text)) : 0 };
});
const counted = table(summary, "Part").filter(([part]) => !/allowance|Total/.test(part));
const percent = findNumber(sources.provision, /goal is (\d+) percent/);
const goal = cents((sum(counted.map((row) => num(row[1]))) * percent) / 100);
const total = cents(sum(credits.map((row) => row.credit)));
({ credits, total_credit: total, goal_amount: goal, shortfall: Math.max(0, cents(goal - total)) });
