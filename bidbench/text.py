"""Text from users and models, made fit for where it is going."""

import re
from collections.abc import Collection

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters and lone surrogates, so that they can't act or break."""
    return _UNPRINTABLE.sub(lambda m: ascii(m[0])[1:-1], text.replace("\r\n", "\n"))


def well_formed(text: str) -> str:
    """Spell out lone surrogates, which UTF-8 can't carry."""
    return text.encode("utf-8", "backslashreplace").decode()


def utf16_length(text: str) -> int:
    """Length as JavaScript counts it, and so as Claude Code does."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def some(names: Collection[str], shown: int = 5) -> str:
    listed = ", ".join(list(names)[:shown])
    return listed if len(names) <= shown else f"{listed} and {len(names) - shown:,} more"


def count(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def excerpt(text: str, length: int = 160) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 3]}..."
