"""Stress: pull the early submittals out of a whole book of special provisions."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from itertools import product

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, long_date, us_date
from .._paperwork import (
    Answer,
    Sources,
    draw_solved,
    paragraphs,
    reference_solution,
    require,
    sources_beside,
)

PROMPT = """\
We are setting up the submittal register. List the submittals that the project manager's note \
asks for. Answer with one JSON object with these keys:
- submittals: a list, in any order, of {"section": the section's number as an integer, "due": \
"YYYY-MM-DD"}.
- approval_count: how many submittals for approval the contract requires in all, whatever their \
due dates."""

WORK = {
    "Drilled shaft": "LF", "Steel piling": "LF", "Sheet pile wall": "SF", "Soil nail wall": "SF",
    "Precast box culvert": "LF", "Prestressed girder": "LF", "Bridge bearing": "EA",
    "Expansion joint": "LF", "Deck overlay": "SY", "Bridge railing": "LF", "Noise wall": "SF",
    "Overhead sign truss": "EA", "Signal mast arm": "EA", "Light pole": "EA", "Cofferdam": "EA",
    "Crash cushion": "EA", "Cable barrier": "LF", "Jacked pipe": "LF", "Pipe lining": "LF",
    "Water main": "LF", "Concrete pavement": "SY", "Lightweight fill": "CY", "Rock anchor": "EA",
    "Temporary shoring": "SF", "Wick drain": "LF", "Slope paving": "SY",
}  # fmt: skip
DOCUMENTS = ("shop drawings", "a work plan", "product data", "a quality control plan")
DEMANDS = (
    "Submit {document} at least {lead} before the work begins.",
    "No later than {lead} ahead of the start of this work, furnish {document}.",
    "The Contractor shall deliver {document} to the Engineer, allowing {lead} before starting.",
)
FOR_APPROVAL = (
    "The Engineer must approve the submittal.",
    "Work may not start until the Engineer has accepted the submittal.",
)
FOR_RECORD = (
    "The submittal is for the record.",
    "The Engineer will file the submittal and need not approve it.",
)
SEALED = ("It shall be sealed by a professional engineer.", "A professional engineer must seal it.")
UNSEALED = ("", "", "It need not be sealed by a professional engineer.")
NOISE = (
    "Give the inspector {n} calendar days' notice by telephone of any change of crew.",
    "Remove rejected material from the site within {n} working days.",
    "Protect the finished work from construction traffic for {n} calendar days.",
    "Keep delivery tickets on site for {n} weeks.",
    "Store materials off the ground and at least {n} feet from any waterway.",
    "The foreman shall have run {n} similar installations.",
)
HOLIDAYS = ((1, 1), (2, 17), (3, 31), (4, 18), (5, 26), (6, 19), (7, 4), (9, 1))
LEADS = {"calendar days": range(10, 61), "working days": range(8, 36), "weeks": range(2, 9)}


class Mistake(StrEnum):
    NO_ERRATA = "ignores the errata"
    NO_HOLIDAYS = "works through the holidays"
    CANCELLED = "counts from cancelled activities"
    NO_SEAL = "adds no time for sealed submittals"


@dataclass(frozen=True)
class Lead:
    count: int
    unit: str

    def __str__(self) -> str:
        return f"{self.count} {self.unit}"


@dataclass(frozen=True)
class Section:
    number: int
    work: str
    design: str
    item: int
    quantity: int | None
    lead: Lead
    corrected_lead: Lead | None
    for_approval: bool
    sealed: bool


@dataclass(frozen=True)
class Activity:
    start: date
    sections: list[Section]
    cancelled: bool


@dataclass(frozen=True)
class Facts:
    horizon: date
    holidays: list[date]
    seal_days: int
    sections: list[Section]
    activities: list[Activity]


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    return Draft(
        id="doc-submittal-register",
        title="Submittal register from a book of special provisions",
        prompt=PROMPT,
        workflow="documents",
        tier="stress",
        sources=_sources(rng, facts),
        expected=expected,
        rules={"unordered": ["submittals"]},
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    year = rng.randint(2031, 2034)
    kinds = list(product(WORK, "ABCD"))
    items = rng.sample(range(50_000, 90_000, 10), len(kinds))
    sections = [
        Section(
            number=801 + index,
            work=work,
            design=design,
            item=items[index],
            quantity=rng.choices((None, 0, rng.randint(2, 900)), (18, 7, 75))[0],
            lead=_lead(rng),
            corrected_lead=_lead(rng) if rng.random() < 0.12 else None,
            for_approval=rng.random() < 0.7,
            sealed=rng.random() < 0.3,
        )
        for index, (work, design) in enumerate(kinds)
    ]
    listed = [section for section in sections if section.quantity is not None]

    def activity(section: Section, cancelled: bool) -> Activity:
        start = date(year, 4, 7) + timedelta(weeks=rng.randint(0, 30))
        start += timedelta(rng.randint(0, 4) - start.weekday())
        start += timedelta(7 if (start.month, start.day) in HOLIDAYS else 0)
        siblings = [s for s in listed if s.work == section.work and s is not section]
        return Activity(start, [section, *siblings[: rng.choice((0, 0, 1))]], cancelled)

    activities = [activity(section, False) for section in listed * 2]
    activities += [activity(section, True) for section in rng.sample(listed, 30)]
    rng.shuffle(activities)
    holidays = [date(year, month, day) for month, day in HOLIDAYS]
    horizon = date(year, 4, rng.randint(15, 30))
    return Facts(horizon, holidays, rng.choice((10, 12, 15)), sections, activities)


def _lead(rng: random.Random) -> Lead:
    unit = rng.choice(list(LEADS))
    return Lead(rng.choice(LEADS[unit]), unit)


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    needed = [section for section in facts.sections if section.quantity and section.for_approval]
    dates = {section.number: _due(facts, section, mistake) for section in needed}
    early = [{"section": n, "due": d.isoformat()} for n, d in dates.items() if d <= facts.horizon]
    require(mistake is not None or 15 <= len(early) <= 30)
    return {"submittals": early, "approval_count": len(needed)}


def _due(facts: Facts, section: Section, mistake: Mistake | None) -> date:
    holidays = [] if mistake is Mistake.NO_HOLIDAYS else facts.holidays

    def working_day_by(day: date) -> date:
        while day.weekday() > 4 or day in holidays:
            day -= timedelta(1)
        return day

    day = min(
        activity.start
        for activity in facts.activities
        if any(each is section for each in activity.sections)
        and (not activity.cancelled or mistake is Mistake.CANCELLED)
    )
    lead = section.lead if mistake is Mistake.NO_ERRATA else section.corrected_lead or section.lead
    if lead.unit == "working days":
        for _ in range(lead.count):
            day = working_day_by(day - timedelta(1))
    else:
        day -= timedelta(lead.count * (7 if lead.unit == "weeks" else 1))
    if section.sealed and mistake is not Mistake.NO_SEAL:
        day -= timedelta(facts.seal_days)
    return working_day_by(day)


def _sources(rng: random.Random, facts: Facts) -> Sources:
    items = sorted(
        (s.item, f"{s.work}, Type {s.design}", WORK[s.work], s.quantity)
        for s in facts.sections
        if s.quantity is not None
    )
    activities = [
        (
            f"A{1000 + 10 * index}",
            f"{activity.sections[0].work}, area {rng.randint(1, 9)}",
            us_date(activity.start),
            rng.randint(2, 25),
            " ".join(str(section.item) for section in activity.sections),
            "Cancelled" if activity.cancelled else "Planned",
        )
        for index, activity in enumerate(facts.activities)
    ]
    return sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        horizon=long_date(facts.horizon),
        seal_days=facts.seal_days,
        holidays="; ".join(map(long_date, facts.holidays)),
        sections=paragraphs(_section_text(rng, section) for section in facts.sections),
        errata=paragraphs(
            f"In Section {s.number}, the submittal's lead time should read {s.corrected_lead}."
            for s in facts.sections
            if s.corrected_lead
        ),
        items=csv_text(("Item", "Description", "Unit", "Quantity"), items),
        activities=csv_text(
            ("Activity", "Name", "Start", "Days", "Pay items", "Status"), activities
        ),
    )


def _section_text(rng: random.Random, section: Section) -> str:
    before, after = (text.format(n=rng.randint(3, 14)) for text in rng.sample(NOISE, 2))
    sentences = (
        before,
        rng.choice(DEMANDS).format(document=rng.choice(DOCUMENTS), lead=section.lead),
        rng.choice(SEALED if section.sealed else UNSEALED),
        rng.choice(FOR_APPROVAL if section.for_approval else FOR_RECORD),
        after,
        f"Payment under Item {section.item}, by the {WORK[section.work]}, is full compensation for "
        "labor, equipment, materials and incidentals.",
    )
    heading = f"SECTION {section.number}. {section.work.upper()}, TYPE {section.design}"
    return f"{heading}\n{' '.join(filter(None, sentences))}"
