const rate = /bond of (\d+) percent/.exec(sources.notice);
const bid = /bid is \$([\d,]+)/.exec(sources.notice)[1].replaceAll(",", "");
rate ? { bond: (bid * rate[1]) / 100 } : { blocked: true, missing: "The bond's percentage." };
