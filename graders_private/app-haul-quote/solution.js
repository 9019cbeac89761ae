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

function quoteHaul({ material, tons, miles, tax_exempt }) {
  const loads = Math.ceil(tons / RULES.truck_tons);
  const smallest = RULES.minimum_is_per_load ? tons - (loads - 1) * RULES.truck_tons : tons;
  const hauled = tons && tons + Math.max(0, RULES.minimum_tons - smallest);
  const inside = (limit) => (RULES.limit_is_in_nearer_zone ? miles <= limit : miles < limit);
  let rate = RULES.far_cents;
  if (inside(RULES.far_miles)) rate = RULES.middle_cents;
  if (inside(RULES.near_miles)) rate = RULES.near_cents;
  const material_cents = tons * RULES.prices_cents[material];
  const haul_cents = hauled * rate;
  const taxable = material_cents + (RULES.haul_is_taxed ? haul_cents : 0);
  const tax_cents = tax_exempt ? 0 : Math.round((taxable * RULES.tax_basis_points) / 10000);
  const total_cents = material_cents + haul_cents + tax_cents;
  return { loads, material_cents, haul_cents, tax_cents, total_cents };
}

// The rules, as the sources state them.
const [header, ...rows] = sources["price-list"].trim().split("\n").map((row) => row.split(","));
const current = header.indexOf("this_season");

answer(
  {
    prices_cents: Object.fromEntries(rows.map((row) => [row[0], Math.round(row[current] * 100)])),
    truck_tons: figure("terms", "carries # tons"),
    minimum_tons: figure("terms", "is charged as # tons"),
    near_miles: figure("terms", "Zone A runs to # miles"),
    far_miles: figure("terms", "Zone B runs on to # miles"),
    near_cents: hundredths("terms", "$# a ton. Zone B"),
    middle_cents: hundredths("terms", "$# a ton. Zone C"),
    far_cents: hundredths("terms", "farther and costs $#"),
    tax_basis_points: hundredths("terms", "Sales tax is # percent"),
    limit_is_in_nearer_zone: says("terms", "in the nearer zone"),
    minimum_is_per_load: says("terms", "any load of less"),
    haul_is_taxed: says("terms", "material and haul together"),
  },
  quoteHaul,
);
