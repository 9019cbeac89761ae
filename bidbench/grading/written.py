"""Regular expressions for the ways that prose writes a value."""

import re

from bidbench.values.dates import read_date
from bidbench.values.numbers import read_number
from bidbench.values.words import read_boolean, short_text

_CLOSERS = r"[\"'}$ ]{0,4}"
_PUNCTUATION = r"[.,;!?](?!\w)"
_BREAK = r"[\n|()\N{EM DASH}]|- "
CLAUSE_END = rf"{_CLOSERS}(?:{_PUNCTUATION}|{_BREAK}|$)"
SENTENCE_END = r"[.!?]\s|\n\s*\n"

# "Larch Paving & Sons", but not "Addendum 2".
_CAPITALISED = r"[A-Z][\w.'&-]*"
NAME = rf"{_CAPITALISED}[a-z]\b(?: (?:& )?{_CAPITALISED}\b)*+(?! ?\d)"

_MONTH_FIRST = r"[A-Z][a-z]+\.? \d+\w*,? \d{4}"
_DAY_FIRST = r"\d+ [A-Z][a-z]+ \d{4}"
_ALL_DIGITS = r"\d+[/-]\d+[/-]\d+"
_DATE = f"{_MONTH_FIRST}|{_DAY_FIRST}|{_ALL_DIGITS}"

_SIGN_AND_CURRENCY = r"[-\N{MINUS SIGN}]?[$€£]?-?"
_DIGITS = r"\d++(?:,\d{3})*+(?:\.\d+)?+"
_SCALE = r"(?:%|[kM]\b| \w+illion)?+"
FIGURE = f"{_SIGN_AND_CURRENCY}{_DIGITS}{_SCALE}"

# What makes a figure the start of a sum, as " tons x $9" does in "85 tons x $95.50".
_OPERATOR = r"[-+*/:x^\N{MULTIPLICATION SIGN}\N{DIVISION SIGN}\N{MINUS SIGN}]"
_NEXT_TERM = rf"(?:!| \w+)? ?{_OPERATOR} ?[$(]*\d"
# Working counts by its result, and "8120.25 or 7990" by its last figure.
_REST_OF_SUM = rf"{_NEXT_TERM}[^=\n;]{{0,200}}= ?"
_WORD_BEFORE_LAST_FIGURE = rf" \w+ (?={FIGURE}{CLAUSE_END})"
_WORKING = rf"(?:{FIGURE}(?:{_REST_OF_SUM}|{_WORD_BEFORE_LAST_FIGURE})){{0,5}}+"

_INNER_LIST = r"\[[^][{\n]*+\]"
_LIST = rf"\[(?:[^][{{\n]|{_INNER_LIST}){{0,2000}}+\]"
_QUOTED = r"[\"'“].{1,80}?[\"'”]"


def written_like(own: object) -> str | None:
    """A pattern for the values of this one's form, in the group `value`. A number has `figure`."""
    if read_number(own) is not None:
        return rf"{_WORKING}(?P<value>(?P<figure>{FIGURE}))(?!\w|{_NEXT_TERM})"
    if isinstance(own, list):
        return rf"(?P<value>{_LIST})"
    if read_boolean(own) is not None:
        return rf"(?P<value>(?i:true|false|yes|no))(?={CLAUSE_END})"
    if isinstance(own, str) and short_text(own):
        return rf"(?P<value>{_QUOTED}|{_text_like(own)})(?!\w)"
    return None


def is_plain_words(text: str) -> bool:
    return bool(re.fullmatch("[a-z ]+", text))


def _text_like(own: str) -> str:
    """A date, a name, or else the same runs of letters and digits, as C-1043 is like C-1042."""
    if read_date(own):
        return _DATE
    if re.fullmatch(rf"{NAME}\D*", own):
        return NAME
    shape = re.escape(own)
    shape = re.sub(r"[a-z]+", "[a-z]+", shape)
    shape = re.sub(r"[A-Z]+", "[A-Z]+", shape)
    shape = re.sub(r"\d+", r"\\d+", shape)
    return f"{shape}(?={CLAUSE_END})" if is_plain_words(own) else shape
