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
# Markdown and LaTeX put a backslash before these.
_ESCAPE = re.compile(r"\\(?=[_$%&#'])")
# Such as a_b.py, .env, __init__, src/app or ann@example.com, and not a.m. or St.Louis.
_EXACT_NAME = re.compile(r"^[._]+[^\W\d]|[^\W_]_+$|\w[/\\@]\w|\w\.[a-z](?!\.)")
_YES_NO = {"true": True, "yes": True, "false": False, "no": False}


def plain(text: str) -> str:
    """Lower case, single spaces, and ordinary dashes and quotation marks."""
    ordinary = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(_ESCAPE.sub("", ordinary).casefold().split())


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """What is left of a name or key when case, spacing and punctuation between words are gone."""
    words = plain(text).replace("_", " ").replace("&", " and ")
    bare = re.sub(r"[.,](?!\d)|(?<=[^\W\d])-(?=\w)", " ", words)
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(bare.split())) or plain(text)


def key_words(key: str) -> list[str]:
    """The words of `low_bidder`, `lowBidder` or `Low Bidder`."""
    return re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", key)))


def same_key(one: str, other: str) -> bool:
    """Equal when folded, and in every mark of a word that is a file's name, a path or the like."""
    if fold(one) != fold(other):
        return False
    ours, theirs = _tokens(one), _tokens(other)
    return all(
        plain(token) in map(plain, rest)
        for own, rest in ((ours, theirs), (theirs, ours))
        for token in own
        if _EXACT_NAME.search(token)
    )


def same_name(one: str, other: str) -> bool:
    """As for keys, but an underscore can't just vanish: `user_id` is not `userid`."""
    if one == other:
        return True
    return same_key(one, other) and ("_" not in one + other or key_words(one) == key_words(other))


def _tokens(text: str) -> list[str]:
    joined = re.sub(r" ?/ ?", "/", _ESCAPE.sub("", text))
    return [token.rstrip(".,") for token in joined.split()]


def read_boolean(value: object) -> bool | None:
    """True, false, yes or no. Never 1 or 0."""
    return value if isinstance(value, bool) else _YES_NO.get(short_text(value).rstrip("."))


def short_text(value: object) -> str:
    """Plain text, or nothing if it is too long to be one value."""
    return plain(value) if isinstance(value, str) and len(value) <= MAX_SCALAR_LENGTH else ""
