"""A sheet's rows as records, past wrapped names, stray text, totals and repeated headers."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from bidbench.authoring.forecast.columns import is_header
from bidbench.authoring.forecast.headers import is_repeat, stacked
from bidbench.authoring.forecast.sheets import Sheet
from bidbench.authoring.forecast.wrapping import Pieces, Wraps
from bidbench.errors import InputError

_TOTAL = re.compile(r"\btotals?\b|\bsub-?totals?\b", re.I)
_NO_VENDOR = re.compile(
    r"\W*((grand|bid|contract|project|sub)\W?)?totals?\W*|\W*no bid(der)?s?( received)?\W*",
    re.I,
)
# Any further rows of bare text under a cell are stray.
_MAX_WRAPPED_ROWS = 5


class BidRow(NamedTuple):
    """One row's text, by column name. A column that the sheet lacks is empty."""

    date: str
    contract: str
    vendor: str
    description: str
    unit: str
    quantity: str
    unit_price: str
    rank: str
    line: str
    county: str
    classification: str
    dbe_percent: str


def records(sheet: Sheet) -> Iterator[tuple[int, BidRow]]:
    """Rows with text under them come last, since only the whole sheet shows what that text is."""
    held: list[tuple[int, BidRow, Pieces, Pieces]] = []
    bids: set[tuple[str, str]] = set()
    descriptions: set[str] = set()
    for number, record, under in _with_text_under(sheet):
        if under:
            vendor = (record.vendor, *(row.vendor for row in under if row.vendor))
            item = (record.description, *(row.description for row in under if row.description))
            held.append((number, record, vendor, item))
        else:
            bids.add((record.contract, record.vendor))
            descriptions.add(record.description)
            yield number, record
    vendors = Wraps((row[2] for row in held), {vendor for _, vendor in bids})
    items = Wraps((row[3] for row in held), descriptions)
    for number, record, vendor, item in held:
        name = record.vendor if (record.contract, record.vendor) in bids else vendors.whole(vendor)
        yield number, record._replace(vendor=name, description=items.whole(item))


def _with_text_under(sheet: Sheet) -> Iterator[tuple[int, BidRow, tuple[BidRow, ...]]]:
    width = len(sheet.header)
    pick = itemgetter(*(sheet.positions.get(name, -1) for name in BidRow._fields))
    anonymous, priced = "vendor" not in sheet.positions, "unit_price" in sheet.positions
    names: set[str] = set()
    last_number, last = 0, None
    under: tuple[BidRow, ...] = ()
    for number, row in sheet.rows:
        cells = row if len(row) == width else _fitted(sheet, number, row)
        # BidRow._make would check the length, which costs a second in a million rows.
        record = tuple.__new__(BidRow, pick([*cells, ""]))
        name = record.contract if anonymous else record.vendor
        known = name in names
        if not known and _is_furniture(sheet, number, row, name):
            continue
        # A dash or a ditto mark is no name.
        if record.contract and (known or any(map(str.isalnum, name))):
            if priced and not (record.unit_price or record.quantity or record.unit or record.rank):
                continue
            names.add(name)
            if last:
                yield last_number, last, under
            last_number, last, under = number, record, ()
        elif _is_total(row) or not any(record):
            continue
        elif _is_bare_text(record):
            under = (*under, record)[:_MAX_WRAPPED_ROWS]
        elif _holds_data(record):
            name = "vendor" if record.contract else "contract"
            raise InputError(
                f"{sheet.origin}: row {number}: the {name} is empty. Fill it in on every row."
            )
    if last:
        yield last_number, last, under


def _is_furniture(sheet: Sheet, number: int, row: Sequence[str], name: str) -> bool:
    """Whether it is the header again, or has a word such as Total in place of a name."""
    if is_repeat(sheet, row):
        return True
    if is_header(row):
        raise stacked(sheet, number)
    return bool(_NO_VENDOR.fullmatch(name))


def _fitted(sheet: Sheet, number: int, row: Sequence[str]) -> Sequence[str]:
    width = len(sheet.header)
    if "".join(row[width:]).strip():
        if is_header(row):
            raise stacked(sheet, number)
        raise InputError(
            f"{sheet.origin}: row {number}: more cells than the header has. "
            "Put quotes round any cell that holds the separator."
        )
    return [*row, *[""] * width]


def _is_total(row: Sequence[str]) -> bool:
    return bool(_TOTAL.search(next(filter(None, row), "")))


def _is_bare_text(record: BidRow) -> bool:
    """Whether the row could be the end of the name or description above it."""
    return not any(record._replace(vendor="", description=""))


def _holds_data(record: BidRow) -> bool:
    """Headings and footnotes don't."""
    return bool(record.unit_price or record.rank or record.classification)
