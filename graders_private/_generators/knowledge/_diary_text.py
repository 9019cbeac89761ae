"""The inspector's diary and the project's letters, written from the contract-time facts."""

import random
from collections import defaultdict
from datetime import date, timedelta

from .._common import WEEKDAYS, long_date, spelled
from .._paperwork import clock, paragraphs
from ._diary_dates import Event, day_name
from ._diary_facts import DAY, SHIFT_MINUTES, Cause, Correction, Day, Facts, Fix, Spell

SPELLS = {
    Cause.RAIN: (
        "Steady rain fell {}",
        "We had showers {}",
        "A storm soaked the job {}",
        "It poured {}",
        "The forecast was for a dry day, yet it drizzled {}",
    ),
    Cause.COLD: (
        "The air was colder than the specified minimum {}",
        "The thermometer sat below the specified minimum {}",
    ),
    Cause.WIND: (
        "Gusts were over the crane's limit {}",
        "It blew harder than the crane's limit {}",
        "The anemometer stood above the crane's limit {}",
    ),
    Cause.DEPARTMENT: (
        "Work waited on the Department's survey crew {}",
        "The Department held the job {} to revise a detail",
        "The foreman blamed his supplier, but it was the Department's lab that held him up {}",
    ),
    Cause.UTILITY: (
        "The gas company blocked the work {}",
        "A mismarked cable stopped work {}, though the Contractor had requested locates",
        "The power company's linemen were in the way {}",
    ),
    Cause.NO_LOCATES: (
        "A cut cable stopped work {}, the Contractor having never requested locates",
        "The gas company blocked the work {} over a line for which nobody had requested locates",
    ),
    Cause.CONTRACTOR: (
        "The Contractor's loader was broken down {}",
        "The crew stood waiting on its own supplier {}",
        "The foreman blamed the Department, but it was his own short crew that held him up {}",
    ),
    Cause.FORECAST: (
        "Rain was forecast {}, but none fell",
        "The superintendent feared high wind {}, but it stayed calm",
        "The gas company had warned of a shutdown {}, and never came",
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
NOUNS = {Cause.RAIN: "rain", Cause.WIND: "high wind"}
SUSPENSION_REASONS = {
    True: "because the Contractor let its insurance lapse",
    False: "so that the Department could keep the route open for a public event",
}
REVERSALS = {
    True: "the real cause was the Contractor's unsafe traffic control, so the fault is its own",
    False: "the insurance never lapsed, so it is treated as for the Department's convenience",
}


def diary(rng: random.Random, facts: Facts, events: list[Event]) -> list[str]:
    """One entry a day."""
    remarks = _event_remarks(rng, events)
    for correction in facts.corrections:
        when = day_name(rng, correction.day, events, written=correction.written)
        remarks[correction.written].append(_correction(rng, correction, when))
        if correction.retracted:
            when = day_name(rng, correction.written, events, written=correction.retracted)
            remarks[correction.retracted].append(
                f"I take back the correction that I wrote on {when}; the first entry was right."
            )
    remarks[facts.days[-1].date].append("The work reached substantial completion tonight.")
    entries, controlling = [], ""
    for day in facts.days:
        sentences = _sentences(rng, day) + remarks[day.date]
        if day.operation != controlling:
            controlling = day.operation
            sentences.insert(0, f"As of this morning, {controlling} is controlling.")
        heading = f"{WEEKDAYS[day.date.weekday()]}, {long_date(day.date)}."
        entries.append(" ".join([heading, *sentences]))
    return entries


def letters(rng: random.Random, facts: Facts, events: list[Event]) -> str:
    dated = _change_orders(facts)
    for each in facts.suspensions:
        why = SUSPENSION_REASONS[each.contractor_fault != each.reversed_later]
        span = f"from {long_date(each.first)} through {long_date(each.last)}"
        dated.append((each.last, f"This confirms the suspension of all work {span}, {why}."))
        if each.reversed_later:
            written = each.last + timedelta(rng.randint(25, 50))
            when = day_name(rng, each.first, events, written=written)
            finding = REVERSALS[each.contractor_fault]
            dated.append((written, f"On review of the suspension that began on {when}: {finding}."))
    for protest in facts.protests:
        lag = rng.randint(2, 6)
        written = protest.received + timedelta(lag)
        received = rng.choice((f"on {long_date(protest.received)}", f"{spelled(lag)} days ago"))
        upheld = rng.choice(("I uphold it", "I cannot fault it, and it is upheld"))
        denied = rng.choice(("I cannot uphold it", "It is well argued, but the charge stands"))
        when = day_name(rng, protest.day, events, written=written)
        dated.append((
            written,
            f"From the Engineer: your protest of the charge for {when} reached me {received}. "
            f"{upheld if protest.upheld else denied}.",
        ))  # fmt: skip
    return paragraphs(f"{long_date(day)}. {text}" for day, text in sorted(dated))


def _change_orders(facts: Facts) -> list[tuple[date, str]]:
    first, last = facts.early_shift
    return [
        (
            first - timedelta(5),
            f"The summer schedule is approved. Starting on {long_date(first)}, the shift begins "
            "and ends an hour and a half earlier, until further notice.",
        ),
        (last - timedelta(4), f"The last day of the summer schedule will be {long_date(last)}."),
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


def _event_remarks(rng: random.Random, events: list[Event]) -> defaultdict[date, list[str]]:
    remarks = defaultdict[date, list[str]](list)
    for place, event in enumerate(events):
        if place and rng.random() < 0.35:
            planned = event.day - timedelta(7)
            remarks[planned].append(f"Today had been set for {event.name}, now put off.")
        if rng.random() < 0.4:
            remarks[event.day + DAY].append(f"I forgot to note {event.name} yesterday.")
        else:
            wording = rng.choice(("Today we had {}.", "Spent part of the day on {}."))
            remarks[event.day].append(wording.format(event.name))
    return remarks


def _correction(rng: random.Random, correction: Correction, when: str) -> str:
    spell, value = correction.spell, correction.value
    if spell is None:
        text = {
            Fix.GAUGE: f"the gauge reading for {when} should be {value / 100:.2f} inch",
            Fix.HOURS: f"payrolls for {when} show {spelled(value)} hours on the controlling work",
        }[correction.fix]
    elif correction.fix is Fix.END:
        by = f"{_length(abs(value))} {'later' if value > 0 else 'sooner'} than I wrote"
        ended = rng.choice((by, f"at {_military(spell.end + value)}"))
        text = f"on {when}, the {NOUNS[spell.cause]} began when I said, but ended {ended}"
    elif correction.fix is Fix.LOCATES:
        found = "did" if spell.cause is Cause.NO_LOCATES else "failed to"
        text = f"the utility delay on {when} came after the Contractor {found} request locates"
        text += "" if spell.cause is Cause.NO_LOCATES else ", and arose from that"
    else:
        text = f"the Department's delay entered for {when} belongs to the next day, same hours"
    return f"Correction: {text}."


def _sentences(rng: random.Random, day: Day) -> list[str]:
    sentences = [
        rng.choice(SPELLS[s.cause]).format(_span(rng, day, s)).rstrip(".") + "." for s in day.spells
    ]
    if day.gauge_hundredths:
        wording = rng.choice(("The gauge read {:.2f} inch.", "Emptied {:.2f} inch from the gauge."))
        if all(spell.cause is not Cause.RAIN for spell in day.spells):
            wording = "A wet night left {:.2f} inch in the gauge by 3 in the morning."
        sentences.append(wording.format(day.gauge_hundredths / 100))
    if day.other_hours:
        other = rng.choice([each for each in ("cleanup", "grading") if each != day.operation])
        work = [f"{spelled(day.other_hours)} hours on {other}"]
        if day.controlling_hours:
            work.append(f"{spelled(day.controlling_hours)} hours on {day.operation}")
        sentences.append(f"The crew put in {' and '.join(rng.sample(work, len(work)))}.")
    elif not day.ordinary:
        sentences.append("Nobody worked.")
    return sentences or [rng.choice(ASIDES)]


def _span(rng: random.Random, day: Day, spell: Spell) -> str:
    if spell.like:
        return f"over the same hours as yesterday's {NOUNS[spell.like]}"
    length = _length(spell.end - spell.start)
    if spell.after:
        side = "before" if spell.start < 0 else "after"
        gap = f"{_length(abs(spell.start))} {side}" if spell.start else "when"
        return f"for {length}, starting {gap} the {NOUNS[spell.after]} ended"
    names = {
        day.shift_start: "the start of the shift",
        day.shift_start + SHIFT_MINUTES // 2: "the middle of the shift",
        day.shift_start + SHIFT_MINUTES: "the end of the shift",
    }
    first, last = (names.get(minute) or clock(minute) for minute in (spell.start, spell.end))
    return rng.choice((
        f"from {first} until {last}",
        f"between {_military(spell.start)} and {_military(spell.end)}",
        f"for {length} beginning at {first}",
        f"for {length} leading up to {last}",
    ))  # fmt: skip


def _military(minutes: int) -> str:
    return f"{minutes // 60:02}{minutes % 60:02}"


def _length(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if hours == 1:
        return "ninety minutes" if rest else "an hour"
    return f"{spelled(hours)}{' and a half' if rest else ''} hours"
