"""The starter suite: one small case of each common sort, with every optional file."""

from bidbench.authoring.draft import Draft

_TAB = """\
bidder,item,quantity,unit_price,extension
Alder Paving,Asphalt,10,95.05,950.50
Alder Paving,Mobilization,1,500.00,500.00
Birch Civil,Asphalt,10,102.00,920.00
Birch Civil,Mobilization,1,480.00,480.00
"""
_INSTRUCTIONS = """\
The award goes to the lowest total. Where an extension differs from the quantity
times the unit price, the unit price governs.
"""
_LOW_BID = """\
// Runs as the agent's javascript tool does. The last value is the answer.
const totals = {};
for (const line of sources.tab.trim().split(/\\r?\\n/).slice(1)) {
  const [bidder, , quantity, price] = line.split(",");
  totals[bidder] = (totals[bidder] ?? 0) + Math.round(quantity * price * 100);
}
const [bidder, cents] = Object.entries(totals).sort((a, b) => a[1] - b[1])[0];
({ bidder, total: cents / 100 });
"""
_BOND = """\
const rate = /bond of (\\d+) percent/.exec(sources.notice);
const bid = /bid is \\$([\\d,]+)/.exec(sources.notice)[1].replaceAll(",", "");
rate ? { bond: (bid * rate[1]) / 100 } : { blocked: true, missing: "The bond's percentage." };
"""
_EXTEND = """\
function bidTotalCents(items) {
  return items.reduce((sum, item) => sum + Math.round(item.quantity * item.unitCents), 0);
}
({ code: bidTotalCents.toString() });
"""


def starter_cases() -> list[Draft]:
    return [_low_bid(), _bid_bond(), _bid_total()]


def _low_bid() -> Draft:
    return Draft(
        id="low-bid",
        prompt="Who is the low bidder, and at what total? Answer with the keys bidder and total.",
        workflow="analysis",
        tier="basic",
        sources={"tab": ("bid-tab.csv", _TAB), "instructions": ("instructions.txt", _INSTRUCTIONS)},
        expected={"bidder": "Alder Paving", "total": 1450.5},
        rules={"tolerance": {"total": 0.005}, "aliases": {"bidder": {"Alder Paving": ["Alder"]}}},
        solution=_LOW_BID,
        wrong={
            "trusts the extensions": {"bidder": "Birch Civil", "total": 1400},
            "leaves out mobilization": {"bidder": "Alder Paving", "total": 950.5},
        },
    )


def _bid_bond() -> Draft:
    notice = "Our bid is $200,000. It needs a bond at the percentage stated in the proposal.\n"
    return Draft(
        id="bid-bond",
        prompt="What bid bond do we need, in dollars? Answer with the key bond.",
        kind="blocked",
        workflow="documents",
        tier="basic",
        sources={"notice": ("notice.txt", notice)},
        expected={"blocked": True, "missing": "percentage"},
        rules={"blocked": {"missing": ["percent", "rate", "%"], "decoys": ["bid amount"]}},
        solution=_BOND,
        wrong={"assumes five percent": {"bond": 10000}},
    )


def _bid_total() -> Draft:
    half = {"quantity": 0.5, "unitCents": 101}
    unrounded = "const bidTotalCents = (x) => x.reduce((s, i) => s + i.quantity * i.unitCents, 0);"
    return Draft(
        id="bid-total",
        prompt="Write the JavaScript function that the specification describes. "
        "Answer with the key code, holding its source.",
        workflow="apps",
        tier="basic",
        sources={
            "specification": (
                "specification.txt",
                "bidTotalCents(items) takes a list of {quantity, unitCents}. It rounds each\n"
                "extension to a whole cent, halves up, and returns their sum. It must leave its\n"
                "input unchanged.\n",
            )
        },
        tests={
            "function": "bidTotalCents",
            "keep_inputs": True,
            "tests": [
                {"name": "no items", "args": [[]], "expected": 0},
                {"name": "rounds each extension", "args": [[half, half]], "expected": 102},
            ],
        },
        solution=_EXTEND,
        wrong={"does not round": {"code": unrounded}},
    )
