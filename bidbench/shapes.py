"""Reading JSON that another program wrote. A wrong shape is `MalformedError`, and nothing else is.

So a slip in our own code is never taken for the other program's fault.
"""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

import orjson

T = TypeVar("T")


class MalformedError(ValueError):
    """Not JSON, or not of the shape that its API gives."""


def parse(text: str | bytes) -> Any:
    """Quick, for the frames of streams. An integer of more than 64 bits becomes a float."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # orjson refuses the lone surrogates that a model can write.
        return parse_exactly(text)


def parse_exactly(text: str | bytes, **options: Any) -> Any:
    try:
        return json.loads(text, **options)
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"not JSON: {error}") from None


def shaped(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise MalformedError(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


def field(holder: object, key: str, kind: type[T]) -> T:
    return shaped(shaped(holder, dict).get(key), kind)


def optional(holder: object, key: str, kind: type[T]) -> T:
    """A field that may be absent or null, and is then empty."""
    return shaped(shaped(holder, dict).get(key) or kind(), kind)


def objects(holder: object, key: str) -> list[dict[str, Any]]:
    """A list of objects that may be absent."""
    return [shaped(item, dict) for item in optional(holder, key, list)]


def texts_in(value: object) -> Iterator[str]:
    """Every string among its values, however deep."""
    todo = [value]
    while todo:
        item = todo.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            todo += item.values() if isinstance(item, dict) else item
