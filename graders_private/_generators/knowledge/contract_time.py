"""Frontier: charge working days from a season of an inspector's diary."""

import random
from dataclasses import replace
from datetime import date
from enum import StrEnum
from itertools import accumulate

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, long_date, money
from .._paperwork import (
    Answer,
    draw_solved,
    paragraphs,
    reference_solution,
    require,
    sources_beside,
)
from ._diary_dates import draw_events
from ._diary_facts import DAY, SHIFT_MINUTES, STEP_MINUTES, Cause, Day, Facts, Fix, Spell, draw
from ._diary_text import diary, letters

PROMPT = """\
Prepare the final statement of contract time. Answer with one JSON object with these keys:
- weekly_days: a list of the working days charged in each week of the diary, in order, such as \
[4.5, 0, 6].
- weekly_lost_hours: a list of the hours of lost time in each week, in order, counting only the \
days from Monday to Friday that are neither holidays nor suspended. A protest does not change it.
- total_days: the sum of the working days charged.
- time_ran_out: the day on which contract time ran out (YYYY-MM-DD).
- damages: the liquidated damages, in dollars."""

ALWAYS_EXCUSED = (Cause.DEPARTMENT, Cause.UTILITY)
EXCUSED = {
    "grading": (Cause.RAIN, *ALWAYS_EXCUSED),
    "paving": (Cause.RAIN, Cause.COLD, *ALWAYS_EXCUSED),
    "striping": (Cause.RAIN, Cause.COLD, *ALWAYS_EXCUSED),
    "girder erection": (Cause.WIND, *ALWAYS_EXCUSED),
}
WET_GRADE_MINUTES = 4 * 60
VOLUME_DAYS = 17 * 7


class Mistake(StrEnum):
    DOUBLE_COUNTED = "adds up delays that overlap"
    UNCORRECTED = "misses the diary's corrections"
    DRY_GRADE = "forgets wet grade"
    UNAMENDED = "keeps half days after the change order"
    LATE_PROTESTS = "honours late protests"
    NO_MAKE_UP = "charges make-up Saturdays"
    UNRETRACTED = "keeps corrections that were taken back"
    NO_KNOCK_ON = "does not move the times that hang on a corrected one"


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, draw, _solve, Mistake)
    events = draw_events(rng, facts.days)
    entries = diary(rng, facts, events)
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        allowed=facts.allowed_days,
        start=long_date(facts.days[0].date),
        holidays="; ".join(map(long_date, facts.holidays)),
        rate=money(facts.daily_rate, 0),
        letters=letters(rng, facts, events),
        first_volume=paragraphs(entries[:VOLUME_DAYS]),
        second_volume=paragraphs(entries[VOLUME_DAYS:]),
    )
    return Draft(
        id="know-contract-time",
        title="Working days charged from an inspector's diary",
        prompt=PROMPT,
        workflow="knowledge",
        tier="frontier",
        sources=sources,
        expected=expected,
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    days = _corrected(facts, mistake)
    anchors = {day.date: day for day in facts.days} if mistake is Mistake.NO_KNOCK_ON else days
    lost = {d.date: _lost_hours(d, days, anchors, mistake) for d in days.values() if d.ordinary}
    calendar = [list(days.values())[first : first + 7] for first in range(0, len(days), 7)]
    weeks = [_week(facts, week, lost, mistake) for week in calendar]
    running = list(accumulate(charge for week in weeks for charge in week))
    allowance = facts.allowed_days + facts.extension_days
    require(running[-1] > allowance)
    ran_out = next(d for d, total in zip(facts.days, running, strict=True) if total >= allowance)
    return {
        "weekly_days": [sum(week) for week in weeks],
        "weekly_lost_hours": [sum(lost.get(day.date, 0) for day in week) for week in calendar],
        "total_days": running[-1],
        "time_ran_out": ran_out.date.isoformat(),
        "damages": (running[-1] - allowance) * facts.daily_rate,
    }


def _corrected(facts: Facts, mistake: Mistake | None) -> dict[date, Day]:
    days = {day.date: day for day in facts.days}
    for each in facts.corrections if mistake is not Mistake.UNCORRECTED else ():
        if each.retracted and mistake is not Mistake.UNRETRACTED:
            continue
        day, spell = days[each.day], each.spell
        others = tuple(other for other in day.spells if other is not spell)
        if spell is None and each.fix is Fix.GAUGE:
            days[day.date] = replace(day, gauge_hundredths=each.value)
        elif spell is None:
            days[day.date] = replace(day, controlling_hours=each.value)
        elif each.fix is Fix.NEXT_DAY:
            tomorrow = days[day.date + DAY]
            days[tomorrow.date] = replace(tomorrow, spells=(*tomorrow.spells, spell))
            days[day.date] = replace(day, spells=others)
        else:
            flipped = {Cause.UTILITY: Cause.NO_LOCATES, Cause.NO_LOCATES: Cause.UTILITY}
            cause = flipped.get(spell.cause, spell.cause)
            fixed = replace(spell, cause=cause, end=spell.end + each.value)
            days[day.date] = replace(day, spells=(*others, fixed))
    return days


def _week(
    facts: Facts, days: list[Day], lost: dict[date, float], mistake: Mistake | None
) -> list[float]:
    relieved = [
        protest.day
        for protest in facts.protests
        if protest.upheld
        and ((protest.received - protest.day).days <= 10 or mistake is Mistake.LATE_PROTESTS)
    ]
    charges, make_up = list[float](), False
    for day in days:
        weekday = day.date.weekday() < 5 and day.date not in facts.holidays
        suspension = next((each for each in facts.suspensions if each.covers(day.date)), None)
        if suspension:
            charge = float(weekday and suspension.contractor_fault)
        elif weekday:
            charge = _weekday_charge(facts, day, lost[day.date], mistake)
            make_up |= charge == 0 and mistake is not Mistake.NO_MAKE_UP
        else:
            free = make_up and day.date.weekday() == 5
            charge = float(day.controlling_hours >= 4 and not free)
        charges.append(0 if day.date in relieved else charge)
    return charges


def _weekday_charge(facts: Facts, day: Day, lost: float, mistake: Mistake | None) -> float:
    amended = day.date >= facts.amended_from and day.operation != "girder erection"
    if amended and mistake is not Mistake.UNAMENDED:
        return float(lost < 5)
    return 1 if lost < 3 else 0.5 if lost < 6 else 0


def _lost_hours(
    day: Day, days: dict[date, Day], anchors: dict[date, Day], mistake: Mistake | None
) -> float:
    shift = range(day.shift_start, day.shift_start + SHIFT_MINUTES, STEP_MINUTES)
    spans = [_span(s, day.date, anchors) for s in day.spells if s.cause in EXCUSED[day.operation]]
    before = [days[each] for each in (day.date - DAY, day.date - 2 * DAY) if each in days]
    soaked = sum(each.gauge_hundredths for each in before) >= 100
    if day.operation == "grading" and soaked and mistake is not Mistake.DRY_GRADE:
        spans.append(range(shift.start, shift.start + WET_GRADE_MINUTES))
    half_hours = [minute for span in spans for minute in shift if minute in span]
    return len(half_hours if mistake is Mistake.DOUBLE_COUNTED else set(half_hours)) / 2


def _span(spell: Spell, today: date, days: dict[date, Day]) -> range:
    def spell_of(day: date, cause: Cause) -> Spell:
        return next(each for each in days[day].spells if each.cause is cause)

    if spell.like:
        spell = spell_of(today - DAY, spell.like)
    origin = spell_of(today, spell.after).end if spell.after else 0
    return range(origin + spell.start, origin + spell.end)
