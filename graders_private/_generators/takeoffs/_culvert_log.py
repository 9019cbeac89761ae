"""The estimator's call log and site visit, which name the culverts in many ways."""

import random

from .._common import long_date, spelled
from .._paperwork import paragraphs
from ._culvert_calls import Call, Change, Need, Occasion
from ._culvert_facts import Culvert

LANDMARKS = (
    "chapel", "sawmill", "water tower", "orchard", "dairy",
    "cemetery", "feed store", "substation", "campground", "quarry gate",
)  # fmt: skip
# For each change, the wordings for an increase and then, where there is one, a decrease.
WORDING = {
    Change.ROCK: (
        (
            "Borings at {site} show that a further {n} CY of the soil is really rock.",
            "At {site} the ledge is higher than drawn: {n} CY moves from soil to rock.",
        ),
    ),
    Change.SOIL: (
        (
            "A soft bottom at {site} means digging out {n} CY more soil.",
            "The designer understated the soil at {site} by {n} CY.",
        ),
        (
            "Steeper slopes at {site} spare us {n} CY of soil.",
            "The designer overstated the soil at {site} by {n} CY.",
        ),
    ),
    Change.LENGTH: (
        (
            "The box at {site} grows by {n} ft in length.",
            "As now drawn, the box at {site} is {n} ft too short, and will be put right.",
        ),
        (
            "Headwalls let us take {n} ft off the length at {site}.",
            "As now drawn, the box at {site} is {n} ft too long, and will be put right.",
        ),
    ),
    Change.SPAN: (
        ("Hydraulics wants the span at {site} widened by {n} ft.",),
        ("Hydraulics will have the span at {site} narrowed by {n} ft.",),
    ),
    Change.BACKFILL: (
        ("Our superintendent needs {n} more day for backfill and paving at {site}.",),
        ("A second roller saves {n} day of backfill and paving at {site}.",),
    ),
    Change.WEEKDAY_CHARGE: (
        ("The weekday charge at {site} goes up by {n} dollars; the other rate stands.",),
        ("The weekday charge at {site} comes down by {n} dollars; the other rate stands.",),
    ),
    Change.WEEKEND_CHARGE: (
        (
            "The weekend or holiday charge at {site} is reset to the weekday one now at "
            "{other}{plus}.",
        ),
    ),
    Change.SHIFT: (
        ("The {name} is put back, to start {span} later.",),
        ("The {name} is brought forward, to start {span} sooner.",),
    ),
    Change.PROLONG: (("The {name} starts as planned but will run {span} longer.",),),
    Change.RELOCATE: (("The {name} will now affect {site}, and no other; its dates stand.",),),
    Change.STRIKE: (
        (
            "What I was told on {struck} was wrong: strike that entry.",
            "The caller of {struck} had another contract in mind, so strike that entry.",
        ),
    ),
}
NEEDS = {
    Need.ROAD: "The road at {site} must be open throughout.",
    Need.STREAM: "No part of the in-stream period of {site} may fall within it.",
    Need.CREW: "Our crew cannot work or move on those days.",
}
RUMORS = (
    "There was talk of adding {n} ft to the box at {site}, but nothing came of it.",
    "The county asked about closing {site} for {n} days at most, and was refused.",
    "A bidder thinks that {n} CY more at {site} is rock; the Department says not.",
)


def call_log(rng: random.Random, culverts: list[Culvert], calls: list[Call]) -> dict[str, str]:
    """The text of the log, and of the visit that ties landmarks to sites."""
    landmarks = dict(zip(culverts, rng.sample(LANDMARKS, len(culverts)), strict=True))

    def named(number: int) -> str:
        culvert = culverts[number - 1]
        return rng.choice([*_names(culverts, culvert), f"the site by the {landmarks[culvert]}"])

    entries = []
    for call in calls:
        text = _wording(rng, call).format(site=named(call.site), other=named(call.other_site))
        if rng.random() < 0.3:
            site = named(rng.randint(1, len(culverts)))
            text += " " + rng.choice(RUMORS).format(n=spelled(rng.randint(2, 6) * 4), site=site)
        entries.append(f"{long_date(call.day)}. {text}")
    stops = [
        f"The {landmarks[culvert]} stands at {rng.choice(_names(culverts, culvert))}."
        for culvert in rng.sample(culverts, len(culverts))
    ]
    return {"log": paragraphs(entries), "visit": " ".join(stops)}


def _names(culverts: list[Culvert], culvert: Culvert) -> list[str]:
    miles = sorted(each.river_mile for each in culverts if each.stream == culvert.stream)
    reach = "" if len(miles) == 1 else ("downstream ", "upstream ")[miles.index(culvert.river_mile)]
    names = [
        f"the {culvert.road} site",
        f"milepost {culvert.milepost}",
        f"the {reach}crossing of {culvert.stream}",
    ]
    for other in culverts:
        if abs(other.number - culvert.number) == 1:
            side = "north" if culvert.milepost > other.milepost else "south"
            names.append(f"the next site {side} of {other.road}")
    return names


def _wording(rng: random.Random, call: Call) -> str:
    """With the places for the names of sites left open."""
    if call.occasion and call.change is Change.ANNOUNCE:
        return _announcement(call.occasion)
    size = abs(call.amount)
    spans = {1: "a day", 7: "a week", 14: "a fortnight"}
    return rng.choice(WORDING[call.change][call.amount < 0]).format(
        site="{site}",
        other="{other}",
        n=rng.choice((size, spelled(size))),
        plus=f", plus {spelled(size)} dollars" if size else "",
        name=call.occasion and call.occasion.name,
        span=spans.get(size, f"{spelled(size)} days"),
        struck=call.strikes and long_date(call.strikes),
    )


def _announcement(occasion: Occasion) -> str:
    start = f"on {long_date(occasion.first)}"
    if occasion.follows:
        start = f"{spelled(occasion.gap_days)} days after the last day of the {occasion.follows}"
    lasts = f"The {occasion.name} lasts {spelled(occasion.days)} days, starting {start}."
    return f"{lasts} {NEEDS[occasion.need]}"
