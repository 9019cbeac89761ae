"""Reading the text files that people write."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from bidbench.errors import InputError

MAX_FILE_BYTES = 16 << 20
# What a file manager leaves in a folder that was only looked at.
CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """UTF-8, UTF-16 with a byte order mark, or Windows-1252. Line endings are kept."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file.")
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    # The library logs a complaint about a file with nothing in it.
    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_toml(path: Path) -> dict[str, Any]:
    table: dict[str, Any] = _parse(path, "TOML", tomllib.loads)
    return table


def read_json(path: Path, **options: Any) -> Any:
    return _parse(path, "JSON", lambda text: json.loads(text, **options))


def _parse(path: Path, language: str, loads: Callable[[str], Any]) -> Any:
    try:
        return loads(read_text(path))
    except RecursionError:
        raise InputError(f"{path}: nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid {language}: {error}.") from None
