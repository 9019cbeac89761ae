"""What one cell of a data set holds: a text, or a list of them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from bidbench.authoring.importers.dataset.rows import DataRow
from bidbench.errors import InputError
from bidbench.text import well_formed

_LONGEST_LIST = 100_000


def text_in(row: DataRow, column: str, required: bool = True) -> str:
    text = as_text(row.values[column], f"{row.origin}: {column}")
    if required and not text:
        raise InputError(f"{row.origin}: {column}: it is empty. Fill it in, or remove the row.")
    return text


def as_text(value: object, origin: str) -> str:
    if isinstance(value, dict | list):
        raise InputError(
            f"{origin}: it holds {value!r:.60}, not text. Name a field inside it as OUTER.INNER."
        )
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return well_formed(text).replace("\r\n", "\n").strip()


def unpacked(value: Any) -> Any:
    """A CSV cell holds a list or an object as JSON, or as Python prints it."""
    if isinstance(value, str) and len(value) < _LONGEST_LIST and re.match(r"\s*[\[{]", value):
        for parse in (json.loads, ast.literal_eval):
            with (
                suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError),
                warnings.catch_warnings(action="ignore"),
            ):
                return parse(value.strip())
    return value


def texts_in(value: object, separators: str, origin: str) -> list[str]:
    """The items of a list, or the parts of a text at the first of `separators` that it has."""
    if not isinstance(value, list):
        text = as_text(value, origin)
        if not text:
            return []
        separator = next((one for one in separators if one in text), None)
        value = text.split(separator) if separator else [text]
    return [as_text(item, origin) for item in value]
