"""What the text in a bid tabulation's cells means."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from functools import lru_cache

from bidbench.authoring.drafting.names import unaccented
from bidbench.authoring.forecast.market import Item
from bidbench.values.dates import read_cell_date
from bidbench.values.numbers import read_cell_number

_MONEY = re.compile(r"\$ ?[\d,.]*\d|(?:(?<=\bmax)|(?<=\bmin))[\s._:]*\d[\d,.]{2,}\d", re.I)
_ESTIMATE = re.compile(
    r"\beng(r|ineer|ineering)?s? ?(cost )?(est(imate[ds]?)?|opinion)\b|\bprobable( \w+)? costs?\b"
    r"|^estimate[ds]?\b|estimate[ds]?( (cost|price|amount|total)s?)?$"
    r"|^(agency|state|owners?|city|county|[a-z]{0,4}dot)? ?estd?$|^(ee|opcc?|engineers?)$"
    r"|^[a-z]{1,4}dot$|\b(department|dept) of transportation$"
)
_ESTIMATE_RANKS = frozenset({"e", "ee", "eng", "est", "engest", "estimate"})
_LEGAL_FORM = re.compile(r"( (inc|incorporated|llc|ltd|co|company|corp|corporation))+$")
_UNMEASURED = re.compile(
    r"l?sum|ls|lump(sum)?|(us)?(dlr|dol|doll|dollar)s?|usd|cad|eur|gbp|(us)?[$\u20ac\u00a3]"
    r"|\$d(ay)?|al|allow(ance)?|allw|alw|fa|forceacc(oun)?t|est"
)
_ALLOWANCE = re.compile(r"\b(ALLOWANCES?|BUDGET|CONTINGENCY|FORCE ACCOUNT)\b")
_COUNTY_WORDS = {"SAINT": "ST", "SAINTE": "STE", "FORT": "FT", "MOUNT": "MT"} | dict.fromkeys(
    ("COUNTY", "COUNTIES", "CO", "CNTY", "PARISH", "OF"), ""
)
_MAX_NUMBER = 10**12


def spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


@lru_cache(maxsize=1 << 14)
def vendor_key(name: str) -> str:
    """The same for "Oak & Elm Co., Inc." and "OAK AND ELM"."""
    return _LEGAL_FORM.sub("", _words(name)).replace(" ", "")


def _words(name: str) -> str:
    plain = re.sub("[.'`\u2018\u2019]", "", spaced(name).casefold()).replace("&", " and ")
    return " ".join(re.findall(r"[^\W_]+", plain))


def is_estimate(vendor: str, rank: str) -> bool:
    """A name with a legal form, such as Best Estimate, Inc., is a company's."""
    if _words(rank).replace(" ", "") in _ESTIMATE_RANKS:
        return True
    words = _words(re.sub(r"\d", "", vendor))
    parts = (words, *map(_words, re.split(r"[(:,]| - ", vendor)[:1]))
    return not _LEGAL_FORM.search(words) and any(map(_ESTIMATE.search, parts))


@lru_cache(maxsize=1 << 12)
def county_key(text: str) -> str:
    """The same for "St. Clair" and "SAINT CLAIR COUNTY", and for a list in any order."""
    names = set()
    for name in re.split(r"[,;/&]|\bAND\b", unaccented(text).upper()):
        words = re.findall(r"[^\W_]+", name)
        names.add("".join(_COUNTY_WORDS.get(word, word) for word in words).lstrip("0"))
    return ",".join(sorted(names - {""})) or spaced(text).upper()


@lru_cache(maxsize=1 << 16)
def item(description: str, unit: str) -> Item:
    """Dollar amounts are masked, because a cap on an item is a share of the agency's estimate."""
    masked = _MONEY.sub(" [masked]", spaced(description))
    return Item(spaced(masked).upper(), spaced(unit).upper())


@lru_cache(maxsize=1 << 16)
def is_comparable(item: Item) -> bool:
    """Lump sums, allowances, one-offs and time bids mean something else on each contract."""
    return not (
        _UNMEASURED.fullmatch(re.sub(r"[\s./()-]", "", item.unit.lower()))
        or _ALLOWANCE.search(item.description)
        or item.description.startswith(("_", "MOBILIZATION"))
        or "DAYS OF CONTRACT TIME" in item.description
    )


def work_classes(classification: str) -> str:
    """Without the number before each class, which is the estimate in thousands."""
    return spaced(re.sub(r"(?<![\w-])\$?\d[\d,.]*|\d[\d,.]{2,}", "", classification))


def county_of(contract: str) -> str:
    """Where a contract number starts with a five-digit control section, its first two digits."""
    return county_key(contract[:2]) if re.match(r"\d{5}-", contract) else ""


@lru_cache(maxsize=1 << 16)
def number(text: str, decimal_mark: str) -> float:
    """Raises ValueError for anything but one number."""
    value = read_cell_number(text, decimal_mark)
    if value is None or abs(value) > _MAX_NUMBER:
        raise ValueError(text)
    return float(value)


@lru_cache(maxsize=1 << 16)
def number_readings(text: str) -> frozenset[Decimal]:
    """What it is with a decimal point and with a decimal comma. 1.234 has two readings."""
    return frozenset(n for mark in ".," if (n := read_cell_number(text, mark)) is not None)


def date_in(label: str) -> date | None:
    """A date written year first in a file's or sheet's name."""
    found = re.search(r"(?<!\d)((?:19|20)\d\d)[-_. ]?(\d\d)[-_. ]?(\d\d)(?!\d)", label)
    return read_cell_date("-".join(found.groups()), day_first=False) if found else None


def dates(texts: Collection[str], order: str | None, named: date | None) -> dict[str, date]:
    """Read one file's dates in one order, which the day in its name may settle.

    Raises ValueError with what to tell the user.
    """
    orders = [order] if order else ["mdy", "dmy"]
    readings = [{text: read_cell_date(text, o == "dmy") for text in texts} for o in orders]
    whole = [
        {text: day for text, day in reading.items() if day}
        for reading in readings
        if all(reading.values())
    ]
    if not whole:
        bad = next(text for text, day in readings[0].items() if day is None)
        raise ValueError(f"{bad!r:.40} is not a date like the others. Write it as YYYY-MM-DD.")
    whole = [reading for reading in whole if set(reading.values()) == {named}] or whole
    if unclear := [text for text in texts if whole[0][text] != whole[-1][text]]:
        raise ValueError(
            f"{unclear[0]!r} could have its month or its day first. "
            "Say which with `--date-order mdy` or `--date-order dmy`."
        )
    return whole[0]
