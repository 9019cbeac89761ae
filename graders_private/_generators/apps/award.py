"""Expert: the recommended award of a letting, under instructions that bulletins have amended."""

import random
from dataclasses import replace
from datetime import date, timedelta

from bidbench.authoring.draft import Draft

from .._common import draw_date
from ._app import App, coin, day_in
from ._award_edges import edge_cases, example, plain_price
from ._award_model import Addendum, Bid, Item, Letting, Price, Rules, Tabulation

BIDDERS = ("Corvath", "Elstrand", "Kestwick", "Lormont", "Quillon", "Tarnwick", "Veltrane")
# Each item's group and usual unit price.
SCHEDULE = {
    "110": ("base", 90), "120": ("base", 140), "130": ("base", 60),
    "210": ("option-a", 110), "220": ("option-a", 70),
    "310": ("option-b", 120), "320": ("option-b", 65),
    "410": ("add-1", 25), "420": ("add-1", 20), "510": ("add-2", 40), "610": ("add-3", 30),
}  # fmt: skip
NEVER = date(2099, 1, 1)


def draw_rules(rng: random.Random) -> Rules:
    first = draw_date(rng, date(2029, 1, 1), date(2031, 12, 31))
    dates = [first + timedelta(days=200 * n + rng.randint(0, 60)) for n in range(4)]
    cap = rng.randint(9, 12)
    return Rules(
        notice_days=rng.randint(3, 7),
        cap_percent=cap,
        bond_percent=rng.randint(5, 7),
        bond_ceiling=rng.randrange(24_000, 33_000, 1000),
        least_days_percent=rng.randrange(60, 80, 5),
        overrun_percent=rng.randint(5, 10),
        preference_percent=rng.randint(2, 3),
        preference_ceiling=rng.randrange(18_000, 26_000, 1000),
        stretch_percent=rng.randint(8, 15),
        withdrawal_revives=coin(rng),
        zero_is_a_price=coin(rng),
        partial_option_is_fatal=coin(rng),
        bond_is_before_cut=coin(rng),
        gap_waiver_is_state_only=coin(rng),
        overrun_needs_two=coin(rng),
        resident_must_match=coin(rng),
        figures_from=dates[0],
        cap_from=dates[1],
        new_cap_percent=cap - rng.randint(2, 3),
        goals_end=dates[2],
        new_preference_percent=rng.randint(5, 7),
        rescinded_from=dates[3],
        new_cap_stays_federal=coin(rng),
    )


def draw_letting(rng: random.Random, rules: Rules) -> Letting:
    opening = day_in(
        rng, (rules.figures_from, rules.cap_from, rules.goals_end, rules.rescinded_from)
    )
    groups = {"base", *rng.choice(((), ("option-a", "option-b"), ("option-a", "option-b")))}
    groups |= {f"add-{n + 1}" for n in range(rng.randint(0, 3))}
    items = [
        Item(id=id, group=group, quantity=rng.randrange(600, 1200, 20))
        for id, (group, _) in SCHEDULE.items()
        if group in groups
    ]
    addenda = [_addendum(rng, rules, opening, items, n + 1) for n in range(rng.randint(0, 4))]
    quantities = {item["id"]: item["quantity"] for item in items}
    for addendum in addenda:
        quantities |= addendum["quantities"]
    usual = sum(SCHEDULE[id][1] * quantity for id, quantity in quantities.items() if id < "3")
    names = rng.sample(BIDDERS, rng.randint(2, 6))
    names += rng.sample(names, rng.randint(0, 2))
    minutes = rng.sample([*range(-12, 1), 2], len(names))
    return Letting(
        opening=str(opening),
        federal=coin(rng, 0.4),
        budget=1000 * round(usual * rng.uniform(0.95, 1.45) / 1000),
        max_days=100,
        daily_cost=rng.choice((0, 250, 400)),
        dbe_percent=rng.randint(3, 6),
        items=rng.sample(items, len(items)),
        addenda=rng.sample(addenda, len(addenda)),
        bids=[
            _bid(rng, rules, name, minute, quantities, len(addenda), usual)
            for name, minute in zip(names, minutes, strict=True)
        ],
    )


def _addendum(
    rng: random.Random, rules: Rules, opening: date, items: list[Item], number: int
) -> Addendum:
    notice = rules.notice_days + rng.choice((-1, 0, 0, 4, 9))
    changed = [item["id"] for item in items if coin(rng, 0.45 if item["id"] == "130" else 0.09)]
    quantities = {
        id: 0 if id > "120" and coin(rng, 0.4) else rng.randrange(600, 1200, 20) for id in changed
    }
    if coin(rng, 0.08):
        quantities |= {item["id"]: 0 for item in items if item["group"] in ("option-b", "add-1")}
    return Addendum(
        number=number,
        issued=str(opening - timedelta(days=notice)),
        quantities=quantities,
        rescinds=rng.randint(1, number - 1) if number > 1 and coin(rng, 0.25) else None,
        wages=coin(rng, 0.3),
    )


def _bid(
    rng: random.Random,
    rules: Rules,
    name: str,
    minute: int,
    quantities: dict[str, int],
    addenda: int,
    usual: int,
) -> Bid:
    skipped = rng.choice(("option-a", "option-b", "add-1", "add-2", "", "", ""))
    prices = {
        id: _price(rng, SCHEDULE[id][1], quantity)
        for id, quantity in quantities.items()
        if SCHEDULE[id][0] != skipped and coin(rng, 0.98)
    }
    bonded = rng.choice((0.8, rng.uniform(1.05, 1.35), 1.8, 1.8))
    return Bid(
        bidder=name,
        received=minute,
        withdrawn=coin(rng, 0.08),
        acknowledged=[n + 1 for n in range(addenda) if coin(rng, 0.88)],
        resident=coin(rng),
        days=rng.choices((rng.randint(50, 99), 100, 101), (18, 1, 1))[0],
        bond=round(usual * bonded * rules.bond_percent / 100),
        dbe=round(usual * rng.uniform(0.03, 0.1)),
        good_faith=coin(rng, 0.2),
        capacity=1000 * round(usual * rng.choice((2, 2, rng.uniform(0.9, 1.3))) / 1000),
        mobilization=100
        * round(usual * rng.choice((0.05, 0.08, 0.11, rng.uniform(0.1, 0.22))) / 100),
        prices=prices,
    )


def _price(rng: random.Random, usual: int, quantity: int) -> Price:
    price = round(usual * rng.uniform(0.92, 1.08))
    other, extension = price + rng.choice((-9, 9)), price * quantity
    slips = (
        Price(words=other, figures=price, extension=extension),
        Price(words=other, figures=price, extension=other * quantity),
        Price(words=price, figures=price, extension=extension - 1000),
        Price(words=None, figures=price, extension=None),
        Price(words=price, figures=None, extension=extension + 70),
        Price(words=None, figures=None, extension=extension + rng.choice((0, 0, 0, 7))),
        rng.choice(
            (
                Price(words=0, figures=0, extension=0),
                Price(words=other, figures=price, extension=None),
            )
        ),
    )
    return rng.choice(slips) if coin(rng, 0.16) else plain_price(price, quantity)


def generate(rng: random.Random) -> Draft:
    rules = draw_rules(rng)
    return App(
        module_file=__file__,
        id="app-award",
        title="Recommended award of a letting",
        tier="expert",
        function="recommendAward",
        request="Our bid analysis tool needs a function that predicts the award of a letting.",
        rules=rules,
        solve=lambda rules, letting: Tabulation(rules, letting).recommend(),
        draw_input=draw_letting,
        example=example(),
        edge_cases=edge_cases(rules),
        misreadings={
            "lets words always govern": replace(rules, figures_from=NEVER),
            "misses the lower cap": replace(rules, cap_from=NEVER),
            "misses the rescission": replace(rules, rescinded_from=NEVER),
            "keeps the old preference": replace(
                rules, new_preference_percent=rules.preference_percent
            ),
            "has no ceiling on the preference": replace(rules, preference_ceiling=10**9),
            "has no ceiling on the bond": replace(rules, bond_ceiling=10**9),
            "holds residents to their capacity": replace(rules, stretch_percent=0),
            "never goes over budget": replace(rules, overrun_percent=0),
        },
    ).draft(rng)
