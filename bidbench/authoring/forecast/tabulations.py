"""Reading a user's files into contracts, however the files split or overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bidbench.authoring.forecast import cells
from bidbench.authoring.forecast.columns import PRICE_COLUMNS, Overrides
from bidbench.authoring.forecast.headers import check_header, lacking
from bidbench.authoring.forecast.market import Advertisement, Contract, PricedLine, ScopeLine
from bidbench.authoring.forecast.records import BidRow, records
from bidbench.authoring.forecast.sheets import Sheet, StoredNumber, open_sheets
from bidbench.authoring.forecast.tally import Bid, ContractBids
from bidbench.errors import InputError

_NO_BID = frozenset({"no bid", "nobid", "no-bid", "nb", "n/b"})
_NOTHING = _NO_BID | {"", "-", "--", "\u2013", "\u2014", "n/a", "na"}

Key = tuple[date, str]


class _NumberError(InputError):
    """The file may still be right, with another decimal mark."""


@dataclass(frozen=True)
class FileOptions:
    """What the user has said about the files."""

    overrides: Overrides
    date_order: str | None = None
    decimal_mark: str | None = None


def read_contracts(paths: Sequence[Path], layout: FileOptions) -> list[Contract]:
    tallies: dict[Key, ContractBids] = {}
    unused = set(layout.overrides)
    for path in paths:
        for key, tally in _read_file(path, layout, unused):
            if key in tallies:
                tallies[key].merge(tally, f"contract {key[1]} of {key[0]}")
            else:
                tallies[key] = tally
    if unused:
        name = min(unused)
        raise InputError(f"--column {name}: no file has the header {layout.overrides[name][0]!r}.")
    contracts = [tallies.pop(key).contract(*key) for key in sorted(tallies)]
    if not any(contract.bidders for contract in contracts):
        raise InputError(f"{paths[0]}: no bids. Give a file with a row for each vendor's bid.")
    return [contract for contract in contracts if contract.bidders]


def _read_file(path: Path, layout: FileOptions, unused: set[str]) -> list[tuple[Key, ContractBids]]:
    faults = []
    for mark in layout.decimal_mark or ".,":
        try:
            sheets = open_sheets(path, layout.overrides)
            unused -= {name for sheet in sheets for name in sheet.mapped}
            return [pair for sheet in sheets for pair in _SheetReader(sheet, mark).read(layout)]
        except _NumberError as fault:
            faults.append(fault)
    raise faults[0]


class _SheetReader:
    def __init__(self, sheet: Sheet, decimal_mark: str) -> None:
        self._sheet = sheet
        self._mark = decimal_mark
        self._priced = "unit_price" in sheet.positions
        self._tallies: dict[tuple[str, str], ContractBids] = {}
        self._last_line: tuple[str, ...] = ()
        # Whether a number has shown which the decimal mark is, and the first that could be either.
        self._settled = False
        self._unclear: str | None = None

    def read(self, layout: FileOptions) -> Iterator[tuple[Key, ContractBids]]:
        check_header(self._sheet)
        named = next(filter(None, map(cells.date_in, self._sheet.labels)), None)
        if not (named or "date" in self._sheet.positions):
            advice = ", or put the letting date in the file's name as YYYY-MM-DD"
            raise lacking(self._sheet, "date", advice)
        for number, record in records(self._sheet):
            self._add(number, record)
        if self._unclear and not (self._settled or layout.decimal_mark):
            raise InputError(
                f"{self._unclear} could have decimals or thousands, and no other number settles "
                "it. Say which with `--decimal-mark .` or `--decimal-mark ,`."
            )
        days = self._days(layout, named)
        for (day, contract), tally in self._tallies.items():
            tally.close()
            yield (days[day], cells.spaced(contract).upper()), tally

    def _days(self, layout: FileOptions, named: date | None) -> dict[str, date]:
        if named and "date" not in self._sheet.positions:
            return {"": named}
        try:
            texts = dict.fromkeys(day for day, _ in self._tallies)
            return cells.dates(texts, layout.date_order, named)
        except ValueError as error:
            raise InputError(f"{self._sheet.origin}: date: {error}") from None

    def _add(self, number: int, record: BidRow) -> None:
        tally = self._tallies.get((record.date, record.contract))
        if tally is None:
            tally = self._tallies[record.date, record.contract] = self._begin(record)
        if not record.vendor:
            return
        vendor = cells.vendor_key(record.vendor)
        bid = tally.bids.get(vendor)
        if bid is None:
            bid = tally.bids[vendor] = Bid(self._rank(number, record))
        elif not self._priced:
            # A row for each line, with none of the lines' columns recognised.
            raise lacking(self._sheet, PRICE_COLUMNS[-1])
        if self._priced:
            self._add_line(number, record, tally, bid)

    def _begin(self, record: BidRow) -> ContractBids:
        advertisement = Advertisement(
            cells.work_classes(record.classification), cells.spaced(record.dbe_percent)[:10]
        )
        return ContractBids(self._sheet.origin, cells.county_key(record.county), advertisement)

    def _rank(self, number: int, record: BidRow) -> int | None:
        if cells.is_estimate(record.vendor, record.rank):
            return 0
        if record.rank.strip().lower() in _NOTHING:
            return None
        return int(self._number(number, "rank", record.rank))

    def _add_line(self, number: int, record: BidRow, tally: ContractBids, bid: Bid) -> None:
        if (said := record.unit_price.rstrip().lower()) in _NOTHING:
            bid.says_no_bid |= said in _NO_BID
            return
        # Of a bid that is known to have lost, only the vendor and any line of its own are needed.
        may_win = bid.rank in (1, None)
        line = (record.date, record.contract, record.description, record.unit, record.quantity)
        if not may_win and line == self._last_line:
            return
        self._last_line = line
        item = cells.item(record.description, record.unit)
        quantity = self._number(number, "quantity", record.quantity)
        tally.scope.add(ScopeLine(item, quantity))
        if may_win:
            price = self._number(number, "unit_price", record.unit_price)
            bid.rows.add((record.line.strip() or number, PricedLine(item, quantity, price)))

    def _weigh(self, number: int, name: str, text: str) -> None:
        if len(cells.number_readings(text)) < 2:
            self._settled = "." in text or "," in text
        # Where commas are decimal marks, a CSV has semicolons and prices have no dollar sign.
        elif "$" not in text and ("." in text or self._sheet.separator == ";"):
            self._unclear = self._unclear or f"{self._sheet.origin}: row {number}: {name}: {text!r}"

    def _number(self, number: int, name: str, text: str) -> float:
        stored = isinstance(text, StoredNumber)
        if not (self._settled or stored):
            self._weigh(number, name, text)
        try:
            return cells.number(text, "." if stored else self._mark)
        except ValueError:
            raise _NumberError(
                f"{self._sheet.origin}: row {number}: {name}: {text!r:.40} is not a number. "
                "Write it like 1,234.50."
            ) from None
