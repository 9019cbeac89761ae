"""One contract's bids, while its rows are being read."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from operator import or_

from bidbench.authoring.forecast import cells
from bidbench.authoring.forecast.market import Advertisement, Contract, Item, PricedLine, ScopeLine
from bidbench.errors import InputError


@dataclass(slots=True)
class Bid:
    # 0 is the engineer's estimate.
    rank: int | None
    # With the line's number, which tells a repeated row from two lines that are alike.
    rows: set[tuple[str | int, PricedLine]] = field(default_factory=set)
    lines: Counter[PricedLine] = field(default_factory=Counter)
    says_no_bid: bool = False

    def contradicts(self, other: "Bid") -> bool:
        if None not in (self.rank, other.rank) and self.rank != other.rank:
            return True
        ours = {line[:2] for line in self.lines - other.lines}
        return any(line[:2] in ours for line in other.lines - self.lines)

    def declined(self) -> bool:
        return self.says_no_bid and self.rank is None and not self.lines

    def items(self) -> Counter[Item]:
        """How many lines of each item it prices. In a time bid, the quantity is the vendor's."""
        return Counter(line.item for line in self.lines.elements())

    def total(self) -> float:
        return math.fsum(line.quantity * line.unit_price for line in self.lines.elements())


@dataclass(slots=True)
class ContractBids:
    origin: str
    county: str
    advertisement: Advertisement
    scope: set[ScopeLine] = field(default_factory=set)
    bids: dict[str, Bid] = field(default_factory=dict)

    def close(self) -> None:
        """At the end of a sheet. Line numbers are dropped, since files write them differently."""
        for bid in self.bids.values():
            bid.lines = Counter(line for _, line in bid.rows)
        if not self._is_ranked():
            self._check_repeats()
        for bid in self.bids.values():
            bid.rows = set()

    def _is_ranked(self) -> bool:
        return any(bid.rank for bid in self.bids.values())

    def _check_repeats(self) -> None:
        """A row that was pasted twice would make every other bid look incomplete."""
        counts = [bid.items() for bid in self.bids.values() if bid.lines]
        for bid in self.bids.values():
            for line in (line for line, times in bid.lines.items() if times > 1):
                rows = sorted(n for n, other in bid.rows if other == line and isinstance(n, int))
                if rows[1:] and len({count[line.item] for count in counts} - {0}) > 1:
                    raise InputError(
                        f"{self.origin}: row {rows[1]} repeats row {rows[0]}, and the vendors "
                        "differ in how often they price that item. Delete the row, or add a "
                        "column of line numbers."
                    )

    def merge(self, other: "ContractBids", name: str) -> None:
        self.county = self.county or other.county
        self.advertisement = max(self.advertisement, other.advertisement)
        self.scope |= other.scope
        for vendor, theirs in other.bids.items():
            ours = self.bids.setdefault(vendor, theirs)
            if ours.contradicts(theirs):
                raise InputError(
                    f"{other.origin}: {name}: a vendor's rank or prices differ from those in "
                    f"{self.origin}. Keep only the rows that are right."
                )
            ours.lines |= theirs.lines
            ours.rank = theirs.rank if ours.rank is None else ours.rank

    def contract(self, let_on: date, id: str) -> Contract:
        low_bidder = self._low_bidder()
        bidders = (v for v, bid in self.bids.items() if bid.rank != 0 and not bid.declined())
        low_bid = self.bids[low_bidder].lines.elements() if low_bidder else ()
        return Contract(
            id=id,
            let_on=let_on,
            county=self.county or cells.county_of(id),
            scope=tuple(sorted(line for line in self.scope if _is_measured(line))),
            advertisement=self.advertisement,
            bidders=tuple(sorted(bidders)),
            low_bidder=low_bidder,
            low_bid=tuple(sorted(n for n in low_bid if _is_measured(n) and n.unit_price > 0)),
        )

    def _low_bidder(self) -> str | None:
        """The vendor ranked first or, where none is ranked, the lowest of the complete bids."""
        if self._is_ranked():
            return min((vendor for vendor, bid in self.bids.items() if bid.rank == 1), default=None)
        priced = {v: bid.items() for v, bid in self.bids.items() if bid.lines and bid.rank != 0}
        every = reduce(or_, priced.values(), Counter[Item]())
        totals = [(self.bids[v].total(), v) for v, items in priced.items() if items == every]
        return min(totals)[1] if totals else None


def _is_measured(line: ScopeLine | PricedLine) -> bool:
    return line.quantity > 0 and cells.is_comparable(line.item)
