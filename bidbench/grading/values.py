"""Reading one value as people write it. Each reader gives None unless it is sure."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache

# No number, date or time is longer, which also keeps every pattern here quick.
MAX_SCALAR_LENGTH = 80

_PLAIN = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u2033", '"')
    | dict.fromkeys("\u200b\u00ad\ufeff", "")
)
_UNIT = (
    r"(?:(?:sq|square|cu|cubic|lin|linear|lane|calendar|working|work|business|us|short)\.?[ -]?)?"
    r"(?:usd|dollar|percent|pct|ton|tonne|t|lb|pound|kg|gal|gallon|ft|feet|foot|in|inch|inches|yd"
    r"|yard|mi|mile|km|meter|metre|acre|ac|sta|station|cy|cyd|bcy|ccy|lcy|sy|syd|sf|sft|cf|cft|lf"
    r"|lft|ea|each|ls|day|hour|hr|minute|week|month|year|load|truck|shift|degree|point|unit|item"
    r"|bid|bidder|row)s?\.?[23\u00b2\u00b3]?"
)
_NUMBER = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-+])?\ ?(?:us\$|usd|[$\u20ac\u00a3])?\ ?(?P<late>[-+(])?
    (?:(?P<point>(?:[1-9]\d{{0,2}}(?P<gap>[,\ '])\d{{3}}(?:(?P=gap)\d{{3}})*|\d+)(?:\.\d*)?|\.\d+)
      |(?P<comma>(?:[1-9]\d{{0,2}}(?:[.\ ]\d{{3}})+|\d+),\d\d))
    (?P<exponent>e[-+]?\d{{1,3}})?\ ?(?P<close>\))?
    \ ?(?:[%'"]|{_UNIT})?(?:\ ?(?:/|per\ )\ ?{_UNIT})?(?P<last>\))?""",
    re.VERBOSE | re.ASCII,
)
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.0+)?)?)? ?(?:([ap])\.? ?m\.?)?")
_DATE_AND_CLOCK = re.compile(
    r"(.*\d)(?:t|,? (?:at )?)(\d\d?:\d\d.*?|\d\d? ?[ap]\.? ?m\.?)(?: ?z| utc|\+00:?00)?"
)
_STATION = re.compile(r"(?:sta(?:tion)?\.? ?)?(\d+) ?\+ ?(\d{2,3}(?:\.\d+)?)")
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


def read_number(value: object) -> Decimal | None:
    """A JSON number, or text such as `$1,450.50`, `(12.5)` or `12.5 tons`. `5%` is 5."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return Decimal(value)
    if isinstance(value, float):
        return Decimal(repr(value)) if math.isfinite(value) else None
    found = _NUMBER.fullmatch(_short(value))
    if not found:
        return None
    marks = "".join(found[name] or "" for name in ("open", "sign", "late", "close", "last"))
    if marks not in ("", "+", "-", "()"):
        return None
    digits = found["point"] or found["comma"].replace(".", "").replace(",", ".")
    sign = "-" if marks in ("-", "()") else ""
    return Decimal(sign + re.sub("[, ']", "", digits) + (found["exponent"] or ""))


def read_boolean(value: object) -> bool | None:
    """True, false, yes or no. Never 1 or 0."""
    return value if isinstance(value, bool) else _YES_NO.get(_short(value).rstrip("."))


def read_date(value: object) -> date | None:
    """A day. `01/02/2031` is 2 January, as in the US, and `01.02.2031` could be either."""
    moment = read_moment(value)
    return moment.date() if moment and moment.time() == time() else None


def read_moment(value: object) -> datetime | None:
    """A day with an optional time of day, in no zone or in UTC."""
    text = _short(value)
    both = _DATE_AND_CLOCK.fullmatch(text)
    day, clock = (_day(both[1]), read_clock(both[2])) if both else (_day(text), time())
    return datetime.combine(day, clock) if day and clock is not None else None


def read_month(value: object) -> date | None:
    """The first day of `2031-06`, `06/2031` or `June 2031`."""
    parts = re.split(r"\.?,? |[-/]", _short(value))
    if len(parts) != 2:
        return None
    year, month = parts if re.fullmatch(r"\d{4}", parts[0]) else parts[::-1]
    return _date(year, month, "1") if len(year) == 4 else None


def read_clock(value: object) -> time | None:
    """`14:00` or `2 p.m.`"""
    found = _CLOCK.fullmatch(_short(value))
    if not found or not (found[2] or found[4]):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4]:
        hour = hour % 12 + 12 * (found[4] == "p") if 1 <= hour <= 12 else 24
    with suppress(ValueError):
        return time(hour, minute, second)
    return None


def read_station(value: object) -> Decimal | None:
    """`Sta. 12+50.00` is 1,250 along the line."""
    found = _STATION.fullmatch(_short(value))
    return Decimal(found[1] + found[2]) if found else None


def _short(value: object) -> str:
    return plain(value) if isinstance(value, str) and len(value) <= MAX_SCALAR_LENGTH else ""


def _day(text: str) -> date | None:
    words = re.findall(
        r"[^\s,./()-]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of)\b", "", text)
    )
    weekdays = [n for word in words if (n := _position(word, _WEEKDAYS))]
    parts = [word for word in words if not _position(word, _WEEKDAYS)]
    if len(parts) != 3:
        return None
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        readings = [_date(first, second, third)]
    else:
        readings = [_date(third, first, second), _date(third, second, first)]
    days = [day for day in readings if day]
    if not days or (len(set(days)) > 1 and "." in text):
        return None
    return days[0] if set(weekdays) <= {days[0].isoweekday()} else None


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) in (2, 4) and len(day) <= 2 and (year + day).isdecimal():
        with suppress(ValueError):
            number = _position(month, _MONTHS) or int(month)
            return date(int(year) + 2000 * (len(year) == 2), number, int(day))
    return None


def _position(word: str, names: list[str]) -> int | None:
    """Of the name that `word` is, or is short for, counting from 1."""
    found = (n for n, name in enumerate(names, 1) if len(word) >= 3 and name.startswith(word))
    return next(found, None)
