"""Finding the objects in a message, written as JSON or as models write it, in linear time.

Nothing is ever completed: an object that does not close is not read.
"""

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

_CLOSERS = {'"': '"', "'": "'", "`": "`", "\u201c": '\u201d"', "\u2018": "\u2019'"}
_COMMENT = r"(?://|#)[^\n{]{0,400}+|/\*.{0,400}?\*/"
_GAP = rf"(?:\s++|{_COMMENT}){{0,40}}+"
_QUOTED_KEY = (
    r'"(?:[^"\\\n]|\\.){0,400}+"'
    r"|'[^'\n]{0,400}+'|\u201c[^\u201d\n]{0,400}+\u201d|\u2018[^\u2019\n]{0,400}+\u2019"
)
_KEY = rf"({_QUOTED_KEY}|[\w$]{{1,80}}+)\s*+:"
_SKIP = re.compile(_GAP, re.S)
_MEMBER = re.compile(_KEY)
_START = re.compile(rf"\{{{_GAP}(?:{_KEY}|\}})", re.S)
_QUOTED_MEMBER = re.compile(r"""(["'])[\w -]{1,60}\1\s*+:""")
# A quotation mark ends a string only where the object or list can go on from it.
_AFTER_VALUE = re.compile(rf"{_GAP}(?:,{_GAP}(?:\}}|{_KEY})|\}}|(?:{_QUOTED_KEY})\s*+:)", re.S)
_AFTER_ITEM = re.compile(rf"{_GAP}[,\]]", re.S)
_MARKS = {opener: re.compile(rf"\\.|[{ends}]", re.S) for opener, ends in _CLOSERS.items()}
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]')
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\\w")
_BARE = r"""[^\s,:{}\[\]"'`#/]|/(?![/*])|[^\S\n]++(?![#/])"""
# In an object, the commas of 1,450.50 can't be those between members.
_BARE_VALUE = re.compile(rf"(?:{_BARE}|(?<=\d)(?:,(?=\d{{3}}\b(?!\s*:))|:(?=\d\d)))++")
_BARE_ITEM = re.compile(rf"(?:{_BARE})++")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_LITERALS = {"true": True, "false": False, "null": None, "none": None}


class UnreadableError(Exception):
    """The message is past a limit."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Conflict:
    """Stands for the values of a key that one object gives twice. It equals no expected value."""


class Unquoted(str):
    """A value that is neither in quotation marks nor a plain number, such as $1,450 or <name>."""


@dataclass(frozen=True)
class Found:
    # None for what starts as an object and can't be read. `end` is then where that shows.
    value: dict[str, Any] | None
    start: int
    end: int


def find_objects(text: str) -> Iterator[Found]:
    """The outermost objects, in order."""
    if len(text) > MAX_ANSWER_LENGTH:
        raise UnreadableError(because("message_too_long", limit=MAX_ANSWER_LENGTH))
    reader = _Reader(text)
    for _ in range(MAX_OBJECTS + 1):
        if not (opening := _START.search(text, reader.at)):
            return
        reader.at = opening.start()
        try:
            value = reader.object(1)
        except _BrokenError:
            value = None
        yield Found(value, opening.start(), reader.at)
        # A string that never closes is scanned to the end, and then so is the next one.
        if reader.scanned_in_vain > 2 * len(text) + 100_000:
            break
    raise UnreadableError(because("message_too_many_objects"))


class _BrokenError(Exception):
    pass


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.scanned_in_vain = 0

    def object(self, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        self.at += 1
        while not self._takes("}"):
            key = self._match(_MEMBER)[1]
            key = _unescaped(key[1:-1]) if key[0] in _CLOSERS else key
            value = self._value(depth, _AFTER_VALUE, _BARE_VALUE)
            earlier = members.get(key, value)
            same = earlier == value and (type(earlier) is bool) == (type(value) is bool)
            members[key] = value if same else Conflict()
            self._takes(",")
        return members

    def _list(self, depth: int) -> list[Any]:
        items = []
        self.at += 1
        while not self._takes("]"):
            items.append(self._value(depth, _AFTER_ITEM, _BARE_ITEM))
            self._takes(",")
        return items

    def _value(self, depth: int, after: re.Pattern[str], bare: re.Pattern[str]) -> Any:
        self._match(_SKIP)
        first = self.text[self.at : self.at + 1]
        if first in _CLOSERS:
            return self._string(first, after)
        if first not in ("{", "["):
            return _scalar(self._match(bare)[0].strip())
        if depth >= MAX_DEPTH:
            raise UnreadableError(because("message_too_deep", limit=MAX_DEPTH))
        return self.object(depth + 1) if first == "{" else self._list(depth + 1)

    def _string(self, opener: str, after: re.Pattern[str]) -> str:
        start, reached = self.at + 1, len(self.text)
        for mark in _MARKS[opener].finditer(self.text, start):
            if len(mark[0]) > 1:
                continue
            if after.match(self.text, mark.end()):
                self.at = mark.end()
                return _unescaped(self.text[start : mark.start()], opener)
            if _QUOTED_MEMBER.match(self.text, mark.start()):
                # The string was left open, and this is a key of whatever comes next.
                reached = mark.start()
                break
        self.scanned_in_vain += reached - start
        raise _BrokenError

    def _takes(self, mark: str) -> bool:
        self._match(_SKIP)
        taken = self.text.startswith(mark, self.at)
        self.at += taken
        return taken

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self.text, self.at)):
            raise _BrokenError
        self.at = found.end()
        return found


def _unescaped(body: str, opener: str = '"') -> str:
    """A backslash that begins none of JSON's escapes stands for itself."""
    if "\\" not in body or (_WINDOWS_PATH.match(body) and "\\" in _ESCAPES.sub("", body)):
        return body
    if opener != '"':
        body = re.sub(r"\\(.)", lambda pair: opener if pair[1] == opener else pair[0], body)
    return _ESCAPES.sub(lambda escape: json.loads(f'"{escape[0]}"'), body)


def _scalar(word: str) -> object:
    if not (number := _NUMBER.fullmatch(word)):
        return _LITERALS.get(word.lower(), Unquoted(word))
    # Python refuses very long integers. As a float, one is infinite, and so just wrong.
    return float(word) if number[1] or number[2] or len(word) > 300 else int(word)


def leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value
