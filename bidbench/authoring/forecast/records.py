"""A sheet's rows as records, past wrapped names, totals, repeated headers and empty rows."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from bidbench.authoring.forecast.columns import BID_COLUMNS, PRICE_COLUMNS, missing_column, repeated
from bidbench.authoring.forecast.sheets import Sheet
from bidbench.errors import InputError

_TOTAL = re.compile(r"\btotals?\b|\bsub-?totals?\b", re.I)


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


def required_columns(sheet: Sheet) -> tuple[str, ...]:
    """Those of a list of advertisements, a list of bidders, or a full tabulation."""
    found = sheet.positions.keys()
    if "classification" in found and not found & {"vendor", "quantity", "unit_price"}:
        return ("contract", "classification")
    return BID_COLUMNS + PRICE_COLUMNS if found & set(PRICE_COLUMNS[1:]) else BID_COLUMNS


def records(sheet: Sheet) -> Iterator[tuple[int, BidRow]]:
    _check_header(sheet)
    width = len(sheet.header)
    pick = itemgetter(*(sheet.positions.get(name, -1) for name in BidRow._fields))
    heading = sheet.header[sheet.positions["contract"]]
    anonymous = "vendor" not in sheet.positions
    last_number, last = 0, None
    for number, row in sheet.rows:
        cells = row if len(row) == width else _fitted(sheet, number, row)
        # BidRow._make would check the length, which costs a second in a million rows.
        record = tuple.__new__(BidRow, pick([*cells, ""]))
        if record.contract and (record.vendor or anonymous):
            if last:
                yield last_number, last
            last_number, last = number, None if record.contract == heading else record
        elif _is_total(row):
            continue
        elif last and _is_wrapped(record):
            last = last._replace(
                vendor=f"{last.vendor} {record.vendor}".strip(),
                description=f"{last.description} {record.description}",
            )
        elif _holds_data(record):
            name = "vendor" if record.contract else "contract"
            raise InputError(
                f"{sheet.origin}: row {number}: the {name} is empty. Fill it in on every row."
            )
    if last:
        yield last_number, last


def _check_header(sheet: Sheet) -> None:
    for name in required_columns(sheet):
        if name not in sheet.positions:
            raise missing_column(sheet.origin, name, sheet.header)
    if header := repeated(sheet.header, sheet.positions):
        raise InputError(
            f"{sheet.origin}: two columns are headed {header!r}. Give the table one row for each "
            "contract, line and vendor, and each column its own header."
        )


def _fitted(sheet: Sheet, number: int, row: Sequence[str]) -> Sequence[str]:
    width = len(sheet.header)
    if "".join(row[width:]).strip():
        raise InputError(
            f"{sheet.origin}: row {number}: more cells than the header has. "
            "Put quotes round any cell that holds the separator."
        )
    return [*row, *[""] * width]


def _is_total(row: Sequence[str]) -> bool:
    return bool(_TOTAL.search(next(filter(None, row), "")))


def _is_wrapped(record: BidRow) -> bool:
    """Whether the row holds only the end of the name or description above it."""
    return not any(record._replace(vendor="", description=""))


def _holds_data(record: BidRow) -> bool:
    """Headings and footnotes don't."""
    return bool(record.unit_price or record.rank or record.classification)
