"""What was known at the cutoff, under pseudonyms. Nothing here ever sees a later contract."""

import hashlib
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from heapq import nlargest
from typing import NamedTuple, TypeVar

from bidbench.authoring.forecast.market import Contract, Item, ScopeLine, within

BIDDER_DAYS = 729
PRICE_DAYS = 364
PANEL_SIZE = 8
# These keep a batch's sources to a size that an agent can read.
MAX_COUNTY_CONTRACTS = 300
MAX_ITEM_PRICES = 40

T = TypeVar("T")


class Candidate(NamedTuple):
    vendor: str
    share: float


class PastPrice(NamedTuple):
    contract: Contract
    quantity: float
    unit_price: float


def evenly(values: Sequence[T], count: int) -> list[T]:
    """Up to `count` of the values, from the middles of equal stretches."""
    count = min(count, len(values))
    return [values[(2 * n + 1) * len(values) // (2 * count)] for n in range(count)]


class Pseudonyms:
    """Serial numbers in an order that depends on every past bid, most of which no suite holds.

    A hash of a name could be reversed by trying names, and alphabetical order would hint at it.
    """

    def __init__(self, past: Sequence[Contract]) -> None:
        self._key = hashlib.sha256()
        for contract in past:
            self._key.update(ascii((contract.id, contract.bidders, contract.low_bid)).encode())

    def number(self, prefix: str, names: Iterable[str], first: int = 1) -> dict[str, str]:
        shuffled = sorted(set(names), key=self._place)
        return {name: f"{prefix}{n:03}" for n, name in enumerate(shuffled, first)}

    def _place(self, name: str) -> bytes:
        digest = self._key.copy()
        digest.update(ascii(name).encode())
        return digest.digest()


def disguise(past: Sequence[Contract], later: Sequence[Contract]) -> list[Contract]:
    """Both lists as one under pseudonyms, by date. Later names don't affect earlier numbers."""
    pseudonyms = Pseudonyms(past)
    vendors = pseudonyms.number("V", (name for c in past for name in c.bidders))
    newcomers = (name for c in later for name in c.bidders if name not in vendors)
    vendors |= pseudonyms.number("V", newcomers, first=len(vendors) + 1)
    counties = pseudonyms.number("K", (c.county for c in [*past, *later]))
    ids = pseudonyms.number("H", map(_full_id, past)) | pseudonyms.number("C", map(_full_id, later))
    renamed = [
        replace(
            contract,
            id=ids[_full_id(contract)],
            county=counties[contract.county],
            bidders=tuple(sorted(vendors[name] for name in contract.bidders)),
            low_bidder=contract.low_bidder and vendors[contract.low_bidder],
        )
        for contract in [*past, *later]
    ]
    return sorted(renamed, key=lambda contract: (contract.let_on, contract.id))


def _full_id(contract: Contract) -> str:
    # A contract whose bids were all rejected is let again under the same number.
    return f"{contract.let_on} {contract.id}"


def _thinned(prices: Sequence[PastPrice]) -> list[PastPrice]:
    """A sample from the cheapest to the dearest, which keeps the median, put back in date order."""
    ranked = sorted(prices, key=lambda price: (price.unit_price, price.quantity))
    sample = evenly(ranked, MAX_ITEM_PRICES)
    return sorted(sample, key=lambda price: (price.contract.let_on, price.contract.id))


class History:
    def __init__(self, past: Sequence[Contract], cutoff: date) -> None:
        self.cutoff = cutoff
        self.contracts = within(past, cutoff, BIDDER_DAYS)
        self._by_county: dict[str, list[Contract]] = defaultdict(list)
        for contract in self.contracts:
            self._by_county[contract.county].append(contract)

        prices: dict[Item, list[PastPrice]] = defaultdict(list)
        for contract in within([c for c in past if c.low_bid], cutoff, PRICE_DAYS):
            for item, quantity, unit_price in contract.low_bid:
                prices[item].append(PastPrice(contract, quantity, unit_price))
        self.prices = {item: _thinned(seen) for item, seen in prices.items()}
        self.medians = {
            item: statistics.median(price.unit_price for price in seen)
            for item, seen in self.prices.items()
        }

    def local(self, county: str) -> list[Contract]:
        """The county's contracts, or everyone's if it has had none."""
        return self._by_county.get(county, self.contracts)[-MAX_COUNTY_CONTRACTS:]

    def panel(self, county: str) -> list[Candidate]:
        """The most frequent bidders, and of those the most recent, listed by pseudonym."""
        contracts = self.local(county)
        bids = Counter(vendor for contract in contracts for vendor in contract.bidders)
        latest = {vendor: contract.let_on for contract in contracts for vendor in contract.bidders}
        frequent = nlargest(PANEL_SIZE, bids, key=lambda vendor: (bids[vendor], latest[vendor]))
        return [Candidate(vendor, bids[vendor] / len(contracts)) for vendor in sorted(frequent)]

    def value(self, line: ScopeLine) -> float:
        """At the item's past median, so that it says nothing of the bids or the estimate."""
        return line.quantity * self.medians.get(line.item, 0)

    def size(self, contract: Contract) -> float:
        return math.fsum(map(self.value, contract.scope))

    def main_items(self, contract: Contract, count: int) -> list[Item]:
        """Only items that others' contracts had too, since a rare one can name the place."""
        lines = sorted(contract.scope, key=lambda line: (-self.value(line), line))
        common = (line.item for line in lines if self._is_common(line.item))
        return list(dict.fromkeys(common))[:count]

    def _is_common(self, item: Item) -> bool:
        seen = self.prices.get(item)
        return seen is not None and seen[0].contract is not seen[-1].contract
