"""Which column of a user's table is which."""

import re
from collections.abc import Iterable, Mapping, Sequence

from bidbench.errors import InputError

# Each column's usual headers, the likeliest first. Case, spaces and punctuation don't count.
HEADERS = {
    "date": "letting date, let date, letting, bid date, bid opening date, date let, date",
    "contract": "proposal id, contract id, contract number, contract no, contract, "
    "proposal number, proposal no, proposal, project id, project number, project no, project",
    "vendor": "vendor name, vendor, bidder name, bidder, contractor name, contractor, company",
    "description": "item description supplemental description, item description, description, "
    "pay item description, item name, pay item, item",
    "unit": "unit, units, uom, unit of measure",
    "quantity": "quantity, qty, item quantity, bid quantity, estimated quantity",
    "unit_price": "unit price, bid price, unit bid price, bid unit price, unit cost, price",
    "rank": "vend rank, rank, vendor rank, bidder rank, bid rank",
    "line": "ln num, line, line number, line no",
    "county": "county, county name, district, region",
    "classification": "net classification, classification",
    "dbe_percent": "dbe percent, dbe goal",
}
BID_COLUMNS = ("contract", "vendor")
PRICE_COLUMNS = ("description", "unit", "quantity", "unit_price")

# A column's name to its position, and to the header that `--column` gave it.
Positions = Mapping[str, int]
Overrides = Mapping[str, Sequence[str]]


def parse_overrides(options: Iterable[str]) -> Overrides:
    overrides: dict[str, list[str]] = {}
    for option in options:
        name, _, header = option.partition("=")
        known = next((known for known in HEADERS if _folded(known) == _folded(name)), None)
        if known is None or not _folded(header):
            raise InputError(
                f"--column: {option!r} is not NAME=HEADER. The names: {', '.join(HEADERS)}."
            )
        overrides.setdefault(known, []).append(header)
    return overrides


def locate(row: Sequence[str], overrides: Overrides) -> Positions:
    """The columns that `row` names, if it is read as a header."""
    cells = [_folded(cell) for cell in row]
    mapped = {_folded(header) for headers in overrides.values() for header in headers}
    positions = {}
    for name, usual in HEADERS.items():
        unclaimed = [header for header in map(_folded, usual.split(",")) if header not in mapped]
        headers = [*map(_folded, overrides.get(name, ())), *unclaimed]
        if found := next((header for header in headers if header in cells), None):
            positions[name] = cells.index(found)
    return positions


def mapped(header: Sequence[str], overrides: Overrides) -> list[str]:
    cells = set(map(_folded, header))
    return [name for name, headers in overrides.items() if cells & set(map(_folded, headers))]


def repeated(header: Sequence[str], positions: Positions) -> str | None:
    """A header that is used and stands over two columns."""
    cells = [_folded(cell) for cell in header]
    return next((header[at] for at in positions.values() if cells.count(cells[at]) > 1), None)


def missing_column(origin: str, name: str, header: Sequence[str], advice: str = "") -> InputError:
    shown = ", ".join(repr(cell[:60]) for cell in header[:30] if cell) or "none"
    return InputError(
        f"{origin}: no {name} column. Name its header with `--column {name}=HEADER`{advice}. "
        f"The headers found: {shown}."
    )


def _folded(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())
