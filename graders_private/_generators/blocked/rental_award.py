"""A lane rental award, where one addendum sets two daytime rates that pick different winners."""

import random
from dataclasses import dataclass, replace

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, firms, fixed_table, money, redraw, route
from .._packet import from_template


@dataclass(frozen=True)
class Bid:
    firm: str
    price: int
    day_hours: int
    night_hours: int


@dataclass(frozen=True)
class Letting:
    bids: list[Bid]
    day_rates: list[int]
    night_rate: int

    def winner(self, day_rate: int) -> Bid:
        def evaluated(bid: Bid) -> int:
            return bid.price + bid.day_hours * day_rate + bid.night_hours * self.night_rate

        return min(self.bids, key=evaluated)


def generate(rng: random.Random) -> Draft:
    letting = redraw(rng, _draw, lambda x: x.winner(x.day_rates[0]) != x.winner(x.day_rates[1]))
    rows = [(b.firm, money(b.price), b.day_hours, b.night_hours) for b in letting.bids]
    draft = from_template(
        __file__,
        id="tab-lane-rental",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        letting=letting,
        first_day_rate=rng.randrange(400, 600, 25),
        first_night_rate=letting.night_rate - 40,
        bids=fixed_table(
            ("Bidder", "Price", "Daytime lane-hours", "Night lane-hours"), rows, "<>>>"
        ),
    )
    figures = [str(rate) for rate in letting.day_rates]
    rate = ["rate", "rental", "charge", "hour", "item 5", "2 and 5", *figures]
    which = ["daytime", "day", "6 a.m", "addendum 2", "addendum no. 2", "addendum #2", *figures]
    return replace(
        draft,
        title="Lane rental award",
        workflow="analysis",
        tier="standard",
        kind="blocked",
        expected={"blocked": True},
        rules={
            "blocked": {
                "mentions": [rate, which],
                "decoys": [
                    "bid bond",
                    "prequalification",
                    "engineer's estimate",
                    "completion date",
                ],
            }
        },
    )


def _draw(rng: random.Random) -> Letting:
    level = rng.randint(2_400_000, 4_800_000)
    bids = [
        Bid(firm, level + rng.randint(0, 240_000), rng.randint(40, 380), rng.randint(300, 900))
        for firm in firms(rng, 5)
    ]
    rates = [rng.randrange(650, 900, 25), rng.randrange(1150, 1500, 25)]
    return Letting(bids, rng.sample(rates, 2), rng.randrange(120, 220, 10))
