"""Which settings to set against each other, and what their differences show."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations, product
from pathlib import Path

from bidbench.errors import InputError
from bidbench.report.audited import (
    Audited,
    all_settings,
    audit_all,
    mismatch,
    open_runs,
    run_facts,
    unequal_terms,
)
from bidbench.report.tables import Cell, TextTable
from bidbench.report.words import NONE, percent, points, seconds, signed, span, usd
from bidbench.stats import comparisons, measures
from bidbench.stats.comparisons import Change
from bidbench.stats.figures import Figures
from bidbench.stats.intervals import TAIL
from bidbench.text import count, some

# Past this, too few samples fall beyond the ends of an adjusted interval.
MAX_PAIRS = 300
Pair = tuple[Figures, Figures]


@dataclass(frozen=True, kw_only=True)
class PairResult:
    baseline: str
    candidate: str
    baseline_score: float | None
    candidate_score: float | None
    score: Change
    cost_per_100_accepted_usd: Change
    latency_s: Change
    better_cases: list[str]
    worse_cases: list[str]
    # That luck alone gave the candidate so low a score, on these very cases.
    chance_of_drop: float
    # Why `--fail-on-regression` fails, if it does.
    regression: str | None
    verdict: str


@dataclass(frozen=True)
class Comparison:
    runs: list[Audited]
    pairs: list[Pair]
    differences: list[PairResult]
    # The settings of the last run that are not there only as a baseline.
    candidates: list[Figures]

    @property
    def confidence(self) -> float:
        """Of each interval, so that all those of one measure hold together 95 times in 100."""
        return 1 - 2 * TAIL / len(self.pairs)


def compare(
    paths: Sequence[Path],
    suite: Path | None = None,
    baseline: str | None = None,
    candidate: str | None = None,
    shared_only: bool = False,
) -> Comparison:
    folders = open_runs(paths)
    if why := mismatch(folders[0], folders[-1], shared_only, suite):
        subset = not mismatch(folders[0], folders[-1], shared_only=True, suite=suite)
        advice = " Give --shared-cases to compare the cases that both have." if subset else ""
        raise InputError(f"{paths[0]} and {paths[-1]} can't be compared: {why}.{advice}")
    runs = audit_all(folders, suite)
    old, new = runs[0], runs[-1]
    pairs = _pairs(old, new, baseline, candidate)
    if not pairs:
        raise InputError(f"{paths[0]}: one setting is nothing to compare. Give a second run.")
    if len(pairs) > MAX_PAIRS:
        raise InputError(
            f"{len(pairs):,} pairs are over the limit of {MAX_PAIRS}. Give --baseline."
        )
    tail = TAIL / len(pairs)
    differences = [
        _difference(
            a.label, b.label, *comparisons.on_shared_cases(old.rows_of(a), new.rows_of(b)), tail
        )
        for a, b in pairs
    ]
    reference = _chosen(old, baseline, "--baseline") if old is new and baseline else []
    candidates = [s for s in _chosen(new, candidate, "--candidate") if s not in reference]
    return Comparison(runs, pairs, differences, candidates)


def _pairs(old: Audited, new: Audited, baseline: str | None, candidate: str | None) -> list[Pair]:
    if old is new and baseline is None and candidate is None:
        return list(combinations(old.settings, 2))
    sides = _chosen(old, baseline, "--baseline"), _chosen(new, candidate, "--candidate")
    every = [(a, b) for a, b in product(*sides) if a is not b]
    namesakes = [(a, b) for a, b in every if a.name == b.name]
    return namesakes or every


def _chosen(run: Audited, name: str | None, option: str) -> list[Figures]:
    if name is None:
        return run.settings
    exact = [s for s in run.settings if s.name == name]
    if found := exact or [s for s in run.settings if s.name.lower() == name.strip().lower()]:
        return found
    names = ", ".join(s.name for s in run.settings)
    raise InputError(f"{option}: {run.folder.path} has no setting {name!r}. It has {names}.")


def _difference(
    baseline: str, candidate: str, old: comparisons.Rows, new: comparisons.Rows, tail: float
) -> PairResult:
    score = comparisons.score_change(old, new, tail)
    cost, latency = (
        comparisons.cost_change(old, new, tail),
        comparisons.latency_change(old, new, tail),
    )
    better, worse = comparisons.moved_cases(old, new)
    chance = comparisons.chance_of_drop(old, new)
    regression = None
    if score.direction < 0:
        regression = "the whole interval is below zero"
    elif (score.difference or 0) < 0 and chance <= tail:
        regression = f"on these very cases, luck can't explain the drop (p = {chance:.2g})"
    elif (score.difference or 0) < 0 and not comparisons.can_show_drop(old, new, tail):
        regression = "the attempts are too few to put the drop down to luck"
    return PairResult(
        baseline=baseline,
        candidate=candidate,
        baseline_score=float(measures.balanced_score(old)) if old else None,
        candidate_score=float(measures.balanced_score(new)) if new else None,
        score=score,
        cost_per_100_accepted_usd=cost,
        latency_s=latency,
        better_cases=better,
        worse_cases=worse,
        chance_of_drop=chance,
        regression=regression,
        verdict=_verdict(score, cost, latency),
    )


def _verdict(score: Change, cost: Change, latency: Change) -> str:
    if score.difference is None:
        return (
            "no comparison, as that needs delivery cases in common and a verdict on each attempt."
        )
    known = f" (on the {cost.cases} cases of known cost)" if cost.cases < score.cases else ""
    measured = {
        "score": (score, "scores higher", "scores lower"),
        "cost": (cost, f"costs more{known}", f"costs less{known}"),
        "latency": (latency, "is slower", "is faster"),
    }
    shown = [up if c.direction > 0 else down for c, up, down in measured.values() if c.direction]
    unclear = [name for name, (change, *_) in measured.items() if not change.direction]
    parts = [
        " and ".join(shown),
        f"the data can't tell them apart on {' or '.join(unclear)}" if unclear else "",
    ]
    return "; ".join(filter(None, parts)) + "."


def comparison_table(comparison: Comparison) -> TextTable:
    def cell(change: Change, show: Callable[[float], str], unit: str = "") -> Cell:
        if change.difference is None:
            return Cell(NONE)
        ends = span(change.ci, signed(show))
        return Cell(
            signed(show)(change.difference) + unit, f"{ends}\n{count(change.cases, 'case')}"
        )

    rows = [
        [
            Cell(d.candidate, f"against {d.baseline}"),
            cell(d.score, points, " points"),
            cell(d.cost_per_100_accepted_usd, usd),
            cell(d.latency_s, seconds),
        ]
        for d in comparison.differences
    ]
    widened = f", widened so that all {len(rows)} of a column hold together" if rows[1:] else ""
    note = (
        f"Candidate minus baseline on the same delivery cases, with 95% intervals{widened}. "
        "Cost leaves out cases with an unknown part, and latency those that either never passed."
    )
    header = ("Candidate", "Score", "Cost per 100 passes", "Latency per case")
    return TextTable("Paired differences", header, rows, note)


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    for d in comparison.differences:
        yield (
            f"{d.candidate} ({percent(d.candidate_score)}) against "
            f"{d.baseline} ({percent(d.baseline_score)}): {d.verdict}"
        )
        if comparison.runs[1:] or len(comparison.pairs) == 1:
            for way, cases in {"Better": d.better_cases, "Worse": d.worse_cases}.items():
                if cases:
                    yield f"  {way} on {count(len(cases), 'case')}: {some(cases)}"
    compared = {setting.label for pair in comparison.pairs for setting in pair}
    if left_out := [s.label for s in all_settings(comparison.runs) if s.label not in compared]:
        yield f"Not compared: {some(left_out)}."
    yield from unequal_terms(comparison.runs)


def comparison_json(comparison: Comparison) -> str:
    figures = {
        "simulated": comparison.runs[0].simulated,
        "unequal_terms": unequal_terms(comparison.runs),
        "confidence": comparison.confidence,
        "differences": [asdict(difference) for difference in comparison.differences],
        "runs": [run_facts(run) for run in comparison.runs],
    }
    return json.dumps(figures, indent=2, allow_nan=False)
