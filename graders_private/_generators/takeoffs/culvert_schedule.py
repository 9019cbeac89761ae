"""Frontier: the least-cost order, dates and grout for ten culverts, as letters revise them."""

import math
import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum
from fractions import Fraction

from bidbench.authoring.draft import Draft

from .._common import MONTHS, agency, contract_number, fixed_table, long_date, people
from .._paperwork import Answer, draw_solved, from_template, require
from ._crew_schedule import Plan, Planner, Problem, Site, visits_by_start
from ._culvert_calls import Call, Change, Need, Revised, draw_calls, revise
from ._culvert_facts import HOLIDAYS, SHUTDOWN, SITE_COUNT, Contract, Culvert, draw_contract
from ._culvert_log import call_log

LARGE_SPAN_FT = 12
DAY = timedelta(days=1)


class Mistake(StrEnum):
    NO_HOLDING = "starts every site as soon as it can"
    STANDARD_GROUT = "never pays for rapid grout"
    FIRST_LETTERS = "misses the later letters"
    UNSTRUCK = "keeps the log entries that were struck"


@dataclass(frozen=True)
class Job:
    contract: Contract
    calls: list[Call]
    best: Plan


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_one_mixed_plan)
    contract = solved.facts.contract
    weather = [(MONTHS[month - 1], count) for month, count in contract.lost_wednesdays.items()]
    draft = from_template(
        __file__,
        id="take-culvert-schedule",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        c=contract,
        rates=contract.rates,
        people=people(rng, 7),
        on=_dates(contract),
        weather=fixed_table(("Month", "Wednesdays lost"), weather),
        **_tables(contract),
        **call_log(rng, contract.culverts, solved.facts.calls),
    )
    return replace(
        draft,
        title="Least-cost sequence for ten culvert replacements",
        workflow="takeoffs",
        tier="frontier",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"unordered": ["sites"]},
    )


def _draw(rng: random.Random) -> Job:
    contract, calls = draw_contract(rng), draw_calls(rng, SITE_COUNT)
    for culvert in revise(contract.culverts, calls).culverts.values():
        require(culvert.backfill_days > 0 and culvert.span_ft >= 6)
        require(culvert.excavation_cy > culvert.rock_cy + 200)
    return Job(contract, calls, _cheapest(_problem(contract, calls, None), None))


def _one_mixed_plan(job: Job) -> bool:
    rapid = sum(visit.grout == "rapid" for visit in job.best.visits)
    return 2 <= rapid <= SITE_COUNT - 2 and not job.best.tied


def _works(contract: Contract, revised: Revised, day: date) -> bool:
    if any(first <= day <= last for first, last in revised.periods(Need.CREW)):
        return False
    if day.weekday() == 2 and (day.day + 6) // 7 <= contract.lost_wednesdays[day.month]:
        return False
    if day.weekday() == 5:
        holiday_weekend = day - DAY in HOLIDAYS or day + 2 * DAY in HOLIDAYS
        in_season = contract.saturdays[0] <= day <= contract.saturdays[1]
        return in_season and not holiday_weekend
    return day.weekday() < 5 and day not in HOLIDAYS


def _last_school_day(contract: Contract) -> date:
    later = (contract.school_ends + n * DAY for n in range(1, 15))
    return [day for day in later if day.weekday() < 5][contract.snow_days - 1]


def _bans(
    c: Contract, revised: Revised, number: int, *, updated: bool
) -> tuple[tuple[range, ...], tuple[range, ...]]:
    """The days on which the road must be open, and those on which the stream is off limits."""

    def period(first: date, last: date) -> range:
        return range((first - c.notice).days, (last - c.notice).days + 1)

    culvert = c.culverts[number - 1]
    road = [period(*each) for each in revised.periods(Need.ROAD, number)]
    stream = [period(*each) for each in revised.periods(Need.STREAM, number)]
    if culvert == c.bus or (culvert == c.dropped_bus and not updated):
        school_ends = _last_school_day(c) if updated else c.school_ends
        road += [period(c.notice, school_ends), period(c.school_resumes, SHUTDOWN)]
    if culvert == c.fair:
        road.append(period(c.fair_days[0] - 2 * DAY, c.fair_days[1] + DAY))
    if culvert in (c.lower, c.upper):
        stream.append(period(*c.warmwater_ban))
    if culvert == c.coldwater or (culvert == c.reclassified and updated):
        opens, closes = c.coldwater_season
        stream += [period(c.notice, opens - DAY), period(closes + DAY, SHUTDOWN)]
    return tuple(road), tuple(stream)


def _site(c: Contract, revised: Revised, drawn: Culvert, *, updated: bool) -> Site:
    culvert = revised.culverts[drawn.number]
    below = [s for s in c.culverts if s.stream == drawn.stream and s.river_mile < drawn.river_mile]
    rates, large = c.rates, culvert.span_ft >= LARGE_SPAN_FT
    rock = culvert.rock_cy + (c.more_rock_cy if updated and drawn == c.more_rock else 0)
    dig = Fraction(culvert.excavation_cy - rock, rates.soil_cy_per_day)
    box_rate = rates.large_box_ft_per_day if large else rates.small_box_ft_per_day
    utility_done = (c.utility_clear - c.notice).days + (c.utility_slip_days if updated else 0)
    delivery = (c.drawings_approved - c.notice).days + c.large_box_lead_days
    no_closure, no_stream_work = _bans(c, revised, drawn.number, updated=updated)
    return Site(
        culvert.number,
        culvert.milepost,
        dig_days=math.ceil(dig + Fraction(rock, rates.rock_cy_per_day)),
        set_days=math.ceil(culvert.length_ft / box_rate),
        backfill_days=culvert.backfill_days,
        weekday_charge=culvert.weekday_charge,
        weekend_charge=culvert.weekend_charge,
        rapid_premium=culvert.rapid_premium,
        first_start=utility_done + 1 if drawn == c.utility else 0,
        first_set=delivery if large else 0,
        no_closure=no_closure,
        no_stream_work=no_stream_work,
        after=below[0].number if below else None,
        not_straight_after=c.detoured.number if drawn == c.detour else None,
    )


def _problem(contract: Contract, calls: list[Call], mistake: Mistake | None) -> Problem:
    kept = [c for c in calls if c.change is not Change.STRIKE or mistake != Mistake.UNSTRUCK]
    revised = revise(contract.culverts, kept)
    rates, updated = contract.rates, mistake != Mistake.FIRST_LETTERS
    days = [contract.notice + n * DAY for n in range((SHUTDOWN - contract.notice).days + 1)]
    cure_days = {"standard": rates.standard_cure_days}
    if mistake != Mistake.STANDARD_GROUT:
        cure_days["rapid"] = rates.rapid_cure_days
    return Problem(
        sites=tuple(
            _site(contract, revised, culvert, updated=updated) for culvert in contract.culverts
        ),
        working_days=tuple(n for n, day in enumerate(days) if _works(contract, revised, day)),
        weekend_days=frozenset(n for n, d in enumerate(days) if d.weekday() > 4 or d in HOLIDAYS),
        cure_days=cure_days,
        overhead_per_day=rates.overhead_per_day,
        move_per_mile=rates.move_per_mile,
        completion_day=(contract.completion - contract.notice).days,
        damages_per_day=rates.damages_per_day,
    )


def _cheapest(problem: Problem, mistake: Mistake | None) -> Plan:
    planner = Planner(problem, hold_starts=mistake != Mistake.NO_HOLDING)
    return planner.cheapest() or Plan(0, ())


def _answer(job: Job, mistake: Mistake | None) -> Answer:
    problem = _problem(job.contract, job.calls, mistake)
    plan = _cheapest(problem, mistake) if mistake else job.best
    sites = [
        {
            "site": site.number,
            "excavation_days": site.dig_days,
            "setting_days": site.set_days,
            "possible_starts": sum(map(bool, visits_by_start(problem, site, "standard"))),
        }
        for site in problem.sites
    ]
    sequence = [
        {
            "site": visit.site.number,
            "grout": visit.grout,
            "start": (job.contract.notice + visit.start * DAY).isoformat(),
            "finish": (job.contract.notice + visit.finish * DAY).isoformat(),
        }
        for visit in plan.visits
    ]
    return {"sites": sites, "sequence": sequence, "total_cost": plan.cost}


def _dates(c: Contract) -> dict[str, str]:
    days = {
        "notice": c.notice,
        "completion": c.completion,
        "shutdown": SHUTDOWN,
        "school_ends": c.school_ends,
        "school_resumes": c.school_resumes,
        "utility": c.utility_clear,
        "drawings": c.drawings_approved,
    }
    periods = {
        "saturdays": c.saturdays,
        "warm": c.warmwater_ban,
        "cold": c.coldwater_season,
        "fair": c.fair_days,
    }
    return (
        {name: long_date(day) for name, day in days.items()}
        | {name: " through ".join(map(long_date, period)) for name, period in periods.items()}
        | {"holidays": "; ".join(map(long_date, HOLIDAYS))}
    )


def _tables(c: Contract) -> dict[str, str]:
    kinds = {c.lower.stream: "warmwater", c.coldwater.stream: "coldwater"}
    places = [(s.number, s.road, s.milepost, s.stream, s.river_mile) for s in c.culverts]
    work = [(s.number, s.span_ft, s.length_ft, s.excavation_cy, s.rock_cy) for s in c.culverts]
    charges = [(s.road, f"${s.weekday_charge:,}", f"${s.weekend_charge:,}") for s in c.culverts]
    crew = [(s.number, s.backfill_days, f"${s.rapid_premium:,}") for s in c.culverts]
    streams = sorted({(s.stream, kinds.get(s.stream, "intermittent")) for s in c.culverts})
    return {
        "places": fixed_table(("Site", "Road", "Milepost", "Stream", "River mile"), places),
        "work": fixed_table(("Site", "Span ft", "Length ft", "Excavation CY", "Rock CY"), work),
        "charges": fixed_table(("Road", "Weekday", "Weekend or holiday"), sorted(charges)),
        "crew": fixed_table(("Site", "Backfill and paving days", "Rapid grout premium"), crew),
        "streams": fixed_table(("Stream", "Class"), streams),
    }
