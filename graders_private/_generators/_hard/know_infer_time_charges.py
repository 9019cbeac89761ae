"""Working days charged, from diaries for which only each week's total is known."""

import random

from bidbench.authoring.draft import Draft

from ._inference import inference_case
from ._practice import Practice, Record, Rule, options

TASK = """How many working days will the Engineer charge for the weeks that are left blank? The
weekly statements give only totals, so work out the practice from them and from the daily diary.
The source named lines holds the diary, with a row for each day."""

MANUAL = """{agency}: Charging of Contract Time

1. One working day is charged for each day from Monday to Friday that is not a holiday.

2. The Engineer may charge a half day or nothing for a day when conditions hinder the work, and may
charge for work on other days. Where a day has several grounds for relief, the lowest charge holds.

3. The diary gives each day's rain in inches, low temperature in degrees Fahrenheit, wind in miles
an hour, and hours worked. Its note marks a holiday, a utility conflict, or a ban on lane closures.
The weeks are from different contracts, and each is judged by itself."""

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat")


def generate(rng: random.Random, level: int) -> Draft:
    title = "Working days by an engineer's unwritten practice"
    return inference_case(__file__, rng, level, PRACTICE, title=title, task=TASK, manual=MANUAL)


def _draw(rng: random.Random, busy: float) -> Record:
    days: list[Record] = [
        {"day": day, "rain": 0, "low": 55, "wind": 5, "hours": 8 * (day != "Sat"), "note": ""}
        for day in _DAYS
    ]
    troubles = {
        "rain": (0.1, 0.25, 0.5, 1),
        "low": (25, 30, 35, 40),
        "wind": (20, 25, 30, 35),
    }
    for column, values in troubles.items():
        for day in rng.sample(days[:5], rng.randint(1, 2) * (rng.random() < busy)):
            day |= {column: rng.choice(values), "hours": rng.choice((0, 4, 8))}
    for note, most in (("utility", 3), ("lane ban", 3), ("holiday", 1)):
        for day in rng.sample(days[:5], rng.randint(1, most) * (rng.random() < busy * 0.8)):
            day |= {"note": note, "hours": rng.choice((0, 4, 8))}
    if rng.random() < busy:
        days[5]["hours"] = rng.choice((2, 4, 6, 8))
    return {
        "operation": rng.choice(("grading", "paving")),
        "area": rng.choice(("urban", "rural")),
        "lines": days,
    }


def _weather(day: Record, yesterday: Record | None, rule: Rule) -> float:
    charges = [1.0]
    if day["rain"] and (r := rule("rain")) and day["rain"] >= r[0] and day["hours"] <= r[2]:
        charges.append(r[1])
    if yesterday and yesterday["rain"] > 0.1 and (r := rule("drying out after rain")):
        charges.append(r[1] if yesterday["rain"] >= r[0] else 1)
    if day["low"] <= 40 and (r := rule("cold")) and day["low"] <= r[0]:
        charges.append(r[1])
    if day["wind"] >= 20 and (r := rule("wind")) and day["wind"] >= r[0]:
        charges.append(r[1])
    return min(charges)


def _weekday(days: list[Record], n: int, rule: Rule) -> float:
    day, notes = days[n], [one["note"] for one in days]
    if day["note"] == "holiday":
        r = rule("work on a holiday") if day["hours"] else None
        return r[1] if r and day["hours"] >= r[0] else 0
    charge = _weather(day, days[n - 1] if n else None, rule)
    if day["note"] == "utility" and (r := rule("utility conflicts")):
        charge = min(charge, r[0] if notes[:n].count("utility") >= r[1] else 1)
    if day["note"] == "lane ban" and (r := rule("lane bans")) and day["hours"] <= r[1]:
        charge = min(charge, r[0])
    if "holiday" in notes and (r := rule("days next to a holiday")):
        charge = min(charge, r[1] if n - notes.index("holiday") == r[0] else 1)
    return charge


def _charged(week: Record, rule: Rule) -> float:
    days = week["lines"]
    total = sum(_weekday(days, n, rule) for n in range(5))
    if days[5]["hours"] and (r := rule("work on a Saturday")) and days[5]["hours"] >= r[0]:
        total += r[1]
    return total


PRACTICE = Practice(
    conventions={
        "rain": options((0.1, 0.25, 0.5, 1), (0, 0.5), (0, 4, 8)),
        "drying out after rain": options((0.25, 0.5, 1), (0, 0.5)),
        "cold": options((25, 30, 35, 40), (0, 0.5)),
        "wind": options((20, 25, 30, 35), (0, 0.5)),
        "utility conflicts": options((0, 0.5), (0, 1)),
        "lane bans": options((0, 0.5), (0, 4, 8)),
        "work on a holiday": options((4, 8), (0.5, 1)),
        "days next to a holiday": options((-1, 1), (0, 0.5)),
        "work on a Saturday": options((2, 4, 6, 8), (0.5, 1)),
    },
    scopes={"operation": ("grading", "paving"), "area": ("urban", "rural")},
    draw=_draw,
    model=_charged,
    key="week",
    result="days_charged",
    places=1,
    slip=None,
    most_together=2,
)
