"""A function for the most float that each activity can have, when durations are uncertain."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidbench.authoring.draft import Draft, solution_beside

from .._common import firms
from ._case import hard_case

PROMPT = """Write the function that the scheduling memo describes. Answer with one JSON object with
the key code: JavaScript that defines greatestFloat(schedule). It will be run on hidden schedules,
each under the limits of one call of the javascript tool, and must be exact on all of them."""

MEMO = """{firm}: Float Under Uncertain Durations

We pay to expedite an activity only if it is tight however the job turns out. So we need the
greatest total float that each activity can have.

1. A schedule is an object with the keys activities, overruns and contract_days. An activity is an
object with the keys id, planned, worst and after. The last is a list of links, each an object with
the keys id and lag. The activities come in no particular order, and the links form no loop.

2. An activity starts at day 0 at the earliest, and no sooner than lag days after each activity in
its list has finished. All figures are whole numbers, and none is negative.

3. In an outcome, each activity takes from its planned to its worst number of days, and the number
of activities that take longer than planned is at most the schedule's overruns.

4. In an outcome, an activity's total float is the most days by which it could start after its
earliest start without the job finishing after {end}.

5. greatestFloat(schedule) returns an object of each activity's id to the greatest total float that
it has in any outcome. Different activities may reach theirs in different outcomes.

6. Schedules have up to {size} activities, up to {links} links in all, and overruns of up to
{overruns}."""

# By level: the most activities and overruns.
_SIZES = ((9, 2), (30, 3), (90, 8), (130, 10), (170, 12))

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Schedule:
    # Activities are numbered so that links run forwards.
    planned: list[int]
    worst: list[int]
    links: list[tuple[int, int, int]]
    overruns: int
    contract_days: int


def generate(rng: random.Random, level: int) -> Draft:
    size, overruns = _SIZES[level - 1]
    uses_contract = rng.random() < 0.5
    small = [draw(rng, rng.randint(4, 9), rng.randint(0, 2)) for _ in range(4)]
    large = [
        draw(rng, size, overruns),
        draw(rng, size, overruns),
        draw(rng, size * 2 // 3, overruns - 1),
    ]
    end = "the earliest finish of the whole job in that outcome"
    memo = MEMO.format(
        firm=firms(rng, 1)[0],
        end=f"contract_days or {end}, whichever is later"
        if uses_contract
        else f"{end}. The contract_days play no part",
        size=size,
        links=3 * size,
        overruns=overruns,
    )
    code = solution_beside(__file__).partition("\n\n// The answer")[0]
    wrong = {
        "lets nothing overrun": "({ ...s, overruns: 0 })",
        "lets too few activities overrun": "({ ...s, overruns: Math.min(1, s.overruns) })",
    }
    entry = (
        f"function greatestFloat(s) {{{{ return floats({{}}, {str(uses_contract).lower()}); }}}}"
    )
    tests = [_test(rng, one, greatest_floats(one, uses_contract)) for one in (*small, *large)]
    return hard_case(
        __file__,
        level,
        PROMPT,
        {"memo.txt": memo},
        title="The greatest float over every outcome",
        tags=["counterfactuals"],
        tests={"function": "greatestFloat", "tests": tests},
        wrong={
            name: {"code": f"{code}\n{entry.format(given)}"}
            for name, given in list(wrong.items())[: min(level, 2)]
        },
    )


def draw(rng: random.Random, size: int, overruns: int) -> Schedule:
    planned, reach = [rng.randint(1, 12) for _ in range(size)], rng.choice((6, 10, 16))
    links = [
        (before, n, rng.choice((0, 0, 0, 2, 5)))
        for n in range(2, size)
        for before in rng.sample(range(max(0, n - reach), n), min(n, rng.choice((1, 2, 2, 3))))
    ]
    worst = [days + rng.choice((0, *range(2, 14))) for days in planned]
    finish = _planned_gaps(Schedule(planned, worst, links, 0, 0))[size, size + 1]
    return Schedule(planned, worst, links, overruns, int(finish) + rng.randint(0, 4 + 3 * overruns))


def _arcs(schedule: Schedule) -> list[tuple[int, int, int]]:
    """With a start and an end after the activities, in an order in which they can be followed."""
    size = len(schedule.planned)
    inner = sorted(schedule.links, key=lambda link: link[1])
    return [*((size, n, 0) for n in range(size)), *inner, *((n, size + 1, 0) for n in range(size))]


def _planned_gaps(schedule: Schedule) -> Floats:
    """The longest planned time from the end of one activity to the start of another."""
    days = [*schedule.planned, 0, 0]
    gaps = np.full((len(days), len(days)), -np.inf)
    for a, b, lag in _arcs(schedule):
        gaps[:, b] = np.maximum(gaps[:, b], gaps[:, a] + days[a] + lag)
        gaps[a, b] = max(gaps[a, b], lag)
    return gaps


def greatest_floats(schedule: Schedule, uses_contract: bool) -> list[int]:
    """Only one path need overrun. Its lead over an activity is capped where it feeds it."""
    size, gaps, arcs = len(schedule.planned), _planned_gaps(schedule), _arcs(schedule)
    ahead = _leads(schedule, arcs, gaps, size)
    behind = _leads(schedule, [(b, a, lag) for a, b, lag in reversed(arcs)], gaps.T, size + 1)
    best = np.zeros(size + 2)
    days = np.array([*schedule.planned, 0, 0])
    for a, b, lag in arcs:
        lead = (ahead[a] + behind[b][::-1]).max(axis=0) + lag - days
        passes_by = np.isinf(gaps[:, a]) & np.isinf(gaps[b])
        passes_by[[a, b]] = False
        best = np.where(passes_by, np.maximum(best, lead), best)
    if uses_contract:
        best = np.maximum(best, schedule.contract_days - gaps[size] - days - gaps[:, size + 1])
    return [int(value) for value in best[:size]]


def _leads(
    schedule: Schedule, arcs: list[tuple[int, int, int]], gaps: Floats, start: int
) -> Floats:
    """By a path's last node, its overruns and an activity: its end less the activity's start."""
    planned, worst = [*schedule.planned, 0, 0], [*schedule.worst, 0, 0]
    leads = np.full((len(planned), schedule.overruns + 1, len(planned)), -np.inf)
    leads[start] = -gaps[start]
    leads[start, :, start] = -np.inf
    for a, b, lag in arcs:
        lead = leads[a] + lag + planned[b]
        lead[1:] = np.maximum(lead[1:], leads[a, :-1] + lag + worst[b])
        leads[b] = np.maximum(leads[b], np.minimum(lead, -gaps[b]))
    return leads


def _test(rng: random.Random, schedule: Schedule, floats: list[int]) -> dict[str, Any]:
    ids = [f"A{n}" for n in rng.sample(range(100, 1000), len(floats))]
    activities = [
        {
            "id": ids[n],
            "planned": schedule.planned[n],
            "worst": schedule.worst[n],
            "after": [{"id": ids[a], "lag": lag} for a, b, lag in schedule.links if b == n],
        }
        for n in sorted(range(len(ids)), key=ids.__getitem__)
    ]
    given = {
        "activities": activities,
        "overruns": schedule.overruns,
        "contract_days": schedule.contract_days,
    }
    return {"args": [given], "expected": dict(zip(ids, floats, strict=True))}
