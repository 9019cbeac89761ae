"""Stress: a long field striping log, with station regions, dittos, voids, gaps and bridge decks."""

import random
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise

from bidbench.authoring.draft import Draft

from .._common import agency, contract_number, csv_text, fixed_table, route
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._stations import station

ROUTE_FT = 120_000
PAGE_ENTRIES = 40
REMARKS = (
    *[""] * 6,
    "worn through on curve",
    "plow damage",
    "avoid school arrival times",
    "rumble strip alongside",
    "retroreflectivity 85, below minimum",
    "old line ghosting, was 4 in. paint",
    "crack seal over line",
    "wheel reading checked twice",
)


class Mistake(StrEnum):
    VOIDS = "counts void entries"
    REPEATS = "counts entries brought forward twice"
    NO_OPENINGS = "stripes through side road openings"
    NO_REVIEW = "ignores the field review"


@dataclass(frozen=True)
class Code:
    color: str
    solid: int
    broken: int
    dotted: int


CODES = {
    "EN": Code("white", 1, 0, 0),
    "EW": Code("white", 1, 0, 0),
    "EX": Code("white", 0, 0, 1),
    "CP": Code("yellow", 0, 1, 0),
    "CN": Code("yellow", 1, 1, 0),
    "CD": Code("yellow", 2, 0, 0),
    "CM": Code("yellow", 4, 0, 0),
    "LB": Code("white", 0, 1, 0),
    "LS": Code("white", 1, 0, 0),
    "LX": Code("white", 0, 0, 1),
}
LINE_CODES = {
    "RE": ("EN", "EN", "EW", "EX"),
    "CL": ("CP", "CN", "CD", "CD", "CM"),
    "LL": ("LB", "LB", "LS", "LX"),
    "LE": ("EN", "EN", "EW", "EX"),
}


@dataclass(frozen=True)
class Entry:
    number: int
    line: str
    begin_ft: int
    end_ft: int
    code: str
    void: bool


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str
    begin_ft: int
    end_ft: int
    side: str
    detail: str


@dataclass(frozen=True)
class Job:
    # Where each region begins: true distance, and station.
    regions_ft: list[tuple[int, int]]
    entries: list[Entry]
    features: list[Feature]
    widths_in: dict[str, int]
    broken_ft: tuple[int, int]
    dotted_ft: tuple[int, int]
    recoded: list[Entry]
    struck: Entry
    overlaid: Feature
    signalized: Feature

    def station(self, distance_ft: int) -> str:
        region = bisect_right([start for start, _ in self.regions_ft], distance_ft)
        start, first = self.regions_ft[region - 1]
        return f"{station(first + distance_ft - start)} R{region}"


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, margin=5)
    job = solved.facts
    features = [
        (f.name, f.kind, job.station(f.begin_ft), job.station(f.end_ft), f.side, f.detail)
        for f in job.features
    ]
    legend = [(n, c.color, job.widths_in[n], c.solid, c.broken, c.dotted) for n, c in CODES.items()]
    equations = [
        f"Sta. {station(first + end - start)} R{n} BK = Sta. {job.station(end)} AH"
        for n, ((start, first), (end, _)) in enumerate(pairwise(job.regions_ft), 1)
    ]
    draft = from_template(
        __file__,
        id="take-pavement-markings",
        agency=agency(rng).upper(),
        contract=contract_number(rng),
        route=route(rng).upper(),
        job=job,
        log=_log(rng, job),
        features=csv_text(("Feature", "Kind", "From", "To", "Side", "Detail"), features),
        legend=fixed_table(("Code", "Color", "Width in.", "Solid", "Broken", "Dotted"), legend),
        equations="\n".join(equations),
    )
    return replace(
        draft,
        title="Pavement markings from a field log",
        workflow="takeoffs",
        tier="stress",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"unordered": ["items"], "tolerance": {"items.*.length_ft": 1}},
    )


def _draw_entries(rng: random.Random) -> list[Entry]:
    entries: list[Entry] = []
    for line, codes in LINE_CODES.items():
        spans = list(pairwise([0, *sorted(rng.sample(range(50, ROUTE_FT, 67), 150)), ROUTE_FT]))
        for begin, end in reversed(spans) if line == "LE" else spans:
            if line == "LL" and rng.random() < 0.4:
                continue
            for void in (True, False) if rng.random() < 0.04 else (False,):
                entries.append(Entry(len(entries) + 1, line, begin, end, rng.choice(codes), void))
    return entries


def _draw_features(rng: random.Random) -> list[Feature]:
    features = []
    for n, slot in enumerate(sorted(rng.sample(range(500, ROUTE_FT - 900, 900), 70)), 1):
        kind = rng.choice(("Bridge", "Side road", "Side road", "Driveway"))
        begin = slot + rng.randint(0, 200)
        if kind == "Bridge":
            detail = rng.choice(("concrete deck", "concrete deck", "asphalt deck"))
            length, side = rng.randint(90, 620), "BOTH"
        elif kind == "Side road":
            detail = rng.choice(("stop sign", "stop sign", "signal"))
            length, side = rng.randint(60, 150), rng.choice(("LT", "RT", "BOTH"))
        else:
            detail = rng.choice(("commercial", "farm"))
            length, side = rng.randint(24, 60), rng.choice(("LT", "RT"))
        features.append(Feature(f"F-{n}", kind, begin, begin + length, side, detail))
    return features


def _draw_widths(rng: random.Random) -> dict[str, int]:
    normal, wide, gore = rng.choice(((4, 6, 8), (4, 8, 12), (5, 8, 10), (6, 8, 12)))
    widths = dict.fromkeys(CODES, normal) | dict.fromkeys(("EW", "EX"), wide)
    widths |= dict.fromkeys(("LS", "LX"), rng.choice((wide, gore, gore)))
    return widths | {"CM": rng.choice((normal, wide))}


def _draw(rng: random.Random) -> Job:
    regions = [(0, rng.randrange(1000, 9000, 100))]
    for n in range(1, 6):
        start = n * 20_000 + rng.randint(-4000, 4000)
        back = regions[-1][1] + start - regions[-1][0]
        regions.append((start, back + (-1) ** n * rng.randint(300, 2400)))
    entries, features = _draw_entries(rng), _draw_features(rng)
    struck, *miscoded = rng.sample([entry for entry in entries if not entry.void], 4)
    return Job(
        regions,
        entries,
        features,
        widths_in=_draw_widths(rng),
        broken_ft=rng.choice(((10, 30), (12, 28), (15, 25))),
        dotted_ft=rng.choice(((3, 12), (2, 4), (2, 8))),
        recoded=[
            replace(e, code=rng.choice([code for code in LINE_CODES[e.line] if code != e.code]))
            for e in miscoded
        ],
        struck=struck,
        overlaid=rng.choice([f for f in features if f.detail == "concrete deck"]),
        signalized=rng.choice([f for f in features if f.detail == "stop sign"]),
    )


def _reviewed(job: Job) -> Job:
    entries = {e.number: e for e in (*job.entries, *job.recoded, replace(job.struck, void=True))}
    details = {job.overlaid.name: "asphalt deck", job.signalized.name: "signal"}
    features = [replace(f, detail=details.get(f.name, f.detail)) for f in job.features]
    return replace(job, entries=list(entries.values()), features=features)


def _interrupts(feature: Feature, entry: Entry) -> bool:
    if feature.kind != "Side road" or CODES[entry.code].dotted:
        return False
    if entry.line in ("CL", "LL"):
        return feature.detail == "signal"
    return feature.side in ("BOTH", "LT" if entry.line == "LE" else "RT")


def _lengths_ft(job: Job, entry: Entry, mistake: Mistake | None) -> dict[str, int]:
    tape = gaps = 0
    for feature in job.features:
        if feature.begin_ft < entry.end_ft and entry.begin_ft < feature.end_ft:
            shared = min(entry.end_ft, feature.end_ft) - max(entry.begin_ft, feature.begin_ft)
            tape += shared * (feature.detail == "concrete deck")
            gaps += shared * (mistake != Mistake.NO_OPENINGS and _interrupts(feature, entry))
    return {"tape": tape, "thermoplastic": entry.end_ft - entry.begin_ft - tape - gaps}


def _answer(job: Job, mistake: Mistake | None) -> Answer:
    if mistake != Mistake.NO_REVIEW:
        job = _reviewed(job)
    repeats = job.entries[PAGE_ENTRIES - 1 : -1 : PAGE_ENTRIES] * (mistake == Mistake.REPEATS)
    broken, dotted = (Fraction(on, on + off) for on, off in (job.broken_ft, job.dotted_ft))
    by_code: dict[tuple[str, str], int] = defaultdict(int)
    for entry in job.entries + repeats:
        if not entry.void or mistake == Mistake.VOIDS:
            for material, length in _lengths_ft(job, entry, mistake).items():
                by_code[material, entry.code] += length
    totals: dict[tuple[str, str, int], Fraction] = defaultdict(Fraction)
    for (material, name), length in by_code.items():
        code = CODES[name]
        lines = code.solid + code.broken * broken + code.dotted * dotted
        totals[material, code.color, job.widths_in[name]] += length * lines
    return {
        "items": [
            {
                "material": material,
                "color": color,
                "width_in": width,
                "length_ft": json_number(ft, 0),
            }
            for (material, color, width), ft in sorted(totals.items())
            if ft
        ]
    }


def _log(rng: random.Random, job: Job) -> str:
    def row(entry: Entry, code: str, remark: str) -> tuple[object, ...]:
        ends = [job.station(entry.begin_ft), job.station(entry.end_ft)]
        travel = reversed(ends) if entry.line == "LE" else ends
        void = rng.choice(("VOID", "void, re-shot below", "wrong code - Void")) * entry.void
        return (entry.number, entry.line, *travel, code, void or remark)

    pages: list[str] = []
    for first in range(0, len(job.entries), PAGE_ENTRIES):
        above = job.entries[first - 1] if first else None
        rows = [row(above, above.code, "brought forward")] if above else []
        for entry in job.entries[first : first + PAGE_ENTRIES]:
            ditto = above and above.code == entry.code
            rows.append(row(entry, "do." if ditto else entry.code, rng.choice(REMARKS)))
            above = entry
        table = fixed_table(("Entry", "Line", "From", "To", "Code", "Remarks"), rows)
        pages.append(f"STRIPING FIELD LOG, PAGE {len(pages) + 1}\n\n{table}")
    return "\n\n".join(pages)
