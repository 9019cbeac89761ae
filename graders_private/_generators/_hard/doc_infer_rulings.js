const MATTERS = Object.entries({
  bond_short: "short bonds",
  unpriced_item: "unpriced items",
  missed_addendum: "missed addenda",
  extension_error: "errors in extensions",
  dbe_short: "DBE shortfalls",
  minutes_late: "late bids",
  days_lapsed: "lapsed prequalification",
});

function model(bid, rule) {
  const faults = (bid.faults ??= MATTERS.filter(([column]) => bid[column]));
  let r, gravity = 0;
  for (const fault of faults) {
    let own = 1;
    if ((r = rule(fault[1]))) {
      const basis = r[0][0], size = bid[fault[0]];
      const measure = basis === "bid" ? (100 * size) / bid.bid_amount : basis === "gap" ? size / bid.gap_to_second : size;
      own = r[1][measure > r[0][1] ? 1 : 0];
    }
    if (own > gravity) gravity = own;
  }
  if (gravity < 2 && faults.length > 1 && (r = rule("several irregularities")) && faults.length >= r[0]) gravity++;
  if (gravity < 2 && bid.prior_waivers && (r = rule("prior waivers")) && bid.prior_waivers >= r[0]) gravity++;
  return ["waived", "cure", "rejected"][gravity];
}
