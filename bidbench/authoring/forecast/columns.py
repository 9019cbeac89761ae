"""Which column of a user's table is which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from bidbench.errors import InputError

# Each column's usual headers, the likeliest first. Case, spaces and punctuation don't count.
HEADERS = {
    "date": "letting date, let date, letting, bid date, bid opening date, date let, "
    "project actual let date, date",
    "contract": "proposal id, contract id, contract number, contract no, contract, "
    "proposal number, proposal no, proposal, project id, project number, project no, project",
    "vendor": "vendor name, vendor, bidder name, bidder, contractor name, contractor, company",
    "description": "item description supplemental description, item description, description, "
    "pay item description, bid item description, item name, pay item, item",
    "unit": "unit, units, uom, unit of measure, measurement unit",
    "quantity": "quantity, qty, item quantity, bid quantity, estimated quantity, bid item quantity",
    "unit_price": "unit price, bid price, unit bid price, bid unit price, unit cost, "
    "bid item unit price amount, price",
    "rank": "vend rank, rank, vendor rank, bidder rank, bid rank, "
    "bid rank sequence number, bidder position, bid position, pos",
    "line": "ln num, line, line number, line no, bid item sequence number",
    "county": "county, county name, district, region",
    "classification": "net classification, classification",
    "dbe_percent": "dbe percent, dbe goal, dbe goal percent",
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


def is_header(row: Sequence[str]) -> bool:
    """Whether it names three columns, or has nothing but the names of two."""
    cells = [_folded(cell) for cell in row if cell]
    known = len(_usual_headers().intersection(cells))
    # In a title, each name has a value beside it.
    labels = known * 2 == len(cells) and _usual_headers().issuperset(cells[::2])
    return not labels and (known >= 3 or known == len(cells) == 2)


@cache
def _usual_headers() -> frozenset[str]:
    return frozenset(map(_folded, ",".join(HEADERS.values()).split(",")))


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
