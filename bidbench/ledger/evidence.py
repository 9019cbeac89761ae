"""An attempt's events as lines of JSON, without storing the conversation again for each request.

A long string is written once, and is "\\0" and its number after that. A request is written as its
difference from the one before it.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

from bidbench.ledger.events import Entry, Event, Frame, Request

_LONG = 200
# Low enough that whatever was written can be read, however deep the reader's own stack is.
MAX_DEPTH = 250
_KINDS: dict[str, type[Event]] = {kind.__name__: kind for kind in get_args(Event)}


class Encoder:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._last: dict[str, dict[str, Any]] = {}

    def line(self, entry: Entry) -> bytes:
        """Raises RecursionError for an event that is nested too deeply, and forgets it."""
        event = entry.event
        fields = vars(event)
        if isinstance(event, Request) and isinstance(event.body, dict):
            changes = _changes(self._last.get(entry.lane, {}), event.body)
            fields = {"path": event.path, "changes": changes}
        if not isinstance(event, Frame):
            new: dict[str, int] = {}
            fields = _packed(fields, self._numbers, new)
            self._numbers |= new
        if isinstance(event, Request) and isinstance(event.body, dict):
            self._last[entry.lane] = event.body
        line = [entry.at_s, entry.lane, type(event).__name__, fields]
        return json.dumps(line, separators=(",", ":")).encode() + b"\n"


def _packed(value: Any, known: Mapping[str, int], new: dict[str, int], depth: int = 0) -> Any:
    if isinstance(value, str):
        if len(value) >= _LONG:
            if (number := known.get(value, new.get(value))) is not None:
                return f"\0{number}"
            new[value] = len(known) + len(new)
        return "\0" + value if value.startswith("\0") else value
    if depth > MAX_DEPTH:
        raise RecursionError(f"an event is nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {key: _packed(item, known, new, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_packed(item, known, new, depth + 1) for item in value]
    return value


def _changes(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """For each key: [] if the same, [new value], or [items kept, items added] of a list."""
    changes: dict[str, Any] = {}
    for key, new in after.items():
        old = before.get(key)
        if isinstance(old, list) and isinstance(new, list):
            differing = (n for n, pair in enumerate(zip(old, new, strict=False)) if _differ(*pair))
            kept = next(differing, min(len(old), len(new)))
            changes[key] = [kept, new[kept:]]
        else:
            changes[key] = [new] if key not in before or _differ(old, new) else []
    return changes


def _differ(old: Any, new: Any) -> bool:
    # Python holds 1, 1.0 and True equal, as it does 0.0 and -0.0, and JSON does not.
    if type(old) is not type(new):
        return True
    if isinstance(old, dict):
        return list(old) != list(new) or any(map(_differ, old.values(), new.values()))
    if isinstance(old, list):
        return len(old) != len(new) or any(map(_differ, old, new))
    return repr(old) != repr(new) if isinstance(old, float) else bool(old != new)


def decode(data: bytes) -> Iterator[Entry]:
    """The entries of an evidence file, less a last line that a crash cut short.

    Raises ValueError for anything that `Encoder` can't have written.
    """
    strings: list[str] = []
    last: dict[str, dict[str, Any]] = {}
    # No line holds a zero byte, but a power cut can leave them where lines never reached the disk.
    for number, line in enumerate(data.partition(b"\0")[0].split(b"\n")[:-1], 1):
        try:
            at_s, lane, name, fields = json.loads(line.decode())
            if lane not in ("agent", "caller") or not 0 <= at_s < 1e9:
                raise ValueError
            # Most lines are frames, which need no more than this.
            if name == "Frame" and type(fields["data"]) is str:
                event: Event = Frame(**fields)
            else:
                fields = _unpacked(fields, strings)
                if "changes" in fields:
                    changes = fields.pop("changes")
                    fields["body"] = last[lane] = _applied(last.get(lane, {}), changes)
                event = _adapter(name).validate_python(fields)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise ValueError(f"line {number} is not an event") from None
        yield Entry(at_s, lane, event)


@cache
def _adapter(name: str) -> TypeAdapter[Event]:
    return TypeAdapter(_KINDS[name])


def _unpacked(value: Any, strings: list[str]) -> Any:
    if isinstance(value, str):
        if value.startswith("\0"):
            value = value[1:]
            if not value.startswith("\0"):
                return strings[int(value)]
        if len(value) >= _LONG:
            strings.append(value)
        return value
    if isinstance(value, dict):
        return {key: _unpacked(item, strings) for key, item in value.items()}
    if isinstance(value, list):
        return [_unpacked(item, strings) for item in value]
    return value


def _applied(before: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    after = {}
    for key, change in changes.items():
        if len(change) == 2:
            after[key] = before[key][: change[0]] + change[1]
        else:
            after[key] = change[0] if change else before[key]
    return after
