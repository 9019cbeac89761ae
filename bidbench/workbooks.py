"""Opening a workbook, or any other zipped document, within a limit."""

import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from bidbench.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def unpacked_bytes(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def read_workbook(path: Path, max_bytes: int, hidden: bool = True) -> "list[CalamineSheet]":
    """Its sheets, with each formula as the value that was last saved for it."""
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        if unpacked_bytes(path) > max_bytes:
            raise InputError(f"{path}: unpacks to over {max_bytes:,} bytes. Save it as CSV.")
        # From a stream, its content settles the format. Exports often have the wrong suffix.
        with path.open("rb") as stream, load_workbook(stream) as book:
            return [
                book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in book.sheets_metadata
                if hidden or sheet.visible == SheetVisibleEnum.Visible
            ]
    except (OSError, zipfile.BadZipFile, CalamineError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"{path}: not a readable workbook: {reason}. Open it, and save it as XLSX or CSV."
        ) from None


def cell_text(cell: object) -> str:
    """With the 15 digits that a spreadsheet shows, so that a sum is not 0.30000000000000004."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).strip()
