"""The dates by which submittals are due back, from a log of the dates that an office has set."""

import math
import random
from datetime import date, timedelta

from bidbench.authoring.draft import Draft

from ._inference import inference_case
from ._practice import Practice, Record, Rule, Slip, options

TASK = """Our schedule needs the date that the Department will set for returning each of our open
submittals, which are the rows left blank. Work out how it sets them from its submittal log. Write
dates as YYYY-MM-DD."""

MANUAL = """{agency}: Review of Submittals

1. The review period is 14 calendar days. A submittal is due back that many days after the day on
which it is received.

2. The office may shorten or lengthen the period to suit the submittal and its workload, and may
move the first or last day to suit its own week.

3. The log gives the hour of receipt on the 24-hour clock, the number of sheets, the revision (0 for
a first submission), whether a railroad must also review it, whether it is on the critical path, and
the number of submittals already in_queue. Holidays make no difference."""


def generate(rng: random.Random, level: int) -> Draft:
    title = "Review dates by an office's unwritten practice"
    return inference_case(__file__, rng, level, PRACTICE, title=title, task=TASK, manual=MANUAL)


def _draw(rng: random.Random, busy: float) -> Record:
    def odd() -> bool:
        return rng.random() < busy

    weekday = rng.randrange(5)
    return {
        "reviewer": rng.choice(("district", "consultant")),
        "sent_by": rng.choice(("portal", "paper")),
        "kind": "mix design" if odd() else "falsework" if odd() else "shop drawing",
        "received": (date(2031, 1, 6) + timedelta(rng.randrange(40) * 7 + weekday)).isoformat(),
        "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri")[weekday],
        "hour": rng.randint(13, 16) if odd() else rng.randint(8, 11),
        "sheets": rng.randrange(15, 70, 10) if odd() else rng.randint(1, 9),
        "revision": rng.randint(1, 3) if odd() else 0,
        "railroad": "yes" if odd() else "no",
        "critical": "yes" if odd() else "no",
        "in_queue": rng.randint(6, 10) if odd() else rng.randint(0, 5),
    }


def _period(entry: Record, rule: Rule) -> int:
    days = 14
    if entry["kind"] == "falsework" and (r := rule("falsework")):
        days = r[0]
    if entry["sheets"] > 10 and (r := rule("large submittals")):
        days += max(0, math.ceil((entry["sheets"] - r[0]) / 10)) * r[1]
    if entry["revision"] and (r := rule("revisions")):
        days -= min(entry["revision"], r[1]) * r[0]
    if entry["in_queue"] > 5 and (r := rule("the queue")):
        days += max(0, entry["in_queue"] - r[0]) if r[1] == 1 else r[1] * (entry["in_queue"] > r[0])
    if entry["critical"] == "yes" and (r := rule("the critical path")):
        days = days - r[0] if r[0] else math.ceil(days / 2)
    if entry["railroad"] == "yes" and (r := rule("railroads")):
        days += r[0]
    return int(days)


def _due(entry: Record, rule: Rule) -> str:
    day = date.fromisoformat(entry["received"])
    if entry["hour"] > 12 and (r := rule("receipt late in the day")) and entry["hour"] >= r[0]:
        day += timedelta(3 if day.weekday() == 4 else 1)
    day += timedelta(_period(entry, rule))
    if entry["kind"] == "mix design" and (r := rule("mix designs")):
        day += timedelta((r[0] - day.weekday()) % 7)
    if day.weekday() > 4 and (r := rule("dates that fall on a weekend")):
        day += timedelta(r[day.weekday() - 5])
    return day.isoformat()


def _a_week_out(due: str) -> list[str]:
    return [(date.fromisoformat(due) + timedelta(days)).isoformat() for days in (-7, 7)]


def _measures(entry: Record) -> list[tuple[str, float]]:
    return [
        ("large submittals", entry["sheets"] // 10),
        ("revisions", entry["revision"]),
        ("the queue", max(5, entry["in_queue"])),
        ("receipt late in the day", max(12, entry["hour"])),
    ]


PRACTICE = Practice(
    conventions={
        "falsework": options((20, 21, 25, 28, 30)),
        "large submittals": options((10, 20, 30), (1, 2, 3)),
        "revisions": options((2, 3), (1, 2, 3)),
        "the queue": options((5, 6, 7, 8, 9), (1, 3, 5)),
        "the critical path": options((0, 2, 3, 4)),
        "railroads": options((5, 10, 15, 21, 30)),
        "receipt late in the day": options((13, 14, 15, 16)),
        "mix designs": options((0, 1, 2, 3, 4)),
        "dates that fall on a weekend": [(2, 1), (-1, -2), (-1, 1)],
    },
    scopes={"reviewer": ("district", "consultant"), "sent_by": ("portal", "paper")},
    draw=_draw,
    measures=_measures,
    model=_due,
    key="submittal",
    result="due",
    slip=Slip("as a date just one week early or late", _a_week_out, most=3),
    most_together=3,
)
