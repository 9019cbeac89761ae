"""Small lettings that each turn on a rule which random ones seldom reach."""

from ._award_model import Addendum, Bid, Item, Letting, Price, Rules

QUANTITY = 2000


def plain_price(price: int, quantity: int) -> Price:
    return Price(words=price, figures=price, extension=price * quantity)


def example() -> Letting:
    return _letting(_bid("Corvath", 100, -30), _bid("Elstrand", 104, -12))


def edge_cases(rules: Rules) -> dict[str, Letting]:
    low, high = example()["bids"]
    tied = _letting(_bid("Quillon", 100, -5), low, _bid("Lormont", 100, 0) | {"days": 88})
    loaded = low | {"mobilization": 30_000, "bond": 2270 * rules.bond_percent}
    return {
        "no bids": _letting(),
        "ties": tied | {"daily_cost": 0},
        "exactly on budget": example() | {"budget": 210_000},
        "a sole bid just over budget": _letting(low) | {"budget": 205_000},
        "a short bond with no bid above it": _letting(low, high | {"bond": 9000}),
        "a bond that covers only the cut bid": _letting(loaded),
        **_addenda_cases(low, high),
        **_preference_cases(rules, low),
    }


def _addenda_cases(low: Bid, high: Bid) -> dict[str, Letting]:
    first, second = _addendum(1, {"110": 1800}), _addendum(2, {"110": 1500})
    chain = [first, second | {"rescinds": 1}, _addendum(3, {}) | {"rescinds": 2}]
    bids = _letting(low | {"acknowledged": [1, 3]}, high | {"acknowledged": [2, 3]})
    return {
        "a rescission rescinded": bids | {"addenda": chain},
        "a missed addendum that is spent": bids | {"addenda": [second, first]},
        "missed wage rates": bids
        | {"federal": True, "addenda": [_addendum(1, {}) | {"wages": True}]},
    }


def _preference_cases(rules: Rules, low: Bid) -> dict[str, Letting]:
    def resident(price: int) -> Bid:
        return _bid("Tarnwick", price, -3) | {"resident": True}

    notice = [_addendum(1, {})]
    large = _letting(_bid("Corvath", 1000, -9), resident(1015))
    return {
        "the preference's ceiling": large | {"budget": 3_000_000},
        "the raised preference outlives the rescission": _letting(low, resident(104))
        | {"opening": str(rules.rescinded_from)},
        "only the resident needs a waiver": _letting(low | {"acknowledged": [1]}, resident(101))
        | {"addenda": notice},
        "both need a waiver": _letting(low, resident(101)) | {"addenda": notice},
        "a resident over its capacity": _letting(low, resident(101) | {"capacity": 205_000}),
    }


def _letting(*bids: Bid) -> Letting:
    return Letting(
        opening="2028-03-14",
        federal=False,
        budget=300_000,
        max_days=100,
        daily_cost=400,
        dbe_percent=0,
        items=[Item(id="110", group="base", quantity=QUANTITY)],
        addenda=[],
        bids=list(bids),
    )


def _addendum(number: int, quantities: dict[str, int]) -> Addendum:
    return Addendum(
        number=number, issued="2028-02-07", quantities=quantities, rescinds=None, wages=False
    )


def _bid(name: str, price: int, minute: int) -> Bid:
    return Bid(
        bidder=name,
        received=minute,
        withdrawn=False,
        acknowledged=[],
        resident=False,
        days=90,
        bond=40_000,
        dbe=0,
        good_faith=False,
        capacity=5_000_000,
        mobilization=10_000,
        prices={"110": plain_price(price, QUANTITY)},
    )
