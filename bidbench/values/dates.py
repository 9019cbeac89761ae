"""Days and times: in an answer and in a spreadsheet's cell. All days go through `_day`."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from bidbench.values.words import short_text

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
_CELL_CLOCK = re.compile(
    r"(?:\bat |(?<=\d)t)?(?:\d\d?:\d\d[:.\d]*(?: ?[ap]\.?m\b\.?)?|\b\d\d? ?[ap]\.?m\b\.?)"
    r"(?: ?(?:z|utc|[a-z]{1,3}t)\b)?(?: ?[-+]\d\d:?(?:\d\d)?$)?"
)
_EXCEL_EPOCH = date(1899, 12, 30)
# In a cell, a year of two digits from this one on is in the 1900s.
_FIRST_OLD_YEAR = 2077


def read_date(value: object) -> date | None:
    """A day. `01/02/2031` is 2 January, as in the US, and `01.02.2031` could be either."""
    moment = read_moment(value)
    return moment.date() if moment and moment.time() == time() else None


def read_moment(value: object) -> datetime | None:
    """A day with an optional time of day, in no zone or in UTC."""
    text = short_text(value)
    both = _DATE_AND_CLOCK.fullmatch(text)
    day, clock = (_day(both[1]), read_clock(both[2])) if both else (_day(text), time())
    return datetime.combine(day, clock) if day and clock is not None else None


def read_cell_date(value: str, day_first: bool) -> date | None:
    """A spreadsheet's cell, where the file settles the order. A time of day is passed over."""
    text = short_text(value)
    if re.fullmatch(r"[2-6]\d{4}(\.\d*)?", text):
        return _EXCEL_EPOCH + timedelta(days=int(text[:5]))
    text = _CELL_CLOCK.sub(" ", text).strip(" ,-")
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)(?:t?\d{4,6}z?)?$", r"\1-\2-\3", text)
    day = _day(re.sub(r"(?<=\d)(?=[a-z]{3})|(?<=[a-z])(?=\d)|'", " ", text), day_first)
    if day and day.year >= _FIRST_OLD_YEAR and str(day.year) not in text:
        return day.replace(year=day.year - 100)
    return day


def read_month(value: object) -> date | None:
    """The first day of `2031-06`, `06/2031` or `June 2031`."""
    parts = re.split(r"\.?,? |[-/]", short_text(value))
    if len(parts) != 2:
        return None
    year, month = parts if re.fullmatch(r"\d{4}", parts[0]) else parts[::-1]
    return _date(year, month, "1") if len(year) == 4 else None


def read_clock(value: object) -> time | None:
    """`14:00` or `2 p.m.`"""
    found = _CLOCK.fullmatch(short_text(value))
    if not found or not (found[2] or found[4]):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4]:
        hour = hour % 12 + 12 * (found[4] == "p") if 1 <= hour <= 12 else 24
    with suppress(ValueError):
        return time(hour, minute, second)
    return None


def _day(text: str, day_first: bool | None = None) -> date | None:
    """If the order is not given, the month is first where it can be."""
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
    elif day_first is not None and (first + second).isdigit():
        readings = [_date(third, second, first) if day_first else _date(third, first, second)]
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
