"""Frontier: charge working days from a season of an inspector's diary."""

import random
from datetime import timedelta
from enum import StrEnum
from itertools import accumulate

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, long_date, money
from .._paperwork import Answer, draw_solved, reference_solution, require, sources_beside
from ._diary_facts import SHIFT, Cause, Day, Facts, draw
from ._diary_text import diary, letters

PROMPT = """\
Prepare the final statement of contract time. Answer with one JSON object with these keys:
- weekly_days: a list of the working days charged in each week of the diary, in order, such as \
[4.5, 0, 6].
- total_days: their sum.
- time_ran_out: the day on which contract time ran out (YYYY-MM-DD).
- damages: the liquidated damages, in dollars."""

ALWAYS_EXCUSED = (Cause.DEPARTMENT, Cause.UTILITY)
EXCUSED = {
    "grading": (Cause.RAIN, *ALWAYS_EXCUSED),
    "paving": (Cause.RAIN, Cause.COLD, *ALWAYS_EXCUSED),
    "striping": (Cause.RAIN, Cause.COLD, *ALWAYS_EXCUSED),
    "girder erection": (Cause.WIND, *ALWAYS_EXCUSED),
}
WET_GRADE = range(SHIFT.start, 11 * 60, SHIFT.step)


class Mistake(StrEnum):
    DOUBLE_COUNTED = "adds up delays that overlap"
    UNCORRECTED = "misses the diary's corrections"
    DRY_GRADE = "forgets wet grade"
    UNAMENDED = "keeps half days after the change order"
    LATE_PROTESTS = "honours late protests"
    NO_MAKE_UP = "charges make-up Saturdays"


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, draw, _solve, Mistake)
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        allowed=facts.allowed_days,
        start=long_date(facts.days[0].date),
        holidays="; ".join(map(long_date, facts.holidays)),
        rate=money(facts.daily_rate, 0),
        letters=letters(rng, facts),
        diary=diary(rng, facts),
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
    weeks = [
        _week(facts, facts.days[first : first + 7], mistake)
        for first in range(0, len(facts.days), 7)
    ]
    running = list(accumulate(charge for week in weeks for charge in week))
    allowance = facts.allowed_days + facts.extension_days
    require(running[-1] > allowance)
    ran_out = next(d for d, total in zip(facts.days, running, strict=True) if total >= allowance)
    return {
        "weekly_days": [sum(week) for week in weeks],
        "total_days": running[-1],
        "time_ran_out": ran_out.date.isoformat(),
        "damages": (running[-1] - allowance) * facts.daily_rate,
    }


def _week(facts: Facts, days: list[Day], mistake: Mistake | None) -> list[float]:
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
            charge = _weekday_charge(facts, day, mistake)
            make_up |= charge == 0 and mistake is not Mistake.NO_MAKE_UP
        else:
            free = make_up and day.date.weekday() == 5
            charge = float(day.controlling_hours >= 4 and not free)
        charges.append(0 if day.date in relieved else charge)
    return charges


def _weekday_charge(facts: Facts, day: Day, mistake: Mistake | None) -> float:
    lost = _lost_hours(facts, day, mistake)
    amended = day.date >= facts.amended_from and day.operation != "girder erection"
    if amended and mistake is not Mistake.UNAMENDED:
        return float(lost < 5)
    return 1 if lost < 3 else 0.5 if lost < 6 else 0


def _lost_hours(facts: Facts, day: Day, mistake: Mistake | None) -> float:
    half_hours: list[int] = []
    for spell in day.spells:
        end = spell.first_recorded_end if mistake is Mistake.UNCORRECTED else None
        if spell.cause in EXCUSED[day.operation]:
            half_hours += [minute for minute in SHIFT if spell.start <= minute < (end or spell.end)]
    before = (day.date - timedelta(1), day.date - timedelta(2))
    rainfall = sum(each.gauge_hundredths for each in facts.days if each.date in before)
    if day.operation == "grading" and rainfall >= 100 and mistake is not Mistake.DRY_GRADE:
        half_hours += WET_GRADE
    return len(half_hours if mistake is Mistake.DOUBLE_COUNTED else set(half_hours)) / 2
