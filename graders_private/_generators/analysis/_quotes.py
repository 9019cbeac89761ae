"""Subcontract quotes, and what any set of a firm's scopes would really cost."""

import random
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from .._common import firms, half_up, people
from ._items import scatter

AWARD_DAY = date(2031, 4, 15)
QUOTE_COUNT = 20
BOND_FROM_DOLLARS = 200_000


@dataclass(frozen=True)
class Scope:
    name: str
    unit: str
    quantity: int
    price: Decimal
    material_percent: int
    # Another unit that firms quote in, and how many of it make one of ours.
    other_unit: tuple[str, Decimal] | None = None
    phases: frozenset[int] = frozenset()
    flagging: int = 0


# Neighbors are kindred trades, so a firm quotes a run of them.
SCOPES = (
    Scope("clearing", "ACRE", 16, Decimal(6800), 0),
    Scope("silt fence", "LF", 21000, Decimal("3.4"), 40, ("100-ft station", Decimal("0.01"))),
    Scope("seeding", "ACRE", 34, Decimal(2900), 45, ("1,000 SF", Decimal("43.56"))),
    Scope("planting", "EACH", 420, Decimal(260), 55),
    Scope("chain link", "LF", 5200, Decimal(24), 55),
    Scope("guardrail", "LF", 6100, Decimal(29), 60),
    Scope("signs", "SF", 2300, Decimal(41), 65),
    Scope("lighting", "EACH", 34, Decimal(4300), 60),
    Scope("rumble strips", "LF", 88000, Decimal("0.9"), 0, ("100-ft station", Decimal("0.01"))),
    Scope("striping", "LF", 96000, Decimal("1.15"), 35, ("100-ft station", Decimal("0.01"))),
    Scope("milling", "SY", 52000, Decimal("2.6"), 0),
    Scope("curb", "LF", 7400, Decimal(23), 40),
    Scope("sidewalk", "SY", 2500, Decimal(61), 45, ("SF", Decimal(9))),
    Scope("underdrain", "LF", 8200, Decimal(14), 45),
)


@dataclass(frozen=True)
class Quote:
    firm: str
    contact: str
    dated: date
    # Per unit of our scope sheet, exactly.
    prices: dict[str, Decimal]
    free_trips: int
    trip_price: int
    valid_days: int = 60
    quoted_in_other_unit: frozenset[str] = frozenset()
    bond_percent: Decimal = Decimal()
    taxed: bool = True
    flags: bool = True
    tied: frozenset[str] = frozenset()
    package: frozenset[str] = frozenset()
    volume_dollars: int = 0
    discount_percent: int = 0
    capacity_dollars: int = 0
    certified: frozenset[str] = frozenset()
    sublet_percent: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Subcontract:
    firm: str
    scopes: frozenset[str]
    cost: Decimal
    credit: Decimal


def price_subcontract(
    quote: Quote, scopes: list[Scope], tax_percent: Decimal
) -> Subcontract | None:
    """None if the firm would not or could not take exactly these scopes."""
    names = frozenset(scope.name for scope in scopes)
    gross = sum(scope.quantity * quote.prices[scope.name] for scope in scopes)
    if (
        quote.dated + timedelta(days=quote.valid_days) < AWARD_DAY
        or (names & quote.tied and not quote.tied <= names)
        or 0 < quote.capacity_dollars < gross
    ):
        return None
    earned = quote.package <= names and gross > quote.volume_dollars
    factor = 1 - Decimal(quote.discount_percent * earned) / 100
    trips = len({phase for scope in scopes for phase in scope.phases})
    value, credit = Decimal(max(0, trips - quote.free_trips) * quote.trip_price), Decimal()
    for scope in scopes:
        net = scope.quantity * quote.prices[scope.name] * factor
        value += net if quote.taxed else net * (1 + scope.material_percent * tax_percent / 10000)
        if scope.name in quote.certified:
            credit += net * (100 - quote.sublet_percent.get(scope.name, 0)) / 100
    bond = value * quote.bond_percent / 100 if value > BOND_FROM_DOLLARS else 0
    flagging = 0 if quote.flags else sum(scope.flagging for scope in scopes)
    return Subcontract(quote.firm, names, value + bond + flagging, credit)


def draw_scopes(rng: random.Random) -> dict[str, Scope]:
    return {
        scope.name: replace(
            scope,
            quantity=scope.quantity * rng.randint(80, 125) // 100,
            phases=frozenset(rng.sample((1, 2, 3, 4), rng.randint(1, 2))),
            flagging=rng.randrange(2000, 9000, 50),
        )
        for scope in SCOPES
    }


def draw_quotes(rng: random.Random, scopes: dict[str, Scope]) -> list[Quote]:
    """A quote's place in the list fixes its special terms."""
    ring = list(scopes.values()) * 2
    starts = rng.sample([*range(len(scopes)), *rng.sample(range(len(scopes)), 6)], QUOTE_COUNT)
    trades = ("Specialties", "Highway Services", "Site Works", "Contracting")
    senders = zip(firms(rng, QUOTE_COUNT, trades), people(rng, QUOTE_COUNT), strict=True)
    quotes = []
    for place, (sender, start) in enumerate(zip(senders, starts, strict=True)):
        n = place % 11
        run = ring[start : start + (5 if n in (2, 5) else 4 if n in (1, 3, 6, 7, 9) else 3)]
        level = Decimal("1.08") if n >= 7 else Decimal("0.93") if n in (0, 3, 4) else Decimal(1)
        quotes.append(_with_terms(rng, _draw_quote(rng, sender, run, level), n, scopes))
    return quotes


def _draw_quote(
    rng: random.Random, sender: tuple[str, str], run: list[Scope], level: Decimal
) -> Quote:
    other = {s.name: s.other_unit[1] for s in run[1:] if s.other_unit and rng.random() < 0.6}
    factors = {scope.name: other.get(scope.name, Decimal(1)) for scope in run}
    return Quote(
        *sender,
        dated=date(2031, 3, rng.randint(3, 10)),
        prices={
            s.name: half_up(scatter(rng, s.price * level, 7) / factors[s.name]) * factors[s.name]
            for s in run
        },
        free_trips=rng.randint(0, 2),
        trip_price=rng.randrange(1200, 4200, 50),
        valid_days=rng.choice((45, 60, 90)),
        quoted_in_other_unit=frozenset(other),
        bond_percent=Decimal(rng.choice(("0", "1.5", "2", "2.5"))),
        taxed=rng.random() < 0.6,
        flags=rng.random() < 0.6,
    )


def _with_terms(rng: random.Random, quote: Quote, place: int, scopes: dict[str, Scope]) -> Quote:
    names = list(quote.prices)
    pair, every = frozenset(rng.sample(names, 2)), frozenset(names)
    gross = int(sum(scopes[name].quantity * price for name, price in quote.prices.items()))
    most, percent = round(gross * rng.randint(58, 72) // 100, -3), rng.randint(3, 7)
    return (
        replace(quote, tied=every),
        replace(quote, package=pair, discount_percent=percent, taxed=False),
        replace(quote, volume_dollars=most, discount_percent=percent),
        replace(quote, valid_days=30),
        replace(quote, valid_days=30, tied=pair),
        replace(quote, capacity_dollars=most, flags=False),
        replace(quote, tied=pair),
        replace(quote, certified=pair, volume_dollars=most, discount_percent=percent),
        replace(quote, certified=every, sublet_percent={rng.choice(names): rng.randint(5, 9) * 5}),
        replace(quote, certified=every, capacity_dollars=most),
        replace(quote, certified=pair, package=pair, discount_percent=percent),
    )[place]
