"""A winter of calls that revise the culverts and set, move and cancel local events."""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum, auto

from .._common import draw_date
from ._culvert_facts import YEAR, Culvert

CALL_COUNT = 80


class Need(StrEnum):
    ROAD = auto()
    STREAM = auto()
    CREW = auto()


OCCASIONS = {
    Need.ROAD: ("bicycle race", "house move", "cattle drive", "turbine haul", "tractor parade"),
    Need.STREAM: ("mussel survey", "dye trace", "fish count", "dam release"),
    Need.CREW: ("safety course", "crane inspection", "trade show"),
}


class Change(StrEnum):
    ROCK = auto()
    SOIL = auto()
    LENGTH = auto()
    SPAN = auto()
    BACKFILL = auto()
    WEEKDAY_CHARGE = auto()
    WEEKEND_CHARGE = auto()
    ANNOUNCE = auto()
    SHIFT = auto()
    PROLONG = auto()
    RELOCATE = auto()
    STRIKE = auto()


SITE_AMOUNTS = {
    Change.ROCK: (30, 40, 50, 60),
    Change.SOIL: (-140, -110, -80, 90, 120, 160),
    Change.LENGTH: (-8, -4, 4, 8, 12),
    Change.SPAN: (-2, 2),
    Change.BACKFILL: (-1, 1),
    Change.WEEKDAY_CHARGE: (-75, -50, 100, 150, 225),
    Change.WEEKEND_CHARGE: (0, 50, 125, 200),
}


@dataclass(frozen=True)
class Occasion:
    """It starts on `first`, or else `gap_days` after the last day of the occasion it follows."""

    name: str
    need: Need
    site: int
    days: int
    first: date
    follows: str | None = None
    gap_days: int = 0


@dataclass(frozen=True)
class Call:
    day: date
    change: Change
    site: int = 0
    amount: int = 0
    other_site: int = 0
    occasion: Occasion | None = None
    strikes: date | None = None


@dataclass(frozen=True)
class Revised:
    culverts: dict[int, Culvert]
    occasions: dict[str, Occasion]

    def period(self, name: str) -> tuple[date, date]:
        occasion = self.occasions[name]
        first = occasion.first
        if occasion.follows:
            first = self.period(occasion.follows)[1] + timedelta(occasion.gap_days)
        return first, first + timedelta(occasion.days - 1)

    def periods(self, need: Need, site: int | None = None) -> list[tuple[date, date]]:
        wanted = (o for o in self.occasions.values() if o.need is need and site in (None, o.site))
        return [self.period(occasion.name) for occasion in wanted]


def draw_calls(rng: random.Random, site_count: int) -> list[Call]:
    season = (date(YEAR, 4, 4) - timedelta(back) for back in range(125, -1, -1))
    closed = (date(YEAR - 1, 12, 25), date(YEAR, 1, 1))
    days = sorted(
        rng.sample([d for d in season if d.weekday() < 5 and d not in closed], CALL_COUNT)
    )
    names = [(name, need) for need, group in OCCASIONS.items() for name in group]
    announcing = dict(
        zip(rng.sample(days[:40], len(names)), rng.sample(names, len(names)), strict=True)
    )
    calls: list[Call] = []
    for day in days:
        known = [c.occasion for c in calls if c.occasion and c.change is Change.ANNOUNCE]
        site, other = rng.sample(range(1, site_count + 1), 2)
        struck = {call.strikes for call in calls}
        strikable = [c.day for c in calls if c.change not in (Change.ANNOUNCE, Change.STRIKE)]
        strikable = [each for each in strikable if each not in struck]
        if day in announcing:
            occasion = _occasion(rng, *announcing[day], site, known)
            calls.append(Call(day, Change.ANNOUNCE, site, occasion=occasion))
        elif len(strikable) > 15 and rng.random() < 0.15:
            calls.append(Call(day, Change.STRIKE, strikes=rng.choice(strikable)))
        elif len(known) > 3 and rng.random() < 0.4:
            calls.append(_rearrangement(rng, day, site, rng.choice(known)))
        else:
            change = rng.choice(list(SITE_AMOUNTS))
            calls.append(Call(day, change, site, rng.choice(SITE_AMOUNTS[change]), other))
    return calls


def revise(culverts: list[Culvert], calls: list[Call]) -> Revised:
    state = Revised({culvert.number: culvert for culvert in culverts}, {})
    struck = {call.strikes for call in calls}
    for call in (each for each in calls if each.day not in struck):
        if call.occasion:
            before = state.occasions.get(call.occasion.name, call.occasion)
            state.occasions[before.name] = _rearranged(before, call)
        elif call.site:
            state.culverts[call.site] = _revised(state.culverts, call)
    return state


def _occasion(
    rng: random.Random, name: str, need: Need, site: int, known: list[Occasion]
) -> Occasion:
    first = draw_date(rng, date(YEAR, 5, 1), date(YEAR, 9, 15))
    follows = rng.choice(known).name if known and rng.random() < 0.55 else None
    return Occasion(name, need, site, rng.randint(2, 3), first, follows, rng.randint(5, 19))


def _rearrangement(rng: random.Random, day: date, site: int, occasion: Occasion) -> Call:
    amounts: dict[Change, tuple[int, ...]] = {Change.PROLONG: (1, 2)}
    if not occasion.follows:
        amounts[Change.SHIFT] = (-14, -7, -4, 3, 5, 7, 9, 14)
    if occasion.need is not Need.CREW and site != occasion.site:
        amounts[Change.RELOCATE] = (0,)
    change = rng.choice(list(amounts))
    return Call(day, change, site, rng.choice(amounts[change]), occasion=occasion)


def _rearranged(occasion: Occasion, call: Call) -> Occasion:
    return {
        Change.SHIFT: replace(occasion, first=occasion.first + timedelta(call.amount)),
        Change.PROLONG: replace(occasion, days=occasion.days + call.amount),
        Change.RELOCATE: replace(occasion, site=call.site),
    }.get(call.change, occasion)


def _revised(culverts: dict[int, Culvert], call: Call) -> Culvert:
    c, by = culverts[call.site], call.amount
    return {
        Change.ROCK: replace(c, rock_cy=c.rock_cy + by),
        Change.SOIL: replace(c, excavation_cy=c.excavation_cy + by),
        Change.LENGTH: replace(c, length_ft=c.length_ft + by),
        Change.SPAN: replace(c, span_ft=c.span_ft + by),
        Change.BACKFILL: replace(c, backfill_days=c.backfill_days + by),
        Change.WEEKDAY_CHARGE: replace(c, weekday_charge=c.weekday_charge + by),
        Change.WEEKEND_CHARGE: replace(
            c, weekend_charge=culverts[call.other_site].weekday_charge + by
        ),
    }[call.change]
