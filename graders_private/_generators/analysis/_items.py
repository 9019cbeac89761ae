"""Pay items, and how bidders scatter around their usual prices."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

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
MOBILIZATION = Item("109.10", "Mobilization", "LS", 1, Decimal("90000.00"))


def scatter(rng: random.Random, price: Decimal, percent: int) -> Decimal:
    return half_up(price * (1 + draw_decimal(rng, -percent, percent) / 100))


def draw_items(rng: random.Random, count: int) -> list[Item]:
    """Catalog items in code order, each with a quantity and price of its own."""
    return [
        replace(
            item,
            quantity=item.quantity * rng.randint(70, 130) // 100,
            price=scatter(rng, item.price, 8),
        )
        for item in sorted(rng.sample(CATALOG, count), key=CATALOG.index)
    ]


def extended(items: Sequence[Item], prices: Iterable[Decimal]) -> Decimal:
    pairs = zip(items, prices, strict=True)
    return sum((item.quantity * price for item, price in pairs), Decimal())
