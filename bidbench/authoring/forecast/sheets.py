"""A CSV file or a workbook as a header and a stream of text rows."""

import bz2
import csv
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from bidbench.authoring.forecast.columns import Overrides, Positions, locate, mapped
from bidbench.errors import InputError
from bidbench.workbooks import read_workbook

MAX_ROWS = 30_000_000
MAX_LINE_LENGTH = 100_000
MAX_WORKBOOK_BYTES = 1 << 30
# The header is among this many first rows.
HEAD_ROWS = 50
_BLOCK_LENGTH = 1 << 20
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}


class StoredNumber(str):
    """A workbook's number as text. Its decimal mark is a point, whatever the cells of text use."""

    __slots__ = ()


@dataclass(frozen=True)
class Sheet:
    origin: str
    # The names that may hold the letting date, the likeliest first.
    labels: tuple[str, ...]
    header: Sequence[str]
    positions: Positions
    # The columns that were found by a header from `--column`.
    mapped: Sequence[str]
    # Each row after the header, with its number as an editor or a spreadsheet shows it.
    rows: Iterator[tuple[int, Sequence[str]]]
    # The rows above the header.
    titles: Sequence[Sequence[str]] = ()
    # Empty for a workbook.
    separator: str = ""


def open_sheets(path: Path, overrides: Overrides) -> list[Sheet]:
    if not path.is_file():
        raise InputError(f"{path}: not a file. Give CSV, XLSX or XLS files.")
    if path.suffix.lower() in _WORKBOOKS:
        sheets = _workbook(path, overrides)
        # Covers and notes are passed over, unless there is nothing else to complain of.
        return [sheet for sheet in sheets if len(sheet.positions) >= 3] or sheets[:1]
    return [_delimited(path, overrides)]


def _sheet(
    origin: str, labels: tuple[str, ...], rows: Iterable[Sequence[str]], overrides: Overrides
) -> Sheet:
    numbered = enumerate(rows, 1)
    head = list(islice(numbered, HEAD_ROWS))
    number, header = max(head, key=lambda row: _likeness(row[1], overrides), default=(0, ()))
    rest = chain(head[number:], numbered)
    positions, titles = locate(header, overrides), [row for _, row in head[: number - 1]]
    return Sheet(origin, labels, header, positions, mapped(header, overrides), rest, titles)


def _likeness(row: Sequence[str], overrides: Overrides) -> tuple[int, int]:
    """How much `row` looks like the header."""
    known = len(locate(row, overrides))
    return known, 0 if known else sum(map(bool, row))


def _delimited(path: Path, overrides: Overrides) -> Sheet:
    with closing(_blocks(path)) as blocks:
        head = list(islice(next(blocks, ()), HEAD_ROWS))

    def likeness(separator: str) -> tuple[int, int]:
        rows = csv.reader(head, delimiter=separator)
        return max((_likeness(row, overrides) for row in rows), default=(0, 0))

    try:
        separator = max(",;\t|", key=likeness)
    except csv.Error as error:
        raise InputError(f"{path}: not readable as CSV: {error}.") from None
    sheet = _sheet(str(path), (path.name,), _records(path, separator), overrides)
    return replace(sheet, separator=separator)


def _records(path: Path, separator: str) -> Iterator[list[str]]:
    lines = chain.from_iterable(_blocks(path))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from islice(reader, MAX_ROWS)
        if next(reader, None) is not None:
            raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows.")
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: not valid CSV: {error}.") from None


def _blocks(path: Path) -> Generator[io.StringIO]:
    """The file's text, some thousands of whole lines at a time."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            encoding = _encoding(stream.read(_BLOCK_LENGTH))
            stream.seek(0)
            with io.TextIOWrapper(stream, encoding, errors="replace") as text:
                while block := text.read(_BLOCK_LENGTH):
                    end = text.readline(MAX_LINE_LENGTH)
                    if len(end) == MAX_LINE_LENGTH or "\0" in block:
                        raise InputError(f"{path}: not a text table. Save it as CSV or XLSX.")
                    yield io.StringIO((block + end).replace("\ufeff", ""))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: can't be read: {error}.") from None


def _encoding(sample: bytes) -> str:
    # Cut at a line's end and an even length, so as not to split a character.
    whole = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]
    found = UnicodeDammit(whole, user_encodings=["utf-8", "windows-1252"]).original_encoding
    return found or "utf-8"


def _workbook(path: Path, overrides: Overrides) -> list[Sheet]:
    return [
        _sheet(
            f"{path}: sheet {tab.name!r}",
            (tab.name, path.name),
            ([_cell_text(cell) for cell in row] for row in tab.iter_rows()),
            overrides,
        )
        for tab in read_workbook(path, MAX_WORKBOOK_BYTES)
    ]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        # Every number is stored as a float: contract 7 as 7.0, and a sum as 0.30000000000000004.
        return StoredNumber(f"{cell:.9f}".rstrip("0").removesuffix("."))
    return str(cell).strip()
