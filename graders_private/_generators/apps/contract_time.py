"""Advanced: the day on which contract time runs out."""

import random
from calendar import FRIDAY, MONDAY, SATURDAY, SUNDAY, THURSDAY
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from itertools import count, islice
from typing import TypedDict

from bidbench.authoring.draft import Draft

from .._common import MONTHS, draw_date
from ._app import App, coin

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Rules:
    start_lag_days: int
    # As MM-DD.
    winter_first: str
    winter_last: str
    hours: int
    revised_hours: int
    revised_from: date
    monthly_weather_days: int
    early_work_starts_time: bool
    keeps_juneteenth: bool
    keeps_veterans_day: bool
    keeps_day_after_thanksgiving: bool
    six_day_moves_saturday_holiday: bool
    winter_work_is_charged: bool
    resume_day_is_suspended: bool


class Entry(TypedDict):
    date: str
    hours: int
    weather: bool


class Suspension(TypedDict):
    stopped: str
    resumed: str
    cause: str


class Job(TypedDict):
    notice: str
    basis: str
    days: int
    diary: list[Entry]
    suspensions: list[Suspension]


def contract_time(rules: Rules, job: Job) -> dict[str, str]:
    notice = date.fromisoformat(job["notice"])
    diary = {date.fromisoformat(entry["date"]): entry for entry in job["diary"]}
    start = notice + rules.start_lag_days * DAY
    if rules.early_work_starts_time:
        start = min([start, *(day for day, e in diary.items() if e["hours"] and day >= notice)])
    charged = list(islice(_charged_days(rules, job, diary, start), job["days"]))
    return {"first_charged": str(charged[0]), "last_charged": str(charged[-1])}


def _charged_days(rules: Rules, job: Job, diary: dict[date, Entry], start: date) -> Iterator[date]:
    hours = rules.revised_hours if job["notice"] >= str(rules.revised_from) else rules.hours
    weather_days: Counter[tuple[int, int]] = Counter()
    for day in (start + n * DAY for n in count()):
        entry = diary.get(day)
        worked = entry is not None and entry["hours"] >= hours
        lost = entry is not None and entry["weather"] and not worked
        if any(_suspends(rules, suspension, str(day)) for suspension in job["suspensions"]):
            continue
        if job["basis"] == "calendar":
            weather_days[day.year, day.month] += lost
            charged = not lost or weather_days[day.year, day.month] <= rules.monthly_weather_days
        elif not rules.winter_last < str(day)[5:] < rules.winter_first:
            charged = worked and rules.winter_work_is_charged
        else:
            charged = worked or not (lost or _is_day_off(rules, day, job["basis"] == "six-day"))
        if charged:
            yield day


def _suspends(rules: Rules, suspension: Suspension, day: str) -> bool:
    if suspension["cause"] == "contractor":
        return False
    if day == suspension["resumed"]:
        return rules.resume_day_is_suspended
    return suspension["stopped"] <= day < suspension["resumed"]


def _is_day_off(rules: Rules, day: date, six_day: bool) -> bool:
    return day.weekday() > FRIDAY + six_day or day in _holidays(rules, day.year, six_day)


@cache
def _holidays(rules: Rules, year: int, six_day: bool) -> frozenset[date]:
    """Christmas and New Year's Day always fall in the winter period."""
    thanksgiving = _next(THURSDAY, date(year, 11, 22))
    days = [date(year, 7, 4), _next(MONDAY, date(year, 5, 25)), _next(MONDAY, date(year, 9, 1))]
    days += [thanksgiving] + [thanksgiving + DAY] * rules.keeps_day_after_thanksgiving
    days += [date(year, 6, 19)] * rules.keeps_juneteenth
    days += [date(year, 11, 11)] * rules.keeps_veterans_day
    moves = {SUNDAY: 1, SATURDAY: -1 if rules.six_day_moves_saturday_holiday or not six_day else 0}
    return frozenset(day + moves.get(day.weekday(), 0) * DAY for day in days)


def _next(weekday: int, earliest: date) -> date:
    return earliest + (weekday - earliest.weekday()) % 7 * DAY


def draw_rules(rng: random.Random) -> Rules:
    hours, revised_hours = rng.sample((3, 4, 5, 6), 2)
    return Rules(
        start_lag_days=rng.randint(7, 21),
        winter_first=f"12-{rng.randint(1, 20):02}",
        winter_last=f"03-{rng.randint(10, 31)}",
        hours=hours,
        revised_hours=revised_hours,
        revised_from=draw_date(rng, date(2031, 3, 1), date(2033, 9, 1)),
        monthly_weather_days=rng.randint(1, 3),
        early_work_starts_time=coin(rng),
        keeps_juneteenth=coin(rng),
        keeps_veterans_day=coin(rng),
        keeps_day_after_thanksgiving=coin(rng),
        six_day_moves_saturday_holiday=coin(rng),
        winter_work_is_charged=coin(rng),
        resume_day_is_suspended=coin(rng),
    )


def draw_job(rng: random.Random, rules: Rules) -> Job:
    notice = draw_date(rng, date(2026, 1, 1), date(2038, 12, 31))
    days = rng.randint(15, 130)
    spells = [notice + rng.randint(0, days) * DAY for _ in range(rng.randint(0, 3))]
    diary = [
        Entry(
            date=str(spell + rng.randint(0, 8) * DAY),
            hours=rng.randint(0, 8),
            weather=coin(rng, 0.7),
        )
        for spell in spells
        for _ in range(rng.randint(2, 8))
    ]
    stops = [notice + rng.randint(0, days) * DAY for _ in range(rng.randint(0, 2))]
    suspensions = [
        Suspension(
            stopped=str(stop),
            resumed=str(stop + rng.randint(1, 15) * DAY),
            cause=rng.choice(("department", "utility", "contractor")),
        )
        for stop in stops
    ]
    basis = rng.choice(("five-day", "six-day", "calendar"))
    return Job(notice=str(notice), basis=basis, days=days, diary=diary, suspensions=suspensions)


def _spelt(month_day: str) -> str:
    return f"{MONTHS[int(month_day[:2]) - 1]} {int(month_day[3:])}"


def generate(rng: random.Random) -> Draft:
    rules = draw_rules(rng)
    job = Job(notice="2030-04-01", basis="five-day", days=12, diary=[], suspensions=[])
    drizzle = [
        Entry(
            date=str(rules.revised_from + n * DAY),
            hours=min(rules.hours, rules.revised_hours),
            weather=True,
        )
        for n in range(22, 30)
    ]
    wet = job | {"basis": "calendar", "days": 40, "diary": drizzle}
    return App(
        module_file=__file__,
        id="app-contract-time",
        title="The last day of contract time",
        tier="advanced",
        function="contractTime",
        request="Our scheduling tool needs a function that finds when contract time runs out.",
        rules=rules,
        solve=contract_time,
        draw_input=draw_job,
        example=job | {"diary": [Entry(date="2030-04-24", hours=0, weather=True)]},
        facts={"winter": f"{_spelt(rules.winter_first)} through {_spelt(rules.winter_last)}"},
        edge_cases={
            "one day": job | {"days": 1},
            "notice in winter": job | {"notice": "2032-01-10"},
            "November starts on a Friday": job | {"notice": "2030-11-01", "days": 30},
            "July 4 on a Sunday": job | {"notice": "2032-06-01", "days": 40},
            "July 4 on a Saturday, after a wet Friday": job
            | {
                "notice": "2026-06-01",
                "basis": "six-day",
                "days": 40,
                "diary": [Entry(date="2026-07-03", hours=0, weather=True)],
            },
            "across two winters": job | {"days": 400},
            "notice on the bulletin's date": wet | {"notice": str(rules.revised_from)},
            "notice a day before the bulletin": wet | {"notice": str(rules.revised_from - DAY)},
        },
        misreadings={
            "ignores the bulletin": replace(rules, revised_hours=rules.hours),
            "applies the bulletin to older contracts": replace(rules, hours=rules.revised_hours),
            "excuses every calendar weather day": replace(rules, monthly_weather_days=0),
            "starts time a day early": replace(rules, start_lag_days=rules.start_lag_days - 1),
        },
    ).draft(rng)
