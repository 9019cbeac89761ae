"""Which settings to set against each other, and what their differences show."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path

from bidbench.errors import InputError
from bidbench.hints import with_folders
from bidbench.report.audited import (
    Audited,
    all_settings,
    audit_all,
    mismatch,
    open_runs,
    run_facts,
    unequal_terms,
)
from bidbench.report.recommended import next_step_text
from bidbench.report.set_ups import usual_pairs
from bidbench.report.tables import Cell, TextTable
from bidbench.report.words import NONE, percent, points, seconds, signed, span, usd
from bidbench.stats import comparisons, luck, measures
from bidbench.stats.figures import Figures
from bidbench.stats.paired import Change
from bidbench.stats.pairs import Contender, Pair, together
from bidbench.stats.power import NextStep, next_step
from bidbench.stats.recommendation import MARGIN
from bidbench.text import count, some

# More are too many to read, and slow to weigh together.
MAX_PAIRS = 300
_ON_THESE = " These very cases did score lower, but others like them might not."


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
    # Whether lost attempts decide that. The gate then fails too.
    regression_is_open: bool
    # Why, if lost attempts decide the difference in score or the gate.
    inconclusive: str | None
    # False if the two ran at different times.
    interleaved: bool
    # How often the scores were there to be looked at. The intervals allow for it.
    looks: int
    next_step: NextStep | None
    verdict: str


@dataclass(frozen=True)
class Comparison:
    runs: list[Audited]
    pairs: list[Pair]
    differences: list[PairResult]
    # The settings of the last run that are not there only as a baseline.
    candidates: list[Figures]
    # Of each score interval, so that they all hold together 95 times in 100.
    confidence: float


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
    olds, news = ({s.label: run.contender(s) for s in run.settings} for run in (old, new))
    pairs = [Pair(olds[a.label], news[b.label]) for a, b in _pairs(old, new, baseline, candidate)]
    if not pairs:
        raise InputError(f"{paths[0]}: one setting is nothing to compare. Give a second run.")
    if len(pairs) > MAX_PAIRS:
        raise InputError(
            f"{len(pairs):,} pairs are over the limit of {MAX_PAIRS}. Give --baseline."
        )
    scores, shared = together(pairs, [pair.score for pair in pairs])
    costs, _ = together(pairs, [comparisons.in_cost(*pair.rows) for pair in pairs])
    times, _ = together(pairs, [comparisons.in_latency(*pair.rows) for pair in pairs])
    everyone = list((olds | news).values())
    differences = [
        _difference(pair, score, cost, time, pair.tail(shared), everyone)
        for pair, score, cost, time in zip(pairs, scores, costs, times, strict=True)
    ]
    reference = _chosen(old, baseline, "--baseline") if old is new and baseline else []
    candidates = [s for s in _chosen(new, candidate, "--candidate") if s not in reference]
    return Comparison(runs, pairs, differences, candidates, 1 - 2 * shared)


def _pairs(
    old: Audited, new: Audited, baseline: str | None, candidate: str | None
) -> list[tuple[Figures, Figures]]:
    if old is new and baseline is None and candidate is None:
        named = {s.name: s for s in old.settings}
        settings = [s for s in old.folder.manifest.config.settings if s.name in named]
        return [(named[a], named[b]) for a, b in usual_pairs(settings)]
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
    pair: Pair,
    score: Change,
    cost: Change,
    latency: Change,
    tail: float,
    everyone: Sequence[Contender],
) -> PairResult:
    (old, new), lucky = pair.rows, measures.if_lost_passed
    # A drop is claimed only at the candidate's best, and ruled out only at its worst.
    below = score.direction < 0
    chance, regression = _regression(old, lucky(new), below, tail)
    lost = [
        f"{side.figures.label} lost {count(amount, 'attempt')}"
        for side, rows in ((pair.baseline, old), (pair.candidate, new))
        if (amount := sum(row.lost for row in rows))
    ]
    could_fall = any(way.change(tail).direction < 0 for way in pair.score.estimates)
    is_open = bool(lost and not regression and _regression(lucky(old), new, could_fall, tail)[1])
    why = f"{' and '.join(lost)}, which could decide it" if score.inconclusive or is_open else None
    verdict = _verdict(score, cost, latency, why)
    if regression and not below:
        verdict += _ON_THESE
    return PairResult(
        baseline=pair.baseline.figures.label,
        candidate=pair.candidate.figures.label,
        baseline_score=float(measures.balanced_score(old)) if old else None,
        candidate_score=float(measures.balanced_score(new)) if new else None,
        score=score,
        cost_per_100_accepted_usd=cost,
        latency_s=latency,
        better_cases=comparisons.worse_cases(new, old),
        worse_cases=comparisons.worse_cases(old, new),
        chance_of_drop=chance,
        regression=regression,
        regression_is_open=is_open,
        inconclusive=why,
        interleaved=pair.interleaved,
        looks=pair.looks,
        next_step=None if why else next_step(pair, tail, MARGIN, everyone),
        verdict=verdict,
    )


def _regression(
    old: comparisons.Rows, new: comparisons.Rows, below_zero: bool, tail: float
) -> tuple[float, str | None]:
    """The chance of so low a score by luck, and why the gate fails if it does."""
    chance = luck.chance_of_drop(old, new)
    if not old or round(measures.balanced_score(new) - measures.balanced_score(old), 12) >= 0:
        return chance, None
    if below_zero:
        return chance, "the whole interval is below zero"
    if chance <= tail:
        p = f"{'<' if chance == luck.LEAST_CHANCE else '='} {chance:.2g}"
        return chance, f"on these very cases, luck can't explain the drop (p {p})"
    if not luck.can_show_drop(old, new, tail):
        return chance, "too few attempts were made to tell a real fall from luck, so any fall fails"
    return chance, None


def _verdict(score: Change, cost: Change, latency: Change, inconclusive: str | None) -> str:
    if score.difference is None:
        return "no comparison, as that needs scored cases in common and a verdict on each attempt."
    known = f" (on the {cost.cases} cases of known cost)" if cost.cases < score.cases else ""
    measured = {
        "score": (score, "scores higher", "scores lower"),
        "cost": (cost, f"costs more{known}", f"costs less{known}"),
        "latency": (latency, "is slower", "is faster"),
    }
    if inconclusive:
        del measured["score"]
    shown = [up if c.direction > 0 else down for c, up, down in measured.values() if c.direction]
    unclear = [name for name, (change, *_) in measured.items() if not change.direction]
    parts = [
        f"inconclusive on score, as {inconclusive}" if inconclusive else "",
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
    widened = f", widened to allow for {len(rows)} comparisons" if rows[1:] else ""
    note = (
        f"Candidate minus baseline on the same scored cases, with 95% intervals{widened}. "
        "Cost leaves out cases with a lost attempt or a partly unknown cost. Latency is of the "
        "cases that both passed."
    )
    if any(d.looks > 1 for d in comparison.differences):
        note += " The intervals allow for the scores having been seen before the run was extended."
    if any(s.rule_tail for s in all_settings(comparison.runs)):
        note += " The intervals allow for the reviews of --stop-early."
    header = ("Candidate", "Score", "Cost per 100 passes", "Latency per case")
    return TextTable("Paired differences", header, rows, note)


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    for pair, d in zip(comparison.pairs, comparison.differences, strict=True):
        old_lost, new_lost = (any(row.lost for row in rows) for rows in pair.rows)
        yield (
            f"{d.candidate} ({percent(d.candidate_score, new_lost)}) against "
            f"{d.baseline} ({percent(d.baseline_score, old_lost)}): {d.verdict}"
        )
        if d.next_step:
            paths = [run.path for run in comparison.runs]
            yield f"  {with_folders(next_step_text(d.next_step, old_lost or new_lost), paths)}"
        if comparison.runs[1:] or len(comparison.pairs) == 1:
            for way, cases in {"Better": d.better_cases, "Worse": d.worse_cases}.items():
                if cases:
                    yield f"  {way} on {count(len(cases), 'case')}: {some(cases)}"
    compared = {label for d in comparison.differences for label in (d.baseline, d.candidate)}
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
