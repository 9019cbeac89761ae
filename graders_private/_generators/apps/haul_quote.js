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
