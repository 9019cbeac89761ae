"""Frontier: every progress payment of a contract, under a specification in four layers."""

import random
from dataclasses import replace
from datetime import date, timedelta

from bidbench.authoring.draft import Draft

from .._common import draw_date, fixed_table
from ._app import App, coin, day_in
from ._pay_model import pay_estimates
from ._pay_records import Contract, Delivery, Entry, Estimate, Item, Order, Rules, Test

NEVER = date(2099, 1, 1)
DAYS_PER_ESTIMATE = 20
FACTORS = (70, 75, 80, 85, 90, 96, 98, 102, 103, 104, 105, 105)


def draw_rules(rng: random.Random) -> Rules:
    first = draw_date(rng, date(2029, 1, 1), date(2031, 12, 31))
    dates = [first + timedelta(days=220 * n + rng.randint(0, 60)) for n in range(3)]
    band, new_band, provision_band = rng.sample((3, 5, 8, 10, 12), 3)
    stored = rng.choice((75, 80, 85))
    return Rules(
        major_percent=rng.choice((10, 12, 15)),
        overrun_percent=rng.choice((115, 120, 125)),
        discount_percent=rng.randint(6, 15),
        underrun_percent=rng.choice((70, 75, 80)),
        allowance_percent=rng.randint(8, 14),
        least_factor=rng.choice((75, 80, 85)),
        band_percent=band,
        stored_percent=stored,
        least_lot_cents=rng.randrange(200_000, 600_000, 50_000),
        shelf_estimates=rng.randint(1, 2),
        mobilization_steps=(
            (rng.randint(4, 8), rng.choice((25, 30, 35)), rng.randint(2, 3)),
            (rng.randint(18, 28), rng.choice((50, 60, 65)), rng.randint(5, 6)),
            (rng.randint(40, 60), rng.choice((85, 90, 100)), rng.randint(8, 10)),
        ),
        retainage_percent=rng.choice((6, 8, 10)),
        retainage_cap_percent=rng.randint(3, 4),
        large_contract_cents=rng.randrange(25_000_000, 40_000_000, 2_500_000),
        small_damages_cents=rng.randrange(30_000, 55_000, 5000),
        large_damages_cents=rng.randrange(60_000, 95_000, 5000),
        reduced_damages_percent=rng.choice((20, 25, 40, 50)),
        least_payment_cents=rng.randrange(500_000, 1_100_000, 100_000),
        withheld_percent=rng.choice((15, 20, 30)),
        final_withheld_percent=rng.choice((40, 60)),
        incentive_cap_percent=rng.randint(4, 6),
        corrections_take_newest=coin(rng),
        fuel_pays_excess_only=coin(rng),
        mobilization_is_retained=coin(rng),
        plan_follows_orders=coin(rng),
        band_from=dates[0],
        new_band_percent=new_band,
        release_from=dates[1],
        stored_from=dates[2],
        new_stored_percent=stored - rng.choice((15, 20, 25)),
        doubling_from=dates[0] + timedelta(days=rng.randint(40, 120)),
        provision_band_percent=provision_band,
        refund_cents=rng.randrange(400_000, 900_000, 100_000),
    )


def draw_contract(rng: random.Random, rules: Rules) -> Contract:
    let = day_in(rng, (rules.band_from, rules.release_from, rules.stored_from, rules.doubling_from))
    count = rng.randint(4, 8)
    items = [
        _item(rng, id) for id in rng.sample(("202", "301", "402", "602", "706"), rng.randint(3, 4))
    ]
    paces = [rng.choice((0.8, 1.6, 2.8)) / count for _ in items]
    estimates = [_estimate(rng, let, n + 1, items, paces) for n in range(count)]
    estimates[-1]["final"] = coin(rng, 0.6)
    for n in range(count):
        filed_with = n + rng.choice((0, 0, 1, 1, 2, 3, count))
        if filed_with < count:
            estimates[filed_with]["payrolls"].append(n + 1)
    orders: list[Order] = []
    for number in sorted(rng.sample(range(1, 9), rng.randint(0, 6))):
        orders.append(_rescinding(rng, _order(rng, number, items, count), orders, count))
    days = rng.randint(12, DAYS_PER_ESTIMATE * count)
    months = [_month(let, n) for n in range(-2, count + 1) if n == -2 or coin(rng, 0.8)]
    return Contract(
        let=str(let),
        federal=coin(rng),
        provisions=[name for name in ("SP-2", "SP-4", "SP-7", "SP-9") if coin(rng, 0.35)],
        days=days,
        opened_day=max(1, days + rng.randint(-25, 40)) if coin(rng, 0.7) else None,
        mobilization=rng.randrange(1_000_000, 6_000_000, 50_000),
        traffic=rng.randrange(400_000, 2_000_000, 10_000),
        fuel_index={month: rng.randint(260, 400) for month in rng.sample(months, len(months))},
        items=items,
        orders=rng.sample(orders, len(orders)),
        estimates=rng.sample(estimates, count),
    )


def _month(let: date, later: int) -> str:
    year, month = divmod(12 * let.year + let.month - 1 + later, 12)
    return f"{year}-{month + 1:02}"


def _item(rng: random.Random, id: str) -> Item:
    return Item(
        id=id,
        quantity=rng.randrange(400, 2400, 20),
        price=100 * rng.randint(12, 120),
        gallons=rng.choice((0, 1, 2, 3)),
        fabricated=coin(rng, 0.35),
    )


def _estimate(
    rng: random.Random, let: date, number: int, items: list[Item], paces: list[float]
) -> Estimate:
    effort = rng.choices((1, 0.08, -0.5), (6, 3, 1))[0]
    work = [
        Entry(
            item=item["id"], quantity=round(item["quantity"] * pace * effort * rng.uniform(-0.5, 2))
        )
        for item, pace in zip(items, paces, strict=True)
        for _ in range(rng.choice((0, 1, 1, 2)))
    ]
    tickets = rng.sample(range(10 * number, 10 * number + 10), rng.choice((0, 0, 1, 3)))
    tests = [
        Test(item=item["id"], placed_on=placed_on, factor=rng.choice(FACTORS))
        for item in items[-2:]
        for placed_on in range(max(1, number - 2), number + 1)
        if coin(rng, 0.3)
    ]
    return Estimate(
        number=number,
        month=_month(let, number),
        days_charged=DAYS_PER_ESTIMATE * number - rng.randint(0, 8),
        behind=coin(rng, 0.4),
        final=False,
        work=work,
        deliveries=[_delivery(rng, ticket, rng.choice(items[:2])) for ticket in tickets],
        tests=tests,
        payrolls=[],
    )


def _delivery(rng: random.Random, ticket: int, item: Item) -> Delivery:
    return Delivery(
        ticket=ticket,
        item=item["id"],
        quantity=round(item["quantity"] * rng.choice((0.05, 0.3, 0.7))),
        invoice_price=round(item["price"] * rng.uniform(0.5, 1)),
    )


def _order(rng: random.Random, number: int, items: list[Item], estimates: int) -> Order:
    item = rng.choice(items[1:]) if coin(rng, 0.8) else None
    price = item["price"] + 100 * rng.choice((-6, -3, 0, 4, 9)) if item and coin(rng, 0.7) else None
    return Order(
        number=number,
        estimate=rng.randint(1, estimates),
        days=rng.choice((0, 10, 25) if item else (10, 30)),
        item=item["id"] if item else None,
        added_quantity=rng.choice((0, -60, 200, 400)) if item else 0,
        price=price,
        retroactive=price is not None and coin(rng, 0.4),
        rescinds=None,
    )


def _rescinding(rng: random.Random, order: Order, earlier: list[Order], estimates: int) -> Order:
    taken = {each["rescinds"] for each in earlier}
    targets = [e for e in earlier if e["number"] not in taken and e["estimate"] < estimates]
    if not targets or coin(rng, 0.55):
        return order
    target = rng.choice(targets)
    first = rng.randint(target["estimate"] + 1, estimates)
    return order | {"rescinds": target["number"], "estimate": first, "retroactive": coin(rng, 0.35)}


def _simple_estimate(number: int, quantity: int) -> Estimate:
    return Estimate(
        number=number, month=f"2027-{number + 3:02}", days_charged=DAYS_PER_ESTIMATE * number,
        behind=False, final=False, work=[Entry(item="301", quantity=quantity)], deliveries=[],
        tests=[], payrolls=[],
    )  # fmt: skip


def _placing(contract: Contract, *quantities: int) -> Contract:
    estimates = [_simple_estimate(n, quantity) for n, quantity in enumerate(quantities, 1)]
    return contract | {"estimates": estimates[::-1]}


def generate(rng: random.Random) -> Draft:
    rules = draw_rules(rng)
    contract = Contract(
        let="2027-03-09", federal=False, provisions=[], days=120, opened_day=None,
        mobilization=1_500_000, traffic=600_000, fuel_index={"2027-02": 300}, orders=[],
        estimates=[],
        items=[Item(id="301", quantity=4000, price=5000, gallons=0, fabricated=False)],
    )  # fmt: skip
    steps = ((f"{p}%", f"{item}%", f"{whole}%") for p, item, whole in rules.mobilization_steps)
    table = fixed_table(("Progress", "Of the lump sum", "Of the original amount"), steps)
    return App(
        module_file=__file__,
        id="app-pay-estimates",
        title="Progress payments on a contract",
        tier="frontier",
        function="payEstimates",
        request="Our cash flow tool needs a function that works out progress payments.",
        rules=rules,
        solve=pay_estimates,
        draw_input=draw_contract,
        example=_placing(contract, 500),
        facts={
            "steps": "    " + table.replace("\n", "\n    "),
            "misprinted_percent": rules.new_band_percent + 10,
        },
        edge_cases={
            "no estimates": contract,
            "a correction of more than was placed": _placing(contract, 1300, -2000, 1700),
            "small sums in a row": _placing(contract, 30, 20, 10, 0, 0),
            "past half on the first estimate": _placing(contract, 2700, 300),
        },
        ordinary_tests=20,
        misreadings={
            "misses the erratum": replace(rules, new_band_percent=rules.new_band_percent + 10),
            "retains on all federal work": replace(rules, release_from=NEVER),
            "misses the stored materials supplement": replace(rules, stored_from=NEVER),
            "pays for rejected work": replace(rules, least_factor=0),
            "never doubles a deduction": replace(rules, doubling_from=NEVER),
            "has no limit on the incentive": replace(rules, incentive_cap_percent=100),
            "pays for small lots": replace(rules, least_lot_cents=0),
            "has no underrun allowance": replace(rules, allowance_percent=0),
            "never bills a refund": replace(rules, refund_cents=10**12),
        },
        miscodings={
            "sorts its input in place": ("contract.estimates.toSorted", "contract.estimates.sort")
        },
        keep_inputs=True,
    ).draft(rng)
