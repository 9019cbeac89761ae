"""The wanted columns of each row of a JSONL, JSON or CSV file, or of a workbook."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.text import some
from bidbench.values.words import fold
from bidbench.workbooks import WORKBOOKS, cell_text, read_workbook, require_calculated

MAX_FILE_BYTES = 256 << 20
MAX_ROWS = 100_000
# The header is among this many first rows.
HEAD_ROWS = 50

Cells = Sequence[str]


@dataclass(frozen=True)
class DataRow:
    # The file, and the row's place in it as an editor shows that.
    origin: str
    # By the name that the user gave the column. None where a row has nothing.
    values: dict[str, Any]
    # A semicolon separates the cells where a comma is the decimal mark.
    has_decimal_comma: bool = False


def read_rows(path: Path, columns: Sequence[str], sheet: str | None, header: bool) -> list[DataRow]:
    if path.suffix.lower() in WORKBOOKS:
        found = _workbook(path, columns, sheet, header)
    elif sheet is not None:
        raise InputError(f"--sheet: {path} is not a workbook.")
    else:
        text = read_text(path, MAX_FILE_BYTES).replace("\ufeff", "")
        if "\0" in text[:10_000]:
            raise InputError(f"{path}: not a text table. Save it as JSONL, CSV or XLSX.")
        is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r"\s*\{", text)
        found = _objects(path, text, columns) if is_json else _csv(path, text, columns, header)
    rows = list(islice(found, MAX_ROWS + 1))
    if not rows:
        raise InputError(f"{path}: it has no rows.")
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path}: more than the limit of {MAX_ROWS:,} rows. Split it.")
    return rows


def _objects(path: Path, text: str, columns: Sequence[str]) -> Iterator[DataRow]:
    unseen, names = set(columns), dict[str, None]()
    for origin, value in _json_values(path, text):
        if not isinstance(value, dict):
            raise InputError(f"{origin}: not a JSON object.")
        values = {column: _field(value, column) for column in columns}
        if unseen:
            unseen -= {column for column in columns if values[column] is not None}
            names |= dict.fromkeys(value)
        yield DataRow(origin, values)
    if unseen and names:
        raise InputError(f"{path}: no row has {min(unseen)!r}. Its fields: {some(names, 20)}.")


def _json_values(path: Path, text: str) -> Iterator[tuple[str, object]]:
    """One on each line, or the items of a list, which may be the only one in an object."""
    # Numbers stay as they are written, so that 1.50 and a long id lose no digit.
    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None).decode
    items = None
    with suppress(ValueError, RecursionError):
        items = decode(text)
    if isinstance(items, dict) and path.suffix.lower() == ".json":
        lists = [v for v in items.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        items = lists[0] if len(lists) == 1 else [items]
    if isinstance(items, list):
        yield from ((f"{path}: item {number}", item) for number, item in enumerate(items, 1))
        return
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        try:
            if line.strip():
                yield f"{path}: line {number}", decode(line)
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", "nested too deeply")
            raise InputError(
                f"{path}: line {number}: not valid JSON: {why}. Give one object on each line, "
                "or one list of objects."
            ) from None


def _field(value: object, name: str) -> Any:
    """`a.b` is the field b of a, or of each item of a."""
    if isinstance(value, list):
        return [_field(item, name) for item in value]
    if not isinstance(value, dict):
        return None
    if name in value:
        return value[name]
    alike = {fold(key): item for key, item in value.items()}
    first, dot, rest = name.partition(".")
    return _field(alike.get(fold(first)), rest) if dot else alike.get(fold(name))


def _csv(path: Path, text: str, columns: Sequence[str], header: bool) -> Iterator[DataRow]:
    csv.field_size_limit(MAX_FILE_BYTES)

    def likeness(separator: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(text[: 1 << 18], newline=None), delimiter=separator)
        head = [row for row in islice(reader, HEAD_ROWS) if any(row)]
        known = max((len(_positions(row, columns)) for row in head), default=0)
        return known if header else 0, min(map(len, head), default=0)

    separator = max(",\t;|", key=likeness)
    rows = _records(path, text, separator)
    for origin, values in _tabled(str(path), rows, columns, header):
        yield DataRow(origin, values, has_decimal_comma=separator == ";")


def _records(path: Path, text: str, separator: str) -> Iterator[Cells]:
    lines = io.StringIO(text, newline=None)
    # Loosely read, a quote that never closes would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{path}: line {line}: not valid CSV: {error}. In a quoted cell, write " as "".'
        ) from None


def _workbook(
    path: Path, columns: Sequence[str], wanted: str | None, header: bool
) -> Iterator[DataRow]:
    sheets = {
        sheet.name: [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
        for sheet in read_workbook(path, MAX_FILE_BYTES)
    }
    require_calculated(path)
    names = [name for name in sheets if wanted is None or fold(name) == fold(wanted)]
    if not names:
        raise InputError(f"--sheet: {path} has no {wanted!r}. Its sheets: {some(sheets, 20)}.")
    filled = [name for name in names if sheets[name]] or names
    fitting = [name for name in filled if not header or _has_header(sheets[name], columns)]
    if len(fitting) > 1:
        raise InputError(f"{path}: choose one of its sheets with --sheet: {some(fitting, 20)}.")
    name = (fitting or filled)[0]
    for origin, values in _tabled(f"{path}: sheet {name!r}", sheets[name], columns, header):
        yield DataRow(origin, values)


def _has_header(rows: Sequence[Cells], columns: Sequence[str]) -> bool:
    return any(_positions(row, columns).keys() == set(columns) for row in rows[:HEAD_ROWS])


def _positions(row: Cells, columns: Sequence[str]) -> dict[str, list[int]]:
    """Where each column is. A header as it was typed wins over one that is only like it."""
    found = {
        column: [n for n, cell in enumerate(row) if cell == column]
        or [n for n, cell in enumerate(row) if len(cell) < 200 and fold(cell) == fold(column)]
        for column in columns
    }
    return {column: places for column, places in found.items() if places}


def _tabled(
    origin: str, rows: Iterable[Cells], columns: Sequence[str], has_header: bool
) -> Iterator[tuple[str, dict[str, Any]]]:
    numbered = ((number, row) for number, row in enumerate(rows, 1) if any(row))
    head = list(islice(numbered, HEAD_ROWS))
    if not head:
        return
    if has_header:
        start, header = max(head, key=lambda r: (len(_positions(r[1], columns)), _width(r[1])))
    else:
        start, header = 0, [str(n) for n in range(1, len(head[0][1]) + 1)]
    places = _located(origin, header, columns, has_header)
    for part in (head, numbered):
        for number, row in part:
            if number <= start or (has_header and row == header):
                continue
            if any(row[len(header) :]):
                raise InputError(
                    f"{origin}: row {number}: it has more cells than the table has columns. "
                    "Put quotes around a cell that holds the separator."
                )
            values = {name: row[n] if n < len(row) else None for name, n in places.items()}
            yield f"{origin}: row {number}", values


def _width(row: Cells) -> int:
    return sum(map(bool, row))


def _located(origin: str, header: Cells, columns: Sequence[str], named: bool) -> dict[str, int]:
    found = _positions(header, columns)
    for column in columns:
        if column not in found:
            listed = some([f"{cell:.40}" for cell in header if cell], 20)
            fault = f"{origin}: no column is {column!r}. Its columns: {listed}."
            if named:
                fault += " If it has no header row, give --no-header and number them from 1."
            raise InputError(fault)
        if len(found[column]) > 1:
            raise InputError(f"{origin}: two columns are named {column!r}. Rename one.")
    return {column: places[0] for column, places in found.items()}
