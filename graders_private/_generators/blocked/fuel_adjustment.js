const [year, month] = iso(findDay(sources["contract-summary"], "Bids opened: ")).split("-");
const base = `${MONTHS[(+month + 10) % 12]} ${month === "01" ? year - 1 : year}`;
const posted = csv(sources["fuel-index"]).map(([name]) => name);
const needed = [base, ...csv(sources.quantities).map(([name]) => name)];
const absent = needed.find((name) => !posted.includes(name));
if (!absent) throw new Error("Every index that is needed is posted.");
({ blocked: true, missing: `The diesel index for ${absent} is not in the index table.` });
