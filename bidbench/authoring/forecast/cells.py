"""What the text in a bid tabulation's cells means."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date
from functools import lru_cache

from bidbench.authoring.forecast.market import Item
from bidbench.values.dates import read_cell_date
from bidbench.values.numbers import read_cell_number

_MONEY = re.compile(r"\$ ?[\d,.]*\d|(?:(?<=\bmax)|(?<=\bmin))[\s._:]*\d[\d,.]{2,}\d", re.I)
_ESTIMATE = re.compile(r"(eng(r|ineer)?s?|agency|state|owners?)?est(imate)?d?|engineer")
_LEGAL_FORM = re.compile(r"( (inc|incorporated|llc|ltd|co|company|corp|corporation))+$")
_UNMEASURED = frozenset({"lsum", "ls", "lumpsum", "lump", "dlr", "dol", "dollar", "dollars"})
_MAX_NUMBER = 10**12


def spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


@lru_cache(maxsize=1 << 14)
def vendor_key(name: str) -> str:
    """The same for "Oak & Elm Co., Inc." and "OAK AND ELM"."""
    words = re.sub("[.'\u2019]", "", spaced(name).casefold()).replace("&", " and ")
    return _LEGAL_FORM.sub("", " ".join(re.findall(r"\w+", words))).replace(" ", "")


def is_estimate(vendor: str) -> bool:
    return bool(_ESTIMATE.fullmatch(vendor))


@lru_cache(maxsize=1 << 16)
def item(description: str, unit: str) -> Item:
    """Dollar amounts are masked, because a cap on an item is a share of the agency's estimate."""
    masked = _MONEY.sub(" [masked]", spaced(description))
    return Item(spaced(masked).upper(), spaced(unit).upper())


@lru_cache(maxsize=1 << 16)
def is_comparable(item: Item) -> bool:
    """Lump sums, allowances, one-offs and time bids mean something else on each contract."""
    return not (
        re.sub(r"\W", "", item.unit.lower()) in _UNMEASURED
        or item.description.startswith(("_", "MOBILIZATION"))
        or "DAYS OF CONTRACT TIME" in item.description
    )


def work_classes(classification: str) -> str:
    """Without the number before each class, which is the estimate in thousands."""
    return spaced(re.sub(r"(?<![\w-])\$?\d[\d,.]*|\d[\d,.]{2,}", "", classification))


def county_of(contract: str) -> str:
    """Where a contract number starts with a five-digit control section, its first two digits."""
    return contract[:2] if re.match(r"\d{5}-", contract) else ""


@lru_cache(maxsize=1 << 16)
def number(text: str, decimal_mark: str) -> float:
    """Raises ValueError for anything but one number."""
    value = read_cell_number(text, decimal_mark)
    if value is None or abs(value) > _MAX_NUMBER:
        raise ValueError(text)
    return float(value)


def date_in(label: str) -> date | None:
    """A date written year first in a file's or sheet's name."""
    found = re.search(r"(?<!\d)((?:19|20)\d\d)[-_. ]?(\d\d)[-_. ]?(\d\d)(?!\d)", label)
    return read_cell_date("-".join(found.groups()), day_first=False) if found else None


def dates(texts: Collection[str], order: str | None) -> dict[str, date]:
    """Read one file's dates in one order. Raises ValueError with what to tell the user."""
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
    if unclear := [text for text in texts if whole[0][text] != whole[-1][text]]:
        raise ValueError(
            f"{unclear[0]!r} could have its month or its day first. "
            "Say which with `--date-order mdy` or `--date-order dmy`."
        )
    return whole[0]
