"""Expert: settle four requirements at ten culverts from seven documents that disagree."""

import random
from dataclasses import replace
from datetime import timedelta
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, fixed_table, long_date, route
from .._paperwork import (
    Answer,
    Sources,
    draw_solved,
    paragraphs,
    reference_solution,
    sources_beside,
)
from ._precedence_facts import VALUES, Amendment, Book, Clause, Crossing, Facts, Scope, draw

PROMPT = """\
Before we price the culverts, find what the contract requires at each crossing. Answer with one \
JSON object with the key crossings: a list, in any order, with one object for each crossing, \
which has these keys:
- crossing: its name, such as "X1".
- cover_in: the depth of cover over the pipe, in inches.
- bedding_in: the thickness of bedding under the pipe, in inches.
- patch_in: the thickness of the pavement patch, in inches.
- wait_days: the wait between backfilling and paving, in days."""

LEVELS_UPWARD = (Book.STANDARD, Book.SUPPLEMENTAL, Book.NOTES, Book.SPECIAL)
WORDING = {
    "cover_in": (
        "cover over the pipe shall be {}",
        "the fill from the crown of the pipe up to subgrade shall measure {}",
    ),
    "bedding_in": ("bedding shall be {}", "the granular bed under the pipe shall measure {}"),
    "patch_in": (
        "the pavement patch shall be {}",
        "asphalt replaced over the trench shall measure {}",
    ),
    "wait_days": (
        "the wait before paving shall be {}",
        "backfill shall be left to settle, before it is paved, for {}",
    ),
}
QUESTIONS = (
    "The documents seem to disagree. What should we price?",
    "Will the District confirm what it expects in the trenches?",
    "Does the practice of last year's contract carry over?",
)
AMENDMENT_WORDING = {
    "delete": "Clause {target} is deleted.",
    "revalue": "The amount stated as required by {target} is changed to {amount}.",
    "incorporate": "The answer to {target} is incorporated into the contract.",
    "resize": "The pipe at crossing {target} is changed to a diameter of {value} inches.",
    "move": "Crossing {target} is relocated along the same road to Sta. {station}.",
    "rescind": "Paragraph {target} is rescinded.",
}


class Mistake(StrEnum):
    ALL_ANSWERS = "treats every answer to a question as binding"
    LATE_SUPPLEMENTS = "uses supplements that took effect after advertisement"
    UNPROTECTED = "ignores protected minimums"
    PLAN_LIMITS = "takes the city limits from the plans"
    NO_RESCISSION = "keeps rescinded paragraphs"
    PERMIT_ALWAYS = "applies the permit despite a special provision"


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, draw, _solve, Mistake)
    return Draft(
        id="doc-order-of-precedence",
        title="Governing requirements at ten culvert crossings",
        prompt=PROMPT,
        workflow="documents",
        tier="expert",
        sources=_sources(rng, facts),
        expected=expected,
        rules={"unordered": ["crossings"]},
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    crossings, clauses = _conformed(facts, mistake)
    if mistake is not Mistake.LATE_SUPPLEMENTS:
        clauses = [clause for clause in clauses if clause.effective <= facts.advertised]
    city_ft = facts.city_start_ft if mistake is Mistake.PLAN_LIMITS else facts.annexed_start_ft

    def required(crossing: Crossing, subject: str) -> int:
        here = [c for c in clauses if c.subject == subject and c.applies(crossing)]
        value = _contract_value(here, mistake)
        shielded = any(c.despite_permit for c in here) and mistake is not Mistake.PERMIT_ALWAYS
        if shielded or crossing.station_ft < city_ft:
            return value
        [permit] = (clause.value for clause in here if clause.book is Book.PERMIT)
        if subject == "patch_in":
            return permit
        return value if crossing.road == "mainline" else max(value, permit)

    return {
        "crossings": [
            {"crossing": crossing.name}
            | {subject: required(crossing, subject) for subject in VALUES}
            for crossing in crossings
        ]
    }


def _conformed(facts: Facts, mistake: Mistake | None) -> tuple[list[Crossing], list[Clause]]:
    crossings = {crossing.name: crossing for crossing in facts.crossings}
    clauses = {clause.name: clause for clause in facts.clauses}
    rescinded = {each.target for each in facts.amendments if each.action == "rescind"}
    for amendment in facts.amendments:
        if amendment.name in rescinded and mistake is not Mistake.NO_RESCISSION:
            continue
        target, value = amendment.target, amendment.value
        match amendment.action:
            case "delete":
                del clauses[target]
            case "revalue":
                clauses[target] = replace(clauses[target], value=value)
            case "incorporate":
                clauses[target] = replace(clauses[target], book=Book.SPECIAL)
            case "resize":
                crossings[target] = replace(crossings[target], diameter_in=value)
            case "move":
                crossings[target] = replace(crossings[target], station_ft=value)
    return list(crossings.values()), list(clauses.values())


def _contract_value(clauses: list[Clause], mistake: Mistake | None) -> int:
    if mistake is Mistake.ALL_ANSWERS:
        clauses = [replace(c, book=Book.SPECIAL) if c.book is Book.ANSWERS else c for c in clauses]
    floor = max((clause.value for clause in clauses if clause.protected), default=0)
    value = 0
    for book in LEVELS_UPWARD:
        ranked = [
            (clause.effective, clause.value + (value if clause.relative else 0))
            for clause in clauses
            if clause.book is book
        ]
        if ranked:
            _, value = max(ranked)
        if book is not Book.SPECIAL and mistake is not Mistake.UNPROTECTED:
            value = max(value, floor)
    return value


def _sources(rng: random.Random, facts: Facts) -> Sources:
    books = {
        book.name.lower(): paragraphs(_clause_text(rng, c) for c in facts.clauses if c.book is book)
        for book in Book
    }
    rows = [
        (c.name, _station(c.station_ft), c.road, c.material, c.diameter_in, rng.randint(10, 40) * 4)
        for c in facts.crossings
    ]
    header = ("Crossing", "Station", "Road", "Pipe", "Diameter (in)", "Length (ft)")
    return sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        route=route(rng),
        advertised=long_date(facts.advertised),
        opening=long_date(facts.advertised + timedelta(28)),
        annexed=long_date(facts.advertised + timedelta(rng.randint(30, 41))),
        postponed=long_date(facts.advertised + timedelta(42)),
        annexed_later=long_date(facts.advertised + timedelta(rng.randint(44, 70))),
        crossings=fixed_table(header, rows),
        city_start=_station(facts.city_start_ft),
        annexed_start=_station(facts.annexed_start_ft),
        addenda=paragraphs(_amendment_text(facts, each) for each in facts.amendments),
        **books,
    )


def _clause_text(rng: random.Random, clause: Clause) -> str:
    rule, where = (
        rng.choice(WORDING[clause.subject]).format(_amount(clause)),
        _scope_text(rng, clause.scope),
    )
    sentence = rng.choice((f"{where}, {rule}", f"{rule} {where}"))
    sentence = sentence[0].upper() + sentence[1:]
    if clause.exception:
        sentence += rng.choice((", except {}", ". This does not apply {}", ", but not {}")).format(
            _scope_text(rng, clause.exception)
        )
    lead = {
        Book.SUPPLEMENTAL: f"(Effective {long_date(clause.effective)}.) ",
        Book.ANSWERS: f"{rng.choice(QUESTIONS)} Answer: ",
    }.get(clause.book, "")
    protected = " This is a protected minimum." if clause.protected else ""
    shield = " This clause holds notwithstanding any permit." if clause.despite_permit else ""
    return f"{clause.name}. {lead}{sentence}.{protected}{shield}"


def _scope_text(rng: random.Random, scope: Scope) -> str:
    if scope.road:
        return f"at {scope.road} crossings"
    if scope.material:
        return rng.choice(("for {} pipe", "where the pipe is {}")).format(scope.material)
    if least := scope.least_diameter_in:
        return rng.choice(
            (f"for diameters of {least} inches and up", f"for diameters over {least - 6} inches")
        )
    if scope.stations_ft:
        return "from Sta. {} to Sta. {}".format(*map(_station, scope.stations_ft))
    return "at every crossing"


def _amendment_text(facts: Facts, amendment: Amendment) -> str:
    clause = next((each for each in facts.clauses if each.name == amendment.target), None)
    sentence = AMENDMENT_WORDING[amendment.action].format(
        target=amendment.target,
        value=amendment.value,
        station=_station(amendment.value),
        amount=clause and _amount(replace(clause, value=amendment.value)),
    )
    return f"Paragraph {amendment.name} (Addendum {amendment.name[0]}). {sentence}"


def _amount(clause: Clause) -> str:
    unit = "days" if clause.subject == "wait_days" else "inches"
    return f"{clause.value} {unit}{' more than otherwise required' if clause.relative else ''}"


def _station(feet: int) -> str:
    return f"{feet // 100}+{feet % 100:02}"
