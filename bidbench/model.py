"""The base of every record that is read from or written to a file."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from bidbench.errors import InputError


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], data: object, origin: Path | str) -> M:
    """Check `data`, and name the file and field of its first fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt field is also a missing one, and the spelling is the better clue.
        fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
        field = ".".join(str(part) for part in fault["loc"])
        where = f"{origin}: {field}" if field else str(origin)
        raise InputError(f"{where}: {_explain(model, fault)}") from None


def _explain(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    if fault["type"] == "extra_forbidden":
        near = get_close_matches(str(fault["loc"][-1]).lower(), model.model_fields, n=1)
        hint = f" Did you mean {near[0]}?" if near and len(fault["loc"]) == 1 else ""
        return f"no such field.{hint}"
    if fault["type"] == "missing":
        return "this field is required."
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    said = fault["msg"].replace("valid tuple", "list").replace("valid dictionary", "table")
    return f"{said}, not {fault['input']!r:.60}."
