"""Contracts as they were let, whichever files or generator they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

# A period with fewer contracts than this is lengthened, so that a small agency still gets batches.
MIN_PERIOD_CONTRACTS = 100


class Item(NamedTuple):
    description: str
    unit: str


class ScopeLine(NamedTuple):
    item: Item
    quantity: float


class PricedLine(NamedTuple):
    item: Item
    quantity: float
    unit_price: float


class Advertisement(NamedTuple):
    work_classes: str
    dbe_percent: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Contract:
    """`scope` and `low_bid` hold only items that can be compared between contracts."""

    id: str
    let_on: date
    county: str
    # Known before bidding.
    scope: tuple[ScopeLine, ...]
    advertisement: Advertisement
    # Known only afterwards.
    bidders: tuple[str, ...]
    low_bidder: str | None
    low_bid: tuple[PricedLine, ...]


def within(contracts: Sequence[Contract], cutoff: date, days: int) -> list[Contract]:
    """Those let within `days` of the cutoff, or else the nearest lettings that hold enough."""
    distances = sorted(abs((contract.let_on - cutoff).days) for contract in contracts)
    reach = max([days, *distances[:MIN_PERIOD_CONTRACTS]])
    return [contract for contract in contracts if abs((contract.let_on - cutoff).days) <= reach]
