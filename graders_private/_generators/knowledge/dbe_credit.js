const summary = sources["bid-summary"];
const opening = findDay(summary, "bids opened ");
const [affiliate] = find(summary, /Affiliate: (\S+)/);
const share = (role) => figure(sources.provision, `(\\d+) percent from a ${role}`) / 100;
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
    return amount - beyond + (beyond * figure(text, /fee is (\d+) percent/)) / 100;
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
const percent = figure(sources.provision, /goal is (\d+) percent/);
const goal = cents((sum(counted.map((row) => num(row[1]))) * percent) / 100);
const total = cents(sum(credits.map((row) => row.credit)));
({ credits, total_credit: total, goal_amount: goal, shortfall: Math.max(0, cents(goal - total)) });
