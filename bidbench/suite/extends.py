"""A TOML table that builds on files which several cases share."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bidbench.errors import InputError


def extended_names(table: Mapping[str, Any], origin: Path, field: str) -> list[str]:
    match table.get("extends", []):
        case str(name):
            return [name]
        case list(names) if all(isinstance(name, str) for name in names):
            return names
    raise InputError(f"{origin}: {field}: give a file name, or a list of them.")


def merged(layers: Iterable[Mapping[str, Any]], appended: str = "") -> dict[str, Any]:
    """Later layers win, key by key at any depth. Lists named `appended` are joined instead."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = result.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                result[key] = merged([earlier, value], appended)
            elif key == appended and isinstance(earlier, list) and isinstance(value, list):
                result[key] = earlier + value
            else:
                result[key] = value
    return result
