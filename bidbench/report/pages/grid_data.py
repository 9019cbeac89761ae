"""What the overview's script draws the grid from. As markup, a large suite would be too slow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from bidbench.report.failures import findings
from bidbench.report.health import CaseGroup
from bidbench.report.pages.grid import GridAttempt, GridRow
from bidbench.report.words import spaced
from bidbench.stats.figures import CAUSES, Figures
from bidbench.stats.measures import flaky_cases
from bidbench.text import printable

# Those that pick attempts, and then those that pick whole cases.
_FIELDS = {"kind": "Kind", "workflow": "Type of work", "tier": "Difficulty"}
_RESULTS = {
    "failed": "With a failure",
    "ended": "Did not complete",
    "invariant": "Broke an invariant",
    "goal": "Only missed a goal",
    "flaky": "Flaky",
}


@dataclass(frozen=True)
class GridFilter:
    # Its name in the page's address.
    name: str
    label: str
    # Value to text.
    options: dict[str, str]


@dataclass(frozen=True)
class GridData:
    filters: list[GridFilter]
    table: dict[str, object]


class _Chip(NamedTuple):
    """All that attempts can have in common, so that it is written once."""

    state: str
    words: str
    cause: str
    results: tuple[str, ...]
    invariants: tuple[str, ...]


def grid_data(
    lines: Sequence[GridRow], settings: Sequence[Figures], groups: Sequence[CaseGroup]
) -> GridData:
    chips: dict[_Chip, int] = {}
    cases, flagged = [], set[str]()
    for line in lines:
        case = line.case
        cells = [line.by_setting.get(setting.label, []) for setting in settings]
        files = list(dict.fromkeys(attempt.file for attempt in line.attempts))
        flags = [group.flag for group in groups if case.id in group.cases]
        if any(flaky_cases(a.row for a in cell) for cell in cells):
            flags.append("flaky")
        flagged.update(flags)
        facts = {"kind": case.kind, "workflow": case.workflow, "tier": case.tier or ""}
        facts |= {"id": case.id, "text": " ".join([case.title or "", *case.tags])}
        attempts = [
            [(chips.setdefault(_chip(a), len(chips)), files.index(a.file), a.anchor) for a in cell]
            for cell in cells
        ]
        cases.append(
            {name: printable(fact) for name, fact in facts.items()}
            | {"flags": flags, "files": list(map(quote, files)), "cells": attempts}
        )
    results = flagged.union(*(chip.results for chip in chips))
    named = _RESULTS | {group.flag: group.title for group in groups}
    labels = [printable(setting.label) for setting in settings]
    causes = [cause for cause in CAUSES if any(chip.cause == cause for chip in chips)]
    filters = [
        GridFilter(
            "result", "Result", {flag: text for flag, text in named.items() if flag in results}
        ),
        GridFilter("fails", "Fails in", _options(labels)),
        GridFilter("passes", "Passes in", _options(labels)),
        GridFilter("cause", "Cause", {cause: spaced(cause) for cause in causes}),
        GridFilter(
            "invariant", "Invariant broken", _options(i for c in chips for i in c.invariants)
        ),
        *(_by_field(name, title, lines) for name, title in _FIELDS.items()),
    ]
    table = {"settings": labels, "chips": [chip._asdict() for chip in chips], "cases": cases}
    return GridData([one for one in filters if one.options], dict(table))


def _chip(attempt: GridAttempt) -> _Chip:
    row, case = attempt.row, attempt.run.folder.cases[attempt.row.case]
    invariants = tuple(printable(check.name) for check in findings(row) if check.invariant)
    has_goals = bool(case.world or case.caller)
    holds = {
        "failed": row.accepted is False,
        "ended": attempt.state == "ended",
        "invariant": bool(invariants),
        "goal": row.cause == "wrong_answer" and has_goals and not invariants,
    }
    results = tuple(result for result, held in holds.items() if held)
    words = f"repeat {row.repeat}: {attempt.verdict}"
    return _Chip(attempt.state, words, row.cause or "", results, invariants)


def _by_field(name: str, title: str, lines: Sequence[GridRow]) -> GridFilter:
    values = _options(getattr(line.case, name) or "" for line in lines)
    options = {value: spaced(value) for value in values if value and len(values) > 1}
    return GridFilter(name, title, options)


def _options(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}
