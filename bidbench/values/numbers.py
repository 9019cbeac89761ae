"""Numbers: in an answer, in a spreadsheet's cell and in prose. All go through `read_digits`."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from bidbench.values.units import CURRENCY_CODES
from bidbench.values.words import short_text

SCALES = {
    **dict.fromkeys(("hundred",), 10**2),
    **dict.fromkeys(("k", "thousand", "grand"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "million"), 10**6),
    **dict.fromkeys(("b", "bn", "billion"), 10**9),
    **dict.fromkeys(("trillion",), 10**12),
    "dozen": 12,
}
_SIGN = r"(?:[a-z]{0,2}\$|[\u00a3\u00a5\u20a0-\u20bf])"
_NUMBER = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-+])?\ ?
    (?P<currency>(?:{"|".join(CURRENCY_CODES)})(?:\ ?{_SIGN})?|{_SIGN})?\ ?(?P<late>[-+(])?
    (?P<digits>[0-9.](?:[0-9.,\ ']*[0-9.])?)(?P<exponent>e[-+]?[0-9]{{1,3}})?\ ?(?P<close>\))?
    (?P<unit>(?:[^\d()]|(?<=[a-z^])[23]\b|(?:(?<=per\ )|(?<=[a-z]/))\d+|\([^\d()]*\))*?)
    (?P<last>\))?""",
    re.VERBOSE,
)
# What follows the number makes it a bound, a guess or one of several, or is no word at all.
_NO_UNIT = re.compile(
    r"\b(?:or|to|and|but|not|if|unless|plus|minus|ish|about|around|approx\w*|roughly|maybe|perhaps"
    r"|possibly|probably|est|estimated?|at (?:least|most)|max|maximum|minimum|more|less|fewer|over"
    r"|under|negative|half|halves|thirds?|quarters? of|squared|cubed|pi)\b"
    r"|[?+<>~=*!;|\u00b1\u2264\u2265\u2248\u00bc-\u00be\u2150-\u215e\u03c0]|^[\u00b2\u00b3]|^[-.,]*$"
)
_MAX_UNIT_WORDS = 6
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


class Quantity(NamedTuple):
    # As written, before any scale.
    figure: Decimal
    # A word of SCALES, or nothing.
    scale: str = ""
    # Its currency, and the words that follow it.
    unit: str = ""

    @property
    def number(self) -> Decimal:
        return self.figure * SCALES[self.scale] if self.scale else self.figure


def read_number(value: object) -> Decimal | None:
    """The number of a quantity, whatever its unit. `5%` is 5."""
    return None if (quantity := read_quantity(value)) is None else quantity.number


def read_quantity(value: object) -> Quantity | None:
    """A JSON number, or text such as `$1,450.50`, `(12.5)`, `1.2 million` or `45 mph`."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return Quantity(Decimal(value))
    if isinstance(value, float):
        return Quantity(Decimal(repr(value))) if math.isfinite(value) else None
    found = _NUMBER.fullmatch(short_text(value).removesuffix("."))
    if not found:
        return None
    marks = "".join(found[name] or "" for name in ("open", "sign", "late", "close", "last"))
    if marks not in ("", "+", "-", "()") or (size := _unmarked(found["digits"])) is None:
        return None
    unit, currency = found["unit"].strip(), found["currency"] or ""
    if unit and (_NO_UNIT.search(unit) or len(unit.split()) > _MAX_UNIT_WORDS):
        return None
    scale, _, rest = unit.partition(" ")
    scale = scale.removesuffix("s") if len(scale) > 3 else scale
    # Without a currency or a capital, these are metres, millimetres and bytes.
    is_measure = scale in ("m", "mm", "b") and not (currency or re.search(r"\d[MB]", str(value)))
    if scale not in SCALES or is_measure:
        scale, rest = "", unit
    figure = _scaled(size, marks in ("-", "()"), found["exponent"])
    # A code after a sign settles it: $5 CAD.
    named = "" if rest[:3] in CURRENCY_CODES else currency
    return Quantity(figure, scale, f"{named} {rest}".strip())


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
    return Decimal(f"{'-' if negative else ''}{size:f}{exponent or ''}")
