"""Two years of bid tabulations, as one export of 864 rows."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from .._common import contract_number, county, csv_text, firms, half_up, number, route, us_date
from ._items import Item, draw_items, draw_levels, unit_prices

ESTIMATE = "ENGINEER'S ESTIMATE"
EXPORT_BYTES = 124_800
# Items by price columns, the estimate among them. Each makes 48 rows, and 18 contracts make 864.
SHAPES = ((12, 4), (12, 4), (8, 6)) * 6
NEW_CODES_FROM = date(2030, 1, 1)
# Current code: the older code, its unit, and how many of those make a current unit.
OLD_CODES = {
    "608.10": ("608.01", "SF", Decimal(9)),
    "605.06": ("605.01", "STA", Decimal("0.01")),
    "401.10": ("403.10", "TON", Decimal(1)),
}
REMARKS = (
    "Submitted through the electronic bidding service",
    "Plan quantity item; see the special provisions",
    "Federal-aid participating, category 0010",
    "Non-participating; paid from local funds",
    "Includes side roads, ramps and crossovers",
    "Keyed from a paper proposal by the letting clerk",
)
HEADER = (
    "Letting Date", "Contract", "County", "Route", "Item", "Description", "Unit", "Quantity",
    "Bidder", "Unit Price", "Extension", "Remarks",
)  # fmt: skip


@dataclass(frozen=True)
class Contract:
    number: str
    let_on: date
    county: str
    route: str
    # In current codes and units.
    items: list[Item]
    prices: dict[str, list[Decimal]]

    @property
    def quarter(self) -> str:
        return f"{self.let_on.year} Q{(self.let_on.month + 2) // 3}"


def draw_contracts(rng: random.Random) -> list[Contract]:
    market = firms(rng, 14)
    contracts = []
    for n, (item_count, columns) in enumerate(rng.sample(SHAPES, len(SHAPES))):
        let_on = date(2029, 2, 6) + timedelta(weeks=6 * n + rng.randint(0, 3))
        level = 1 + Decimal(n) / 120
        items = [_sized(rng, item, level) for item in draw_items(rng, item_count)]
        bidders = sorted(rng.sample(market, columns - 1))
        levels = {ESTIMATE: 1.0} | dict(zip(bidders, draw_levels(rng, len(bidders)), strict=True))
        prices = {firm: _prices(rng, items, level) for firm, level in levels.items()}
        place = (county(rng), route(rng).replace("State Route ", "SR-"))
        contracts.append(Contract(contract_number(rng), let_on, *place, items, prices))
    return contracts


def export(rng: random.Random, contracts: list[Contract]) -> str:
    rows = [
        _row(contract, item, firm, prices[n])
        for contract in contracts
        for n, item in enumerate(contract.items)
        for firm, prices in contract.prices.items()
    ]
    # Remarks carry no facts, so they bring the file to the same size on every seed.
    missing = EXPORT_BYTES - len(csv_text(HEADER, rows))
    for row in rng.sample(rows, len(rows)):
        if missing > 0:
            row[-1] = rng.choice(REMARKS)
            missing -= len(row[-1]) + 2 * ("," in row[-1])
    return csv_text(HEADER, rows)


def _sized(rng: random.Random, item: Item, level: Decimal) -> Item:
    small = rng.random() < 0.15
    quantity = max(1, item.quantity // 12) if small else item.quantity
    return replace(
        item, quantity=quantity, price=item.price * level * Decimal("1.6" if small else 1)
    )


def _prices(rng: random.Random, items: list[Item], level: float) -> list[Decimal]:
    pairs = zip(items, unit_prices(rng, items, level), strict=True)
    # Sidewalk is also shown by the square foot, where it must come to whole cents.
    return [half_up(price / 9) * 9 if item.code == "608.10" else price for item, price in pairs]


def _row(contract: Contract, item: Item, firm: str, price: Decimal) -> list[str]:
    code, unit, factor = item.code, item.unit, Decimal(1)
    if contract.let_on < NEW_CODES_FROM:
        code, unit, factor = OLD_CODES.get(code, (code, unit, factor))
    return [
        us_date(contract.let_on),
        contract.number,
        contract.county,
        contract.route,
        code,
        item.description.upper(),
        unit,
        number(item.quantity * factor, 2),
        firm,
        number(price / factor, 2),
        number(item.quantity * price, 2),
        "",
    ]
