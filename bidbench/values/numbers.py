"""Numbers: in an answer, in a spreadsheet's cell and in prose. All go through `read_digits`."""

import math
import re
from decimal import Decimal

from bidbench.values.words import short_text

_UNIT = (
    r"(?:(?:sq|square|cu|cubic|lin|linear|lane|calendar|working|work|business|us|short)\.?[ -]?)?"
    r"(?:usd|dollar|percent|pct|ton|tonne|t|lb|pound|kg|gal|gallon|ft|feet|foot|in|inch|inches|yd"
    r"|yard|mi|mile|km|meter|metre|acre|ac|sta|station|cy|cyd|bcy|ccy|lcy|sy|syd|sf|sft|cf|cft|lf"
    r"|lft|ea|each|ls|day|hour|hr|minute|week|month|year|load|truck|shift|degree|point|unit|item"
    r"|bid|bidder|row)s?\.?[23\u00b2\u00b3]?"
)
_NUMBER = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-+])?\ ?(?:us\$|usd|[$\u20ac\u00a3])?\ ?(?P<late>[-+(])?
    (?P<digits>[\d.](?:[\d.,\ ']*[\d.])?)
    (?P<exponent>e[-+]?\d{{1,3}})?\ ?(?P<close>\))?
    \ ?(?:[%'"]|{_UNIT})?(?:\ ?(?:/|per\ )\ ?{_UNIT})?(?P<last>\))?""",
    re.VERBOSE | re.ASCII,
)
_STATION = re.compile(r"(?:sta(?:tion)?\.? ?)?(\d+) ?\+ ?(\d{2,3}(?:\.\d+)?)")
_DIGITS = {
    mark: re.compile(rf"(?=\D?\d)(\d*|[1-9]\d{{0,2}}(?:[{gaps}]\d{{3}})+)(?:[{mark}](\d*))?")
    for mark, gaps in {".": ", '\u2019", ",": ". '\u2019"}.items()
}


def read_digits(text: str, decimal_mark: str) -> Decimal | None:
    """Digits alone, in groups of three or not: `1,450.5` with a point, `1.450,5` with a comma."""
    found = _DIGITS[decimal_mark].fullmatch(text)
    if not found:
        return None
    return Decimal(re.sub(r"\D", "", found[1]) + "." + (found[2] or ""))


def read_number(value: object) -> Decimal | None:
    """A JSON number, or text such as `$1,450.50`, `(12.5)` or `12.5 tons`. `5%` is 5."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return Decimal(value)
    if isinstance(value, float):
        return Decimal(repr(value)) if math.isfinite(value) else None
    found = _NUMBER.fullmatch(short_text(value))
    if not found:
        return None
    marks = "".join(found[name] or "" for name in ("open", "sign", "late", "close", "last"))
    if marks not in ("", "+", "-", "()") or (size := _unmarked(found["digits"])) is None:
        return None
    return _scaled(size, marks in ("-", "()"), found["exponent"])


def read_cell_number(text: str, decimal_mark: str) -> Decimal | None:
    """A spreadsheet's cell, where the file settles the decimal mark and no unit may follow."""
    bare = re.sub(r"[\s$'\u2019]|USD", "", text).replace("\u2212", "-")
    bare = re.sub(r"^\((.*)\)$", r"-\1", bare).removeprefix("+")
    found = re.fullmatch(r"(-?)([\d.,]+)([eE][-+]?\d{1,2})?", bare)
    size = read_digits(found[2], decimal_mark) if found else None
    return _scaled(size, bool(found[1]), found[3]) if found and size is not None else None


def read_station(value: object) -> Decimal | None:
    """`Sta. 12+50.00` is 1,250 along the line."""
    found = _STATION.fullmatch(short_text(value))
    return Decimal(found[1] + found[2]) if found else None


def _unmarked(digits: str) -> Decimal | None:
    """With nothing to settle the decimal mark, it is a comma only before exactly two digits."""
    if re.search(r"\d,\d\d$", digits):
        return None if "'" in digits else read_digits(digits, ",")
    return read_digits(digits, ".") if len({*digits} & {*", '"}) < 2 else None


def _scaled(size: Decimal, negative: bool, exponent: str | None) -> Decimal:
    """Through text, since arithmetic would round a long number."""
    return Decimal(f"{'-' * negative}{size:f}{exponent or ''}")
