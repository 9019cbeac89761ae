"""The inspector's diary and the project's letters, written from the contract-time facts."""

import random
from collections import defaultdict
from datetime import date, timedelta

from .._common import WEEKDAYS, long_date
from .._paperwork import clock, paragraphs
from ._diary_facts import SHIFT, Cause, Day, Facts, Spell

SPELLS = {
    Cause.RAIN: ("Steady rain fell {}", "We had showers {}", "A storm soaked the job {}"),
    Cause.COLD: (
        "The air was colder than the specified minimum {}",
        "The thermometer sat below the specified minimum {}",
    ),
    Cause.WIND: (
        "Gusts were over the crane's limit {}",
        "It blew harder than the crane's limit {}",
    ),
    Cause.DEPARTMENT: (
        "Work waited on the Department's survey crew {}",
        "The Department held the job {} to revise a detail",
    ),
    Cause.UTILITY: (
        "The gas company blocked the work {}",
        "A mismarked cable stopped work {}, though the Contractor had requested locates",
    ),
    Cause.NO_LOCATES: (
        "A cut cable stopped work {}, the Contractor having never requested locates",
        "The gas company blocked the work {} over a line for which nobody had requested locates",
    ),
    Cause.CONTRACTOR: (
        "The Contractor's loader was broken down {}",
        "The crew stood waiting on its own supplier {}",
    ),
    Cause.FORECAST: (
        "Rain was forecast {}, but none fell",
        "The superintendent feared high wind {}, but it stayed calm",
    ),
}
ASIDES = (
    "Checked the silt fence.",
    "Traffic control was in order.",
    "A neighbor asked when paving would start on her street.",
    "Took samples to the district lab.",
    "Collected the week's payrolls.",
    "Discussed the striping layout with the foreman.",
)
HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight")


def diary(rng: random.Random, facts: Facts) -> str:
    corrections = defaultdict[date, list[str]](list)
    for day in facts.days:
        for spell in day.spells:
            if spell.first_recorded_end:
                noticed = day.date + timedelta(rng.randint(0, 4) - day.date.weekday() + 7)
                corrections[noticed].append(
                    f"Correction to my entry for {WEEKDAYS[day.date.weekday()]} of last week: the "
                    f"{spell.cause} began when I said, but ended at {clock(spell.end)} that day."
                )
    entries, controlling = [], ""
    for day in facts.days:
        sentences = _sentences(rng, facts, day) + corrections[day.date]
        if day.operation != controlling:
            controlling = day.operation
            sentences.insert(0, f"As of this morning, {controlling} is controlling.")
        heading = f"{WEEKDAYS[day.date.weekday()]}, {long_date(day.date)}."
        entries.append(" ".join([heading, *sentences]))
    return paragraphs(entries) + " The work reached substantial completion at the end of today."


def letters(rng: random.Random, facts: Facts) -> str:
    dated = [
        (
            facts.amended_from - timedelta(9),
            f"Change Order 1 is executed. For days on and after {long_date(facts.amended_from)}, "
            "half days under 108.03 are abolished: a weekday is charged as one day if lost time "
            "is under 5 hours, and otherwise not at all. The original 108.03 continues to apply, "
            "however, on days when girder erection is controlling.",
        ),
        (
            facts.amended_from + timedelta(6),
            f"The Contractor asks for {facts.extension_days + 6} more working days for added work.",
        ),
        (
            facts.amended_from + timedelta(15),
            f"Change Order 2 is executed. It extends the allowance by {facts.extension_days} "
            "working days, in full settlement of the request for added work.",
        ),
    ]
    for suspension in facts.suspensions:
        why = (
            "because the Contractor let its insurance lapse"
            if suspension.contractor_fault
            else "so that the Department could keep the route open for a public event"
        )
        span = f"from {long_date(suspension.first)} through {long_date(suspension.last)}"
        dated.append((suspension.last, f"This confirms the suspension of all work {span}, {why}."))
    for protest in facts.protests:
        ruling = rng.choice(("I uphold it", "I agree, and it is upheld"))
        dated.append((
            protest.received + timedelta(rng.randint(1, 6)),
            f"From the Engineer: your protest of {long_date(protest.day)} reached me on "
            f"{long_date(protest.received)}. {ruling if protest.upheld else 'I cannot uphold it'}.",
        ))  # fmt: skip
    return paragraphs(f"{long_date(day)}. {text}" for day, text in sorted(dated))


def _sentences(rng: random.Random, facts: Facts, day: Day) -> list[str]:
    suspended = any(suspension.covers(day.date) for suspension in facts.suspensions)
    day_off = day.date.weekday() > 4 or day.date in facts.holidays
    weather = (Cause.RAIN, Cause.COLD, Cause.WIND)
    spells = [s for s in day.spells if s.cause in weather or not (suspended or day_off)]
    sentences = [
        rng.choice(SPELLS[s.cause]).format(_span(rng, s)).rstrip(".") + "." for s in spells
    ]
    if day.gauge_hundredths:
        wording = rng.choice(("The gauge read {:.2f} inch.", "Emptied {:.2f} inch from the gauge."))
        sentences.append(wording.format(day.gauge_hundredths / 100))
    if day.other_hours:
        work = f"{HOURS[day.other_hours - 1]} hours on cleanup"
        if day.controlling_hours:
            work = f"{HOURS[day.controlling_hours - 1]} hours on {day.operation} and {work}"
        sentences.append(f"The crew came in and put in {work}.")
    else:
        sentences.append("Nobody worked." if day_off or suspended else rng.choice(ASIDES))
    return sentences


def _span(rng: random.Random, spell: Spell) -> str:
    start, end = spell.start, spell.first_recorded_end or spell.end
    names = {SHIFT.start: "the start of the shift", 720: "noon", SHIFT.stop: "the end of the shift"}
    first, last = (names.get(minute) or clock(minute) for minute in (start, end))
    hours, minutes = divmod(end - start, 60)
    length = f"{HOURS[hours - 1]}{' and a half' if minutes else ''} hours"
    return rng.choice((
        f"from {first} until {last}",
        f"between {start // 60:02}{start % 60:02} and {end // 60:02}{end % 60:02}",
        f"for {length} beginning at {first}",
        f"for the {length} leading up to {last}",
    )).replace("one hours", "one hour")  # fmt: skip
