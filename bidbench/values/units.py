"""Whether the unit after a number contradicts the one that was asked for.

Any words can be a unit. The table only says which spellings mean the same, and what they measure.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from bidbench.values.words import key_words

_LENGTHS = {
    "inch": 'in inche "',
    "foot": "ft feet ' lf lft lnft",
    "yard": "yd",
    "mile": "mi",
    "millimeter": "mm millimetre",
    "centimeter": "cm centimetre",
    "meter": "m metre",
    "kilometer": "km kilometre",
}
# What is measured, then each unit's spellings. One that two units share can mean either.
_SPELLINGS = {
    "length": {**_LENGTHS, "station": "sta"},
    "area": {
        "acre": "ac",
        "hectare": "ha",
        "square_foot": "sf sft sqft",
        "square_yard": "sy syd sqyd",
        "square_meter": "sqm",
    },
    "volume": {
        "gallon": "gal",
        "liter": "l litre",
        "milliliter": "ml millilitre",
        "barrel": "bbl",
        "cubic_foot": "cf cft cuft",
        "cubic_yard": "cy cyd cuyd bcy ccy lcy",
    },
    "mass": {
        "short_ton": "ton t tn us_ton",
        "long_ton": "",
        "metric_ton": "tonne t mt",
        "lb": "pound",
        "ounce": "oz",
        "kilogram": "kg kilo",
        "gram": "g",
        "milligram": "mg",
    },
    "time": {
        "millisecond": "ms msec",
        "second": "s sec",
        "minute": "min",
        "hour": "h hr",
        "calendar_day": "day d cd cal_day",
        "working_day": "day d wd work_day workday business_day weekday",
        "week": "wk",
        "month": "mo",
        "year": "yr",
    },
    "money": {
        "usd": "$ dollar us_$ us_dollar buck",
        "cad": "$ dollar c_$ ca_$ canadian_dollar",
        "aud": "$ dollar a_$ au_$ australian_dollar",
        "eur": "\u20ac euro",
        "gbp": "\u00a3 pound",
        "jpy": "\u00a5 yen",
        "cny": "\u00a5 yuan rmb",
        "inr": "\u20b9 rupee",
        "chf": "franc",
        "cent": "\u00a2",
    },
    "share": {"percent": "% pct percentage per_cent", "basis_point": "bp"},
    "temperature": {
        "celsius": "c degc degree deg \u00b0 \u00b0_c degree_c deg_c degree_celsius",
        "fahrenheit": "f degf degree deg \u00b0 \u00b0_f degree_f deg_f degree_fahrenheit",
        "kelvin": "k",
    },
    "data": {"byte": "b", "kb": "kilobyte kib", "mb": "megabyte mib", "gb": "gigabyte gib"},
    "power": {"watt": "w", "kw": "kilowatt", "mw": "megawatt", "hp": "horsepower"},
    "energy": {"kwh": "kilowatt_hour", "mwh": "megawatt_hour"},
    "pressure": {"kpa": "kilopascal", "mpa": "megapascal", "ksi": ""},
}
_RATES = {
    "mph": "mile per hour",
    "kph": "km per hour",
    "kmh": "km per hour",
    "fps": "foot per second",
    "mpg": "mile per gallon",
    "gpm": "gallon per minute",
    "cfs": "cf per second",
    "psi": "lb per sq in",
    "psf": "lb per sf",
    "pcf": "lb per cf",
}
# A key's last word can say what is measured, without saying in which unit.
_MEASURES = {
    **dict.fromkeys(("cost", "price"), "money"),
    **dict.fromkeys(("width", "depth", "height", "thickness", "distance", "speed"), "length"),
    **dict.fromkeys(("weight", "tonnage"), "mass"),
    "area": "area",
    "duration": "time",
}
_POWERS = {"area": ("square", "sq", "2"), "volume": ("cubic", "cu", "3")}

Words = tuple[str, ...]
# Each is what is measured, and the unit's name.
Meanings = frozenset[tuple[str, str]]


def _table() -> dict[Words, Meanings]:
    rows = [
        (spelling, measure, unit)
        for measure, units in _SPELLINGS.items()
        for unit, others in units.items()
        for spelling in (unit, *others.split())
    ]
    rows += [
        (spelling, measure, f"{long}_{unit}")
        for measure, (long, short, power) in _POWERS.items()
        for unit, others in _LENGTHS.items()
        for base in (unit, *others.split())
        for spelling in (f"{long}_{base}", f"{short}_{base}", f"{base}_{power}")
    ]
    table: dict[Words, Meanings] = {}
    for spelling, measure, unit in rows:
        words = tuple(spelling.split("_"))
        table[words] = table.get(words, frozenset()) | {(measure, unit)}
    return table


_TABLE = _table()
_VOCABULARY = {word for words in _TABLE for word in words}
PERCENT = _TABLE["percent",]
CURRENCY_CODES = tuple(code for code in _SPELLINGS["money"] if len(code) == 3)


@dataclass(frozen=True)
class Asked:
    """What a key's name, or a declared unit, says of a number."""

    words: Words = ()
    # None if it names no unit. Empty for a declared one that the table lacks.
    unit: Meanings | None = None
    per: Meanings = frozenset()
    measure: str | None = None

    def contradicts(self, written: str) -> bool:
        above, below = _halves(written)
        unit, per = _first_unit(above), _first_unit(below)
        if self.per and per and not self.per & per:
            return True
        if not above or (not unit and set(above) & set(self.words)):
            return False
        measures = {measure for measure, _ in unit}
        if self.unit is not None:
            return not self.unit & unit and not ("money" in measures and self._is_price_per_unit)
        is_share = measures == {"share"} and self.measure != "money"
        return bool(self.measure and unit) and self.measure not in measures and not is_share

    @property
    def _is_price_per_unit(self) -> bool:
        """As `price_ton` is, and `price_usd` is not."""
        measures = {measure for measure, _ in self.unit or ()}
        is_price = {"price", "cost", "rate"} & {*self.words}
        return bool(is_price) and not measures & {"share"} and measures != {"money"}


@lru_cache(maxsize=4096)
def declared(unit: str) -> Asked:
    above, below = _halves(unit)
    return Asked(above, _first_unit(above), _first_unit(below))


@lru_cache(maxsize=4096)
def named_by(key: str) -> Asked:
    """The unit that ends a key, as in `surface_tons`, or is a plural in it: `days_charged`."""
    spelt = key_words(key.replace("%", " percent "))
    above, below = _halves(" ".join(spelt))
    measure = _MEASURES.get(above[-1]) if above else None
    endings = (above[-size:] for size in (3, 2, 1))
    phrase = next((words for words in endings if words in _TABLE), ())
    if not phrase and not measure:
        phrase = next(((w,) for w in above if w + "s" in spelt and (w,) in _TABLE), ())
        phrase = phrase or next(((w,) for w in above if w in ("percent", "pct")), ())
    is_unit = phrase and _is_unit_in_key(phrase, above, spelt)
    return Asked(above + below, _TABLE[phrase] if is_unit else None, _first_unit(below), measure)


def _is_unit_in_key(phrase: Words, above: Words, spelt: list[str]) -> bool:
    """`last_month` and `last_30_days` are periods, `price_min` a least, and `bid_b` a label."""
    word = phrase[-1]
    if (len(word) == 1 and word not in "mts23") or (len(word) == 1 and len(above) == 1):
        return False
    before = above[: above.index(phrase[0])]
    if before and before[-1].isdigit() and any(kind == "time" for kind, _ in _TABLE[phrase]):
        return False
    periods = ("min", "second", "minute", "hour", "day", "weekday", "week", "month", "year")
    return word not in periods or word + "s" in spelt


def is_percent(written: str) -> bool:
    return bool(_first_unit(_halves(written)[0]) & PERCENT)


@lru_cache(maxsize=4096)
def _halves(unit: str) -> tuple[Words, Words]:
    """The words before and after "per", in the singular."""
    text = unit.lower().translate(str.maketrans({"\u00b2": "2", "\u00b3": "3", "/": " per "}))
    text = re.sub(r"(?<=\b[a-z])\.(?=[a-z]\b)", "", text).replace("per cent", "percent")
    text = re.sub(r"(\w+) \((\w+)\)", r"\2 \1", text)
    text = re.sub(r"(?<=\w) an? (?=\w)", " per ", text)
    text = re.sub(r"[a-z]+", lambda word: _RATES.get(word[0], word[0]), text)
    words = [_singular(word) for word in re.findall(r"[^\W\d_]+|\d+|[^\w\s.,()^-]", text)]
    cut = words.index("per") if "per" in words else len(words)
    return tuple(words[:cut]), tuple(words[cut + 1 :])


def _singular(word: str) -> str:
    return word if word in _VOCABULARY or len(word) < 3 else word.removesuffix("s")


def _first_unit(words: Words) -> Meanings:
    """Other words may stand around it, as in `compacted cubic yards of base`."""
    phrases = (words[start : start + size] for start in range(len(words)) for size in (3, 2, 1))
    return next((_TABLE[phrase] for phrase in phrases if phrase in _TABLE), frozenset())
