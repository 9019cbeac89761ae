"""Whether one written value means the expected one."""

import re
from decimal import Decimal

from bidbench.values.dates import read_clock, read_moment, read_month
from bidbench.values.numbers import SCALES, read_number, read_quantity, read_station
from bidbench.values.units import PERCENT, Asked, declared, is_percent
from bidbench.values.words import fold, read_boolean, same_name

# Forgives the last digits of binary arithmetic, and not a cent in ten billion dollars.
FLOAT_NOISE = Decimal("1e-13")
_LEAST_NOISE = Decimal("1e-10")
_FRACTIONS = {"fraction", "probability", "ratio", "proportion"}
_NOTHING = ("null", "none", "n/a")
# Other expected text is a name or an id, even if it is all digits: 0010 is not 10.
_AMOUNT = re.compile(r"-?(?:\$[\d,]+(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|[\d.]+%)")
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
# What expected text must look like to be read as more than text, and its reader.
FORMS = (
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


def wrong_unit(given: object, asked: Asked) -> bool:
    quantity = read_quantity(given) if isinstance(given, str) else None
    if quantity is None or (is_percent(quantity.unit) and _FRACTIONS & {*asked.words}):
        return False
    return asked.contradicts(quantity.unit)


def as_asked(given: object, asked: Asked, expected: float) -> object:
    """A written quantity as a number on the scale of the expected one. It has one reading."""
    if not isinstance(given, str) or (quantity := read_quantity(given)) is None:
        return given
    if is_percent(quantity.unit) and asked.unit != PERCENT:
        is_small = abs(expected) < 1 or (expected == 1 and isinstance(expected, float))
        if is_small or _FRACTIONS & {*asked.words}:
            return f"{quantity.number / 100:f}"
    # Under `sales_millions`, 1.2 million is 1.2.
    named = {SCALES.get(word) for word in asked.words if word not in ("m", "mm", "b")}
    return f"{quantity.figure:f}" if SCALES.get(quantity.scale, 1) in named else given


def same_text(expected: str, given: object) -> bool:
    if isinstance(given, str) and same_name(expected, given):
        return True
    if (yes := read_boolean(expected)) is not None:
        return read_boolean(given) is yes
    is_amount = _AMOUNT.fullmatch(expected) or (
        _DECIMAL.fullmatch(expected) and not isinstance(given, str)
    )
    if is_amount and (amount := read_quantity(expected)) is not None:
        unit = declared(amount.unit) if amount.unit else Asked()
        return same_number(amount.number, given) and not wrong_unit(given, unit)
    return any(
        form.fullmatch(expected) and (meant := read(expected)) is not None and read(given) == meant
        for form, read in FORMS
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
