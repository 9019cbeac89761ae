"""Rulings on irregular low bids, from an awards committee's precedents."""

import random

from bidbench.authoring.draft import Draft

from ._inference import inference_case
from ._practice import Option, Practice, Record, Rule, options

TASK = """How will the awards committee rule on the irregular low bids that are left blank? It gives
no reasons, but it follows its precedents. A ruling is waived, cure or rejected."""

MANUAL = """{agency}: Irregular Bids

1. A low bid with an irregularity is returned to the bidder to be put right. That ruling is cure.

2. The committee may instead waive an irregularity that is immaterial, or reject the bid for one
that is material. In judging a sum of money it may look to the sum itself, to the amount of the bid,
or to the gap to the second bid.

3. A bid with several irregularities gets the gravest of their rulings, unless the committee finds
that the bid as a whole, or the bidder's history, calls for more.

4. The register gives in dollars any shortfall in the bid bond, the value of an item left unpriced,
the value of an addendum not acknowledged, an error in the extensions, and a shortfall against the
DBE goal. It also gives the minutes by which the bid was late, the days since prequalification
lapsed, and the bidder's prior_waivers. A zero means none."""

_RULINGS = ("waived", "cure", "rejected")
_SUMS = {
    "bond_short": "short bonds",
    "unpriced_item": "unpriced items",
    "missed_addendum": "missed addenda",
    "extension_error": "errors in extensions",
    "dbe_short": "DBE shortfalls",
}
_TIMES = {"minutes_late": "late bids", "days_lapsed": "lapsed prequalification"}
_FAULTS = _SUMS | _TIMES
# The rulings up to a limit, and beyond it.
_SIDES = ((0, 1), (1, 2), (0, 2))


def generate(rng: random.Random, level: int) -> Draft:
    title = "Rulings on irregular bids, from precedent"
    return inference_case(__file__, rng, level, PRACTICE, title=title, task=TASK, manual=MANUAL)


def _draw(rng: random.Random, busy: float) -> Record:
    columns = list(_FAULTS)
    faults = rng.sample(columns, 1 + (rng.random() < busy) + (rng.random() < busy / 3))
    sums, times = (5000, 10_000, 20_000, 40_000), (2, 5, 10, 15, 30)
    return {
        "funding": rng.choice(("federal", "state")),
        "form": rng.choice(("paper", "electronic")),
        "bid_amount": rng.choice((500_000, 1_000_000, 2_000_000)),
        "gap_to_second": rng.choice((3000, 7000, 14_000, 28_000, 55_000)),
        **{
            name: rng.choice(sums if name in _SUMS else times) * (name in faults)
            for name in columns
        },
        "prior_waivers": rng.randint(1, 3) if rng.random() < busy * 0.7 else 0,
    }


def _gravity(bid: Record, size: int, option: Option | None) -> int:
    if not option:
        return 1
    (basis, limit), sides = option
    if basis != "itself":
        limit *= bid["gap_to_second"] if basis == "gap" else bid["bid_amount"] / 100
    return int(sides[size > limit])


def _ruling(bid: Record, rule: Rule) -> str:
    faults = [(bid[column], name) for column, name in _FAULTS.items() if bid[column]]
    gravity = max(_gravity(bid, size, rule(name)) for size, name in faults)
    if gravity < 2 and len(faults) > 1 and (r := rule("several irregularities")):
        gravity += len(faults) >= r[0]
    if gravity < 2 and bid["prior_waivers"] and (r := rule("prior waivers")):
        gravity += bid["prior_waivers"] >= r[0]
    return _RULINGS[gravity]


_LIMITS = [
    *options(("itself",), (5000, 10_000, 20_000)),
    *options(("bid",), (0.25, 0.5, 1, 2, 4)),
    *options(("gap",), (0.5, 1, 2)),
]

PRACTICE = Practice(
    conventions={
        **{name: options(_LIMITS, _SIDES) for name in _SUMS.values()},
        **{name: options(options(("itself",), (2, 5, 10, 15)), _SIDES) for name in _TIMES.values()},
        "several irregularities": options((2, 3)),
        "prior waivers": options((1, 2, 3)),
    },
    scopes={"funding": ("federal", "state"), "form": ("paper", "electronic")},
    draw=_draw,
    model=_ruling,
    key="bid",
    result="ruling",
    slip=None,
    most_together=0,
)
