"""Basic: the key dates and the guaranty for one call of a revised letting notice."""

import math
import random
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, county, draw_date, long_date, money, route
from .._paperwork import Answer, draw_solved, paragraphs, reference_solution, sources_beside

PROMPT = """\
We are bidding contract {contract}. Fill in our bid calendar for it from the sources. Answer with \
one JSON object with these keys: bids_due, questions_due and completion_date (each YYYY-MM-DD), \
dbe_goal_percent (a number, such as 7.5) and guaranty (dollars, for our total bid)."""

WORK = (
    "Cold milling and hot mix asphalt resurfacing",
    "Bridge deck replacement and approach work",
    "Culvert replacement and ditch cleanout",
    "Roundabout construction and lighting",
    "Concrete pavement repair and diamond grinding",
)


class Mistake(StrEnum):
    UNREVISED = "ignores the revision"
    OTHER_FUNDING = "takes the guaranty rate of the other funding"
    OLD_QUESTIONS = "leaves the question deadline where it was"


@dataclass(frozen=True)
class Call:
    number: int
    contract: str
    federal: bool
    completion: date
    goal_percent: float


@dataclass(frozen=True)
class Facts:
    ours: Call
    others: list[Call]
    opening: date
    postponed: date
    revised_goal_percent: float
    question_days: int
    state_percent: int
    federal_percent: int
    bid: int


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, _draw, _solve, Mistake)
    calls = sorted([facts.ours, *facts.others], key=lambda call: call.number)
    sources = sources_beside(
        __file__,
        agency=agency(rng),
        opening=long_date(facts.opening),
        question_days=facts.question_days,
        federal_percent=facts.federal_percent,
        state_percent=facts.state_percent,
        calls=paragraphs(_call_text(rng, call) for call in calls),
        issued=long_date(facts.opening - timedelta(16)),
        revisions=paragraphs(sorted(_revisions(facts))),
        meeting=long_date(facts.opening - timedelta(14)),
        contract=facts.ours.contract,
        direct=money(facts.bid * 7 // 8),
        markup=money(facts.bid - facts.bid * 7 // 8),
        bid=money(facts.bid),
    )
    return Draft(
        id="doc-letting-notice",
        title="Bid calendar from a revised letting notice",
        prompt=PROMPT.format(contract=facts.ours.contract),
        workflow="documents",
        tier="basic",
        sources=sources,
        expected=expected,
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _draw(rng: random.Random) -> Facts:
    day = draw_date(rng, date(2031, 1, 15), date(2033, 4, 30))
    opening = day + timedelta(2 - day.weekday())
    ours, *others = (
        Call(
            number=number,
            contract=contract_number(rng),
            federal=rng.random() < 0.5,
            completion=opening + timedelta(rng.randint(150, 420)),
            goal_percent=rng.randint(6, 24) / 2,
        )
        for number in rng.sample(range(101, 106), 5)
    )
    return Facts(
        ours=ours,
        others=others,
        opening=opening,
        postponed=opening + timedelta(weeks=rng.randint(1, 3)),
        revised_goal_percent=ours.goal_percent + rng.choice((-1.5, -1, 1, 2.5)),
        question_days=rng.choice((5, 6, 7, 8)),
        state_percent=rng.choice((3, 10)),
        federal_percent=5,
        bid=rng.randint(900, 4800) * 1000 + rng.randint(1, 999),
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    revised = mistake is not Mistake.UNREVISED
    due = facts.postponed if revised else facts.opening
    counted_from = facts.opening if mistake is Mistake.OLD_QUESTIONS else due
    federal = facts.ours.federal != (mistake is Mistake.OTHER_FUNDING)
    percent = facts.federal_percent if federal else facts.state_percent
    return {
        "bids_due": due.isoformat(),
        "questions_due": (counted_from - timedelta(facts.question_days)).isoformat(),
        "completion_date": facts.ours.completion.isoformat(),
        "dbe_goal_percent": facts.revised_goal_percent if revised else facts.ours.goal_percent,
        "guaranty": math.ceil(facts.bid * percent / 10_000) * 100,
    }


def _call_text(rng: random.Random, call: Call) -> str:
    return (
        f"CALL {call.number}. Contract {call.contract}, {county(rng)}. {WORK[call.number % 5]} on "
        f"{route(rng)}. Funding: {'federal-aid' if call.federal else 'state-funded'}. Open to "
        f"traffic by {long_date(call.completion - timedelta(rng.randint(14, 45)))}. Completion "
        f"date: {long_date(call.completion)}. DBE goal: {call.goal_percent} percent."
    )


def _revisions(facts: Facts) -> list[str]:
    first, second, *_ = facts.others
    return [
        f"Call {facts.ours.number}: Bids are now due at 10:00 a.m. on "
        f"{long_date(facts.postponed)}. The DBE goal is changed to {facts.revised_goal_percent} "
        "percent.",
        f"Call {first.number}: Bids are now due at 10:00 a.m. on "
        f"{long_date(facts.postponed + timedelta(7))}, pending a railroad agreement.",
        f"Call {second.number}: The completion date is changed to "
        f"{long_date(second.completion + timedelta(30))}.",
    ]
