"""Naming a day by the events of the job, as people on it do."""

import random
from dataclasses import dataclass
from datetime import date

from .._common import WEEKDAYS, long_date, spelled
from ._diary_facts import Day

# The diary's name for an event, and the name by which it is recalled.
EVENTS = (
    ("the wage interviews", "the interviews about wages"),
    ("the federal inspection", "the federal inspector's visit"),
    ("the safety stand-down", "the stand-down"),
    ("the partnering meeting", "the partnering session"),
    ("the scale check", "the checking of the scales"),
    ("the erosion audit", "the audit of erosion controls"),
    ("the commissioner's tour", "the commissioner's visit"),
    ("the north abutment pour", "the pour at the north abutment"),
    ("the south abutment pour", "the pour at the south abutment"),
    ("the pier cap pour", "the pouring of the pier cap"),
    ("the test pile restrike", "the restrike"),
    ("the nuclear gauge calibration", "the calibration"),
    ("the neighborhood open house", "the open house"),
    ("the first traffic switch", "the earlier of the two traffic switches"),
    ("the second traffic switch", "the later of the two traffic switches"),
    ("the drone survey", "the drone flight"),
    ("the spill drill", "the practice for a spill"),
    ("the nesting bird survey", "the search for nests"),
    ("the railroad walk-through", "the walk with the railroad"),
    ("the stockpile count", "the counting of the stockpiles"),
    ("the office trailer move", "the moving of the trailer"),
    ("the night sign review", "the review of the signs by night"),
    ("the culvert video", "the filming of the culvert"),
    ("the fire marshal's call", "the fire marshal's visit"),
    ("the student field trip", "the students' visit"),
    ("the well sampling", "the sampling of the wells"),
)


@dataclass(frozen=True)
class Event:
    day: date
    name: str
    recalled_as: str


def draw_events(rng: random.Random, days: list[Day]) -> list[Event]:
    """Spread over the job, with the first in its first week."""
    ordinary = [day.date for day in days if day.ordinary]
    names = rng.sample(EVENTS, len(EVENTS))
    switches = iter([pair for pair in EVENTS if "switch" in pair[0]])
    names = [next(switches) if "switch" in pair[0] else pair for pair in names]
    stride = len(ordinary) // len(names)
    return [
        Event(ordinary[place * stride + rng.randint(1, stride - 1)], *pair)
        for place, pair in enumerate(names)
    ]


def day_name(rng: random.Random, day: date, events: list[Event], *, written: date) -> str:
    near = [event for event in events if event.day < written and abs((day - event.day).days) < 7]
    if not near or rng.random() < 0.1:
        return long_date(day)
    event = rng.choice(near)
    gap, name = (day - event.day).days, rng.choice((event.name, event.recalled_as))
    side = "after" if gap > 0 else "before"
    if abs(gap) <= 1:
        return f"the day {side if gap else 'of'} {name}"
    if rng.random() < 0.4:
        return f"the day {spelled(abs(gap))} days {side} {name}"
    same_week = 0 <= event.day.weekday() + gap < 7
    week = "the same week as" if same_week else f"the week {side} that of"
    return f"the {WEEKDAYS[day.weekday()]} of {week} {name}"
