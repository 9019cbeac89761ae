"""Expert: a storm drain whose sizes run downstream and inverts upstream through three addenda."""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, fixed_table, route
from .._paperwork import Answer, draw_solved, from_template, numbered
from . import _storm_network as storm
from ._stations import equation, offset, station
from ._storm_network import Network, Pipe, Structure

EXISTING = "EX-1"
TRUNK_SIZES_IN = (36, 30, 30, 24, 24, 24, 18, 18, 18)


class Mistake(StrEnum):
    NO_CASCADE = "enlarges only the pipe that the addendum names"
    WITHDRAWN = "keeps the withdrawn change"
    ALL_ANSWERS = "applies every answer in the question log"
    NO_FLATTENING = "keeps every slope whatever the cover"
    NO_CROWNS = "drops 0.10 ft at every structure"


@dataclass(frozen=True)
class Change:
    text: str
    structure: str
    edit: Callable[[Structure], Structure]


@dataclass(frozen=True)
class Job:
    plan: Network
    equation_ft: int
    gap_ft: int
    addenda: tuple[list[Change], list[Change], list[Change]]
    withdrawn: int
    answers: list[Change]
    adopted: int
    regraded_ft: range
    raise_ft: float

    def station(self, distance_ft: int) -> str:
        return station(distance_ft + (self.gap_ft if distance_ft > self.equation_ft else 0))


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_clear_of_edges, margin=3)
    job = solved.facts
    header = ("Structure", "Type", "Station", "Offset", "Rim", "Drains to", "Size in.", "Slope %")
    first, second, third = (numbered(c.text for c in changes) for changes in job.addenda)
    draft = from_template(
        __file__,
        id="take-storm-drain",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        job=job,
        schedule=fixed_table(header, [_row(job, job.plan[name]) for name in sorted(job.plan)]),
        outlet=job.plan[EXISTING].fixed_invert_ft,
        equation=equation(job.equation_ft, job.equation_ft + job.gap_ft),
        addenda=(first, second, third),
        answers=[change.text for change in job.answers],
        withdrawn=job.withdrawn + 1,
        adopted=job.adopted + 1,
        regraded=(job.station(job.regraded_ft.start), job.station(job.regraded_ft.stop)),
    )
    classes = sorted({pipe.strength_class for pipe in _pipes(job, None)})
    return replace(
        draft,
        title="Storm drain quantities after three addenda",
        workflow="takeoffs",
        tier="expert",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={
            "unordered": ["pipe"],
            "tolerance": {"extra_depth_ft": 0.11, "deep_trench_ft": 1},
            "aliases": {"pipe.*.class": {name: [f"Class {name}"] for name in classes}},
        },
    )


def _draw_plan(rng: random.Random, bare: int) -> Network:
    """A trunk D-10 to D-90, a curb inlet at each manhole but `bare`, and three area drains."""
    start, ground = rng.randrange(1200, 8000, 10), rng.randint(310, 940)

    def rim(distance_ft: int, dip_ft: float = 0) -> float:
        return round(ground + (distance_ft - start) * 0.0062 - dip_ft + rng.uniform(-0.5, 0.5), 2)

    def branch(name: str, kind: str, manhole: Structure, side_ft: int, dip_ft: float) -> Structure:
        at, slope = manhole.distance_ft + rng.randint(-30, 30), rng.randint(50, 110) / 100
        size = rng.choice((15, 18))
        return Structure(name, kind, at, side_ft, rim(at, dip_ft), manhole.name, size, slope)

    last = Structure(EXISTING, "Manhole", start, 24, rim(start), None, 42, 0, ground - 11.5)
    structures = [last]
    for n, size in enumerate(TRUNK_SIZES_IN, 1):
        at, slope = last.distance_ft + rng.randint(190, 270), rng.randint(58, 96) / 100
        side = rng.randint(18, 30)
        last = Structure(f"D-{n}0", "Manhole", at, side, rim(at), last.name, size, slope)
        structures.append(last)
        if n != bare:
            structures.append(branch(f"D-{n}1", "Curb inlet", last, -rng.randint(22, 34), 0.3))
        if n in (2, 6, 7):
            structures.append(branch(f"D-{n}2", "Area drain", last, rng.randint(58, 80), 1.4))
    return {structure.name: structure for structure in structures}


def _resize(rng: random.Random, name: str, size_in: int) -> Change:
    texts = (
        f"To take off-site flow, the pipe leaving {name} is enlarged to {size_in} in.",
        f"Furnish {size_in}-inch pipe, not the size scheduled, for the outlet of {name}.",
    )
    return Change(rng.choice(texts), name, lambda s: replace(s, size_in=size_in))


def _regrade(rng: random.Random, name: str) -> Change:
    points = rng.randint(12, 24) / 100
    texts = (
        f"Flatten the pipe out of {name} by {points:.2f} percentage points to clear a water main.",
        f"The outlet of {name} is to be laid {points:.2f} ft per 100 ft flatter than scheduled.",
    )
    return Change(
        rng.choice(texts), name, lambda s: replace(s, slope_percent=s.slope_percent - points)
    )


def _slide(text: str, name: str, ahead_ft: int) -> Change:
    return Change(text, name, lambda s: replace(s, distance_ft=s.distance_ft + ahead_ft))


def _widen(rng: random.Random, name: str) -> Change:
    feet = rng.randint(8, 14)
    text = f"Set {name} {feet} ft farther from the centerline, at the same station and rim."
    return Change(
        text, name, lambda s: replace(s, offset_ft=s.offset_ft + feet * (-1) ** (s.offset_ft < 0))
    )


def _delete(rng: random.Random, name: str) -> Change:
    texts = (f"Structure {name} is no longer needed; omit it.", f"Do not build {name}.")
    return Change(rng.choice(texts), name, lambda s: replace(s, deleted=True))


def _reroute(name: str, outlet: str) -> Change:
    text = (
        f"A duct bank blocks the crossing at {name}. Run its pipe along the curb to {outlet} "
        "instead, at the same slope."
    )
    return Change(text, name, lambda s: replace(s, drains_to=outlet))


def _drop_connection(rng: random.Random, plan: Network, name: str) -> Change:
    invert = round(plan[name].rim_ft - rng.uniform(5.2, 6), 2)
    text = f"Make the pipe from {name} a drop connection, arriving at invert {invert:.2f}."
    return Change(text, name, lambda s: replace(s, fixed_invert_ft=invert))


def _resurvey(rng: random.Random) -> Change:
    feet = rng.randint(25, 70) / 100
    text = f"A new survey puts the outlet invert of {EXISTING} {feet:.2f} ft lower than shown."
    return Change(
        text, EXISTING, lambda s: replace(s, fixed_invert_ft=(s.fixed_invert_ft or 0) - feet)
    )


def _draw(rng: random.Random) -> Job:
    bare, fed = rng.choice((4, 5)), rng.choice((8, 9))
    plan = _draw_plan(rng, bare)
    moved, first_ft, final_ft = "D-30", rng.randint(12, 20), rng.randint(34, 48)
    slide = f"A gas valve is in the way of {moved}. Move it {first_ft} ft ahead on station."
    correction = (
        f"The move that Addendum 1 ordered for the gas valve is to be {final_ft} ft, not "
        f"{first_ft} ft, in the same direction."
    )
    optional = [_regrade(rng, rng.choice(("D-10", "D-20"))), _delete(rng, "D-61")]
    first = [_resize(rng, f"D-{fed}1", 30), _slide(slide, moved, first_ft), _resurvey(rng)]
    first += optional
    second = [_delete(rng, f"D-{bare}0"), _reroute(f"D-{fed}1", f"D-{fed - 1}1")]
    third = [
        _slide(correction, moved, final_ft - first_ft),
        _drop_connection(rng, plan, rng.choice(("D-11", "D-21"))),
    ]
    answers = [_regrade(rng, "D-60"), _resize(rng, "D-31", 24), _widen(rng, "D-71")]
    for changes in (first, second, third, answers):
        rng.shuffle(changes)
    return Job(
        plan,
        equation_ft=plan[rng.choice(("D-10", "D-60"))].distance_ft + rng.randint(80, 120),
        gap_ft=rng.randint(60, 240),
        addenda=(first, second, third),
        withdrawn=first.index(rng.choice(optional)),
        answers=answers,
        adopted=rng.randrange(3),
        regraded_ft=range(plan[moved].distance_ft + 32, plan["D-70"].distance_ft + 70),
        raise_ft=rng.randint(60, 130) / 100,
    )


def _pipes(job: Job, mistake: Mistake | None) -> list[Pipe]:
    changes = [change for addendum in job.addenda for change in addendum]
    if mistake != Mistake.WITHDRAWN:
        del changes[job.withdrawn]
    changes += job.answers if mistake == Mistake.ALL_ANSWERS else [job.answers[job.adopted]]
    network = dict(job.plan)
    for change in changes:
        network[change.structure] = change.edit(network[change.structure])
    for name, structure in network.items():
        if structure.distance_ft in job.regraded_ft and structure.kind != "Area drain":
            network[name] = replace(structure, rim_ft=structure.rim_ft + job.raise_ft)
    network = storm.without_deleted(network)
    if mistake != Mistake.NO_CASCADE:
        network = storm.upsized(network)
    root = network[EXISTING]
    return storm.lay_pipes(
        network,
        root,
        root.fixed_invert_ft or 0,
        match_crowns=mistake != Mistake.NO_CROWNS,
        flatten=mistake != Mistake.NO_FLATTENING,
    )


def _clear_of_edges(job: Job) -> bool:
    return all(
        min(pipe.covers_ft) > 2
        and abs(pipe.cover_to_spare_ft) > 0.05
        and abs(max(pipe.covers_ft) - storm.COVER_LIMIT_FT) > 0.05
        and not 0 < min(pipe.clear_length_ft % 1, -pipe.clear_length_ft % 1) < 0.006
        for pipe in _pipes(job, None)
    )


def _answer(job: Job, mistake: Mistake | None) -> Answer:
    pipes = _pipes(job, mistake)
    lengths: Counter[tuple[int, str]] = Counter()
    for pipe in pipes:
        lengths[pipe.size_in, pipe.strength_class] += math.ceil(pipe.clear_length_ft)
    extra = math.fsum(max(0, pipe.depths_ft[0] - storm.STANDARD_DEPTH_FT) for pipe in pipes)
    return {
        "pipe": [
            {"size_in": size, "class": strength, "length_ft": length}
            for (size, strength), length in sorted(lengths.items())
        ],
        "extra_depth_ft": round(extra, 1),
        "deep_trench_ft": round(math.fsum(pipe.deep_trench_ft for pipe in pipes)),
    }


def _row(job: Job, s: Structure) -> tuple[object, ...]:
    place = (job.station(s.distance_ft), offset(s.offset_ft), f"{s.rim_ft:.2f}")
    slope = f"{s.slope_percent:.2f}" if s.drains_to else "existing"
    return (s.name, s.kind, *place, s.drains_to or "outfall", s.size_in, slope)
