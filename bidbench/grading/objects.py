"""Finding the JSON objects in a message, in linear time."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bidbench.reasons import Reason, because

# Several times what the longest response can hold.
MAX_ANSWER_LENGTH = 1_000_000
MAX_DEPTH = 64
MAX_OBJECTS = 2_000

_COMMENT = r"(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)"
_START = re.compile(r'\{\s*+(?://[^\n{]*+\s*+)*+"')
_TOKEN = re.compile(
    r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]'
    rf"|(?P<blank>{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[}}\]])|[^\S \t\r\n]+)",
    re.S,
)


class UnreadableError(Exception):
    """The message is past a limit."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Conflict:
    """Stands for the values of a key that one object gives twice. It equals no expected value."""


@dataclass(frozen=True)
class Found:
    # None for what starts as an object and is not valid JSON.
    value: dict[str, Any] | None
    start: int
    end: int


def find_objects(text: str) -> Iterator[Found]:
    """The outermost objects. Comments and trailing commas in them are passed over."""
    if len(text) > MAX_ANSWER_LENGTH:
        raise UnreadableError(because("message_too_long", limit=MAX_ANSWER_LENGTH))
    position = 0
    # An object that never closes is scanned to the end, and then so is the next one.
    budget = 4 * len(text)
    for _ in range(MAX_OBJECTS + 1):
        if not (opening := _START.search(text, position)):
            return
        start = opening.start()
        source, end = _balanced(text, start)
        value, position = _decode(source, end - start)
        position += start
        yield Found(value, start, position)
        if (budget := budget - (end - start)) < -100_000:
            break
    raise UnreadableError(because("message_too_many_objects"))


def _balanced(text: str, start: int) -> tuple[str, int]:
    """Up to the bracket that closes the one at `start`, with what JSON lacks blanked out."""
    pieces, position, depth, end = [], start, 0, len(text)
    for token in _TOKEN.finditer(text, start):
        mark = token[0][0]
        depth += (mark in "{[") - (mark in "}]")
        if depth > MAX_DEPTH:
            raise UnreadableError(because("message_too_deep", limit=MAX_DEPTH))
        if token["blank"]:
            pieces += [text[position : token.start()], " " * len(token[0])]
            position = token.end()
        if not depth:
            end = token.end()
            break
    return "".join([*pieces, text[position:end]]), end


def _decode(source: str, length: int) -> tuple[dict[str, Any] | None, int]:
    """The object, if valid, and how much of the source to step over."""
    try:
        return json.loads(source, object_pairs_hook=_object, parse_int=_int, strict=False), length
    except json.JSONDecodeError as error:
        # A stray quotation mark in prose pairs with the first one of the next object.
        swallowed = source.endswith('{"', 1, error.pos)
        return None, error.pos - 2 if swallowed else max(error.pos, 1)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        same = key not in merged or (type(merged[key]) is bool) == (type(value) is bool)
        merged[key] = value if same and merged.get(key, value) == value else Conflict()
    return merged


def _int(digits: str) -> int | float:
    """Python refuses very long integers. As a float, one is infinite, and so just wrong."""
    return int(digits) if len(digits) <= 300 else float(digits)
