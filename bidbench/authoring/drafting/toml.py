"""JSON values as TOML can hold them."""

from typing import Any

import tomli_w

from bidbench.model import Frozen
from bidbench.text import well_formed


def for_toml(value: Any) -> Any:
    """TOML has no null, so nulls are left out. So are a record's default values."""
    if isinstance(value, Frozen):
        return for_toml(value.model_dump(by_alias=True, exclude_defaults=True))
    if isinstance(value, dict):
        return {well_formed(k): for_toml(v) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple):
        return [for_toml(item) for item in value if item is not None]
    return well_formed(value) if isinstance(value, str) else value


def toml_text(table: object) -> str:
    return tomli_w.dumps(for_toml(table), multiline_strings=True, indent=2)
