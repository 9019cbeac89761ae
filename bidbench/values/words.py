"""Text without the differences that a reader passes over."""

import re
import unicodedata
from functools import lru_cache

# No number, date or time is longer, which also keeps every pattern here quick.
MAX_SCALAR_LENGTH = 80

_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u2033", '"')
    | dict.fromkeys("\u200b\u00ad\ufeff", "")
)
_YES_NO = {"true": True, "yes": True, "false": False, "no": False}


def plain(text: str) -> str:
    """Lower case, single spaces, and ordinary dashes and quotation marks."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN).casefold().split())


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """What is left of a name or key when case, spacing and punctuation between words are gone."""
    words = plain(text).replace("_", " ").replace("&", " and ")
    bare = re.sub(r"[.,](?!\d)|(?<=[^\W\d])-(?=\w)", " ", words)
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(bare.split())) or plain(text)


def read_boolean(value: object) -> bool | None:
    """True, false, yes or no. Never 1 or 0."""
    return value if isinstance(value, bool) else _YES_NO.get(short_text(value).rstrip("."))


def short_text(value: object) -> str:
    """Plain text, or nothing if it is too long to be one value."""
    return plain(value) if isinstance(value, str) and len(value) <= MAX_SCALAR_LENGTH else ""
