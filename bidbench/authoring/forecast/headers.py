"""Whether a sheet is one table, with the columns that are needed."""

from collections.abc import Sequence

from bidbench.authoring.forecast.columns import (
    BID_COLUMNS,
    PRICE_COLUMNS,
    is_header,
    missing_column,
    repeated,
)
from bidbench.authoring.forecast.sheets import Sheet
from bidbench.errors import InputError

_SHAPE = "one row for each contract, line and vendor"


def check_header(sheet: Sheet) -> None:
    if header := repeated(sheet.header, sheet.positions):
        raise InputError(
            f"{sheet.origin}: two columns are headed {header!r}. Reshape the table to have "
            f"{_SHAPE}, and give each column its own header."
        )
    # The row just above may be the upper half of the header.
    if any(map(is_header, sheet.titles[:-1])):
        raise stacked(sheet, len(sheet.titles) + 1)
    for name in _required_columns(sheet):
        if name not in sheet.positions:
            raise lacking(sheet, name)


def lacking(sheet: Sheet, name: str, advice: str = "") -> InputError:
    """Stacked tables keep the contract, vendor or date in their titles, out of --column's reach."""
    for number, row in sheet.rows:
        again = is_repeat(sheet, row)
        if (again and name not in PRICE_COLUMNS) or (not again and is_header(row)):
            return stacked(sheet, number)
    return missing_column(sheet.origin, name, sheet.header, advice)


def is_repeat(sheet: Sheet, row: Sequence[str]) -> bool:
    return any(row) and _squeezed(row) == _squeezed(sheet.header)


def stacked(sheet: Sheet, number: int) -> InputError:
    return InputError(
        f"{sheet.origin}: row {number}: another table begins here. Reshape the file into one "
        f"table, with {_SHAPE}, and with columns headed Date, Contract and Vendor."
    )


def _squeezed(row: Sequence[str]) -> str:
    return "|".join(cell.strip() for cell in row).rstrip("|").casefold()


def _required_columns(sheet: Sheet) -> tuple[str, ...]:
    """Those of a list of advertisements, a list of bidders, or a full tabulation."""
    found = sheet.positions.keys()
    if "classification" in found and not found & {"vendor", "quantity", "unit_price"}:
        return ("contract", "classification")
    return BID_COLUMNS + PRICE_COLUMNS if found & set(PRICE_COLUMNS[1:]) else BID_COLUMNS
