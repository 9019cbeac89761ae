"""Whether one written value means the expected one."""

import re
from decimal import Decimal

from bidbench.values.dates import read_clock, read_moment, read_month
from bidbench.values.numbers import read_number, read_station
from bidbench.values.words import fold, read_boolean

# Forgives the last digits of binary arithmetic, and not a cent in ten billion dollars.
FLOAT_NOISE = Decimal("1e-13")
_LEAST_NOISE = Decimal("1e-10")
_NOTHING = ("null", "none", "n/a")
# Other expected text is a name or an id, even if it is all digits: 0010 is not 10.
_AMOUNT = re.compile(r"-?(?:\$[\d,]+(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|[\d.]+%)")
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
# What expected text must look like to be read as more than text, and its reader.
_FORMS = (
    (re.compile(r".*\+.*"), read_station),
    (re.compile(r".*\b\d{4}\b.*"), read_moment),
    (re.compile(r"(?:19|20)\d\d-\d\d|[A-Za-z]+ (?:19|20)\d\d"), read_month),
    (re.compile(r"\d\d:\d\d(?::\d\d)?|[\d:]+ ?[AaPp]\.?[Mm]\.?"), read_clock),
)


def same_number(expected: float | Decimal, given: object, tolerance: float = 0) -> bool:
    want, got = Decimal(str(expected)), read_number(given)
    if got is None:
        return False
    whole = want == want.to_integral_value() and got == got.to_integral_value()
    noise = 0 if whole else max(abs(want) * FLOAT_NOISE, min(_LEAST_NOISE, abs(want) / 10**6 or 1))
    return abs(got - want) <= Decimal(str(tolerance)) + noise


def same_text(expected: str, given: object) -> bool:
    if isinstance(given, str) and fold(given) == fold(expected):
        return True
    if (yes := read_boolean(expected)) is not None:
        return read_boolean(given) is yes
    is_amount = _AMOUNT.fullmatch(expected) or (
        _DECIMAL.fullmatch(expected) and not isinstance(given, str)
    )
    if is_amount and (amount := read_number(expected)) is not None:
        return same_number(amount, given)
    return any(
        form.fullmatch(expected) and (meant := read(expected)) is not None and read(given) == meant
        for form, read in _FORMS
    )


def same_value(expected: object, given: object, tolerance: float = 0) -> bool:
    """For an expected number, text, boolean or null."""
    if isinstance(expected, bool):
        return read_boolean(given) is expected
    if isinstance(expected, int | float):
        return same_number(expected, given, tolerance)
    if isinstance(expected, str):
        return same_text(expected, given)
    return given is None or (isinstance(given, str) and fold(given) in _NOTHING)
