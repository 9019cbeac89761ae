"""Pay items, and how bidders scatter around their usual prices."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from .._bidding import bid_levels, spread
from .._common import draw_decimal, half_up


@dataclass(frozen=True)
class Item:
    code: str
    description: str
    unit: str
    quantity: int
    price: Decimal


CATALOG = (
    Item("202.10", "Pavement removal", "SY", 9000, Decimal("7.50")),
    Item("203.10", "Common excavation", "CY", 21000, Decimal("13.00")),
    Item("203.20", "Rock excavation", "CY", 2600, Decimal("58.00")),
    Item("203.30", "Subgrade undercut", "CY", 1800, Decimal("24.00")),
    Item("304.10", "Aggregate base", "TON", 12000, Decimal("27.00")),
    Item("401.10", "Asphalt surface course", "TON", 4200, Decimal("96.00")),
    Item("401.20", "Asphalt intermediate course", "TON", 5600, Decimal("84.00")),
    Item("407.10", "Tack coat", "GAL", 3800, Decimal("3.60")),
    Item("603.18", "Concrete pipe 18 in.", "LF", 1500, Decimal("78.00")),
    Item("604.10", "Curb inlet", "EA", 16, Decimal("4300.00")),
    Item("605.06", "Underdrain 6 in.", "LF", 5200, Decimal("14.00")),
    Item("606.10", "W-beam guardrail", "LF", 2400, Decimal("29.00")),
    Item("608.10", "Concrete sidewalk", "SY", 1300, Decimal("63.00")),
    Item("609.10", "Curb and gutter", "LF", 4100, Decimal("26.00")),
    Item("620.10", "Riprap", "TON", 700, Decimal("66.00")),
    Item("627.10", "Silt fence", "LF", 6400, Decimal("3.10")),
)
# Most lines of a real tabulation, and little of its money.
SMALL_ITEMS = (
    Item("201.10", "Clearing", "ACRE", 3, Decimal("5200.00")),
    Item("201.20", "Tree removal", "EA", 14, Decimal("640.00")),
    Item("202.20", "Curb removal", "LF", 900, Decimal("7.50")),
    Item("202.30", "Sidewalk removal", "SY", 420, Decimal("11.00")),
    Item("202.40", "Pipe removal", "LF", 360, Decimal("19.00")),
    Item("202.50", "Guardrail removal", "LF", 1100, Decimal("2.80")),
    Item("202.60", "Drainage structure removal", "EA", 6, Decimal("560.00")),
    Item("202.70", "Sawcutting", "LF", 1800, Decimal("2.40")),
    Item("203.40", "Ditch cleanout", "LF", 2200, Decimal("4.20")),
    Item("203.50", "Granular backfill", "CY", 380, Decimal("34.00")),
    Item("204.10", "Geotextile separator", "SY", 3600, Decimal("1.70")),
    Item("304.20", "Shoulder gravel", "TON", 520, Decimal("33.00")),
    Item("304.30", "Temporary gravel surface", "TON", 180, Decimal("31.00")),
    Item("602.10", "Flowable fill", "CY", 22, Decimal("170.00")),
    Item("603.12", "Culvert pipe 12 in.", "LF", 160, Decimal("54.00")),
    Item("603.40", "Flared end section", "EA", 8, Decimal("820.00")),
    Item("603.50", "Video inspection of pipe", "LF", 1300, Decimal("2.60")),
    Item("604.20", "Manhole 48 in.", "EA", 4, Decimal("4100.00")),
    Item("604.30", "Frame and grate", "EA", 12, Decimal("760.00")),
    Item("604.40", "Structure adjustment", "EA", 9, Decimal("690.00")),
    Item("605.20", "Underdrain outlet", "EA", 11, Decimal("240.00")),
    Item("606.20", "Guardrail end terminal", "EA", 4, Decimal("3300.00")),
    Item("606.30", "Guardrail reflector", "EA", 48, Decimal("9.00")),
    Item("607.10", "Chain link fence", "LF", 320, Decimal("28.00")),
    Item("607.20", "Protective fence", "LF", 700, Decimal("4.10")),
    Item("608.20", "Curb ramp", "SY", 90, Decimal("105.00")),
    Item("608.30", "Detectable warning surface", "SF", 160, Decimal("42.00")),
    Item("608.40", "Driveway pavement 6 in.", "SY", 210, Decimal("68.00")),
    Item("610.10", "Mailbox reset", "EA", 13, Decimal("160.00")),
    Item("611.10", "Monument box", "EA", 3, Decimal("720.00")),
    Item("612.10", "Valve box adjustment", "EA", 7, Decimal("430.00")),
    Item("625.10", "Topsoil", "CY", 340, Decimal("38.00")),
    Item("625.20", "Seeding", "SY", 8200, Decimal("0.85")),
    Item("625.30", "Mulch blanket", "SY", 2600, Decimal("1.60")),
    Item("627.20", "Inlet protection", "EA", 18, Decimal("125.00")),
    Item("627.30", "Check dam", "EA", 10, Decimal("310.00")),
    Item("627.40", "Construction entrance", "EA", 2, Decimal("1900.00")),
    Item("630.10", "Sign panel", "SF", 190, Decimal("24.00")),
    Item("630.20", "Sign post", "LF", 420, Decimal("10.50")),
    Item("630.30", "Delineator", "EA", 36, Decimal("44.00")),
    Item("640.10", "White line 6 in.", "LF", 14000, Decimal("0.32")),
    Item("640.20", "Yellow line 4 in.", "LF", 11000, Decimal("0.24")),
    Item("640.30", "Stop bar 24 in.", "LF", 120, Decimal("13.00")),
    Item("640.40", "Turn arrow", "EA", 8, Decimal("195.00")),
    Item("640.50", "Rumble strip", "LF", 7400, Decimal("0.35")),
    Item("650.10", "Construction sign", "SF", 640, Decimal("6.50")),
    Item("650.20", "Type III barricade", "EA", 14, Decimal("115.00")),
    Item("650.30", "Plastic drum", "EA", 130, Decimal("26.00")),
    Item("650.40", "Arrow board", "EA", 2, Decimal("780.00")),
    Item("650.50", "Message board", "EA", 2, Decimal("3600.00")),
    Item("650.60", "Flagger", "HR", 260, Decimal("52.00")),
    Item("650.70", "Temporary marking tape", "LF", 2400, Decimal("1.90")),
    Item("660.10", "Field office", "MO", 6, Decimal("1650.00")),
    Item("660.20", "Construction staking", "HR", 60, Decimal("175.00")),
)
MOBILIZATION = Item("109.10", "Mobilization", "LS", 1, Decimal("90000.00"))


def scatter(rng: random.Random, price: Decimal, percent: int) -> Decimal:
    return half_up(price * (1 + draw_decimal(rng, -percent, percent) / 100))


def draw_items(rng: random.Random, count: int, small: int = 0) -> list[Item]:
    """Catalog items and small ones in code order, each with a quantity and price of its own."""
    items = rng.sample(CATALOG, count) + rng.sample(SMALL_ITEMS, small)
    return [
        replace(
            item,
            quantity=item.quantity * rng.randint(70, 130) // 100,
            price=scatter(rng, item.price, 8),
        )
        for item in sorted(items, key=lambda item: item.code)
    ]


def draw_levels(rng: random.Random, count: int) -> list[float]:
    """Against the usual prices, which the lowest bidder tends to undercut."""
    return [0.93 * level for level in bid_levels(rng, count)]


def unit_prices(rng: random.Random, items: Iterable[Item], level: float) -> list[Decimal]:
    """One bid. Bidders differ most on the lines that are worth least."""
    prices = []
    for item in items:
        worth = item.quantity * item.price
        typical = 1.08 if worth > 100_000 else 1.18 if worth > 10_000 else 1.3
        prices.append(half_up(item.price * Decimal(level * spread(rng, typical))))
    return prices


def extended(items: Sequence[Item], prices: Iterable[Decimal]) -> Decimal:
    pairs = zip(items, prices, strict=True)
    return sum((item.quantity * price for item, price in pairs), Decimal())
