"""Checks for a user's CI. A run that is unfinished, ungraded or has no score passes none."""

from collections.abc import Iterator, Sequence

from bidbench.errors import CheckFailedError, InputError
from bidbench.hints import with_folders
from bidbench.report.audited import Audited, all_settings
from bidbench.report.compare import Comparison
from bidbench.report.notices import shortfall
from bidbench.report.words import percent
from bidbench.stats.figures import Figures
from bidbench.stats.rows import advice_for_lost
from bidbench.text import count


def parse_score(text: str) -> float:
    """0.8, 80 and 80% are the same."""
    number = text.strip().removesuffix("%")
    try:
        score = float(number)
    except ValueError:
        score = -1
    if not 0 <= score <= 100:
        raise InputError(f"--fail-under: {text!r} is not a score. Give one such as 0.8 or 80%.")
    return round(score / 100, 12) if score > 1 or number != text.strip() else score


def gate_report(runs: Sequence[Audited], least: float | None) -> None:
    if least is not None:
        _fail([*_unsound(runs), *_under(all_settings(runs), least)], runs)


def gate_comparison(comparison: Comparison, least: float | None, on_regression: bool) -> None:
    if least is None and not on_regression:
        return
    faults = list(_unsound(comparison.runs))
    if least is not None:
        faults += _under(comparison.candidates, least)
    for d in comparison.differences if on_regression else ():
        if d.regression:
            faults.append(
                f"{d.candidate} has regressed from {d.baseline}, {percent(d.baseline_score)} to "
                f"{percent(d.candidate_score)}: {d.regression}."
            )
        elif d.regression_is_open:
            faults.append(f"{d.candidate} against {d.baseline} is inconclusive: {d.inconclusive}.")
        elif d.score.difference is None:
            faults.append(f"{d.candidate} and {d.baseline} have no scores to compare.")
    _fail(faults, comparison.runs)


def _unsound(runs: Sequence[Audited]) -> Iterator[str]:
    for run in runs:
        if not run.progress.complete:
            yield f"{run.name} is unfinished: {shortfall(run.progress)}."
        if not run.audit.intact:
            yield f"{run.name} fails its audit."
        elif run.progress.complete and not run.audit.verdicts_checked:
            yield f"{run.name} has verdicts that could not be checked. Give --suite."


def _under(settings: Sequence[Figures], least: float) -> Iterator[str]:
    for s in settings:
        if s.delivery_score is None:
            yield f"{s.label} has no score."
        elif s.delivery_score < least <= (s.delivery.at_most or 0):
            yield (
                f"{s.label} is inconclusive: it scores {100 * s.delivery_score:.6g}%, but its "
                f"{count(s.delivery.lost, 'lost attempt')} could have taken it to "
                f"{100 * least:.6g}%."
            )
        elif s.delivery_score < least:
            yield f"{s.label} scores {100 * s.delivery_score:.6g}%, under {100 * least:.6g}%."


def _fail(faults: Sequence[str], runs: Sequence[Audited]) -> None:
    if faults:
        advice = (with_folders(advice_for_lost(run.rows), [run.path]) for run in runs)
        text = "\n  - ".join(["the gate failed:", *faults])
        raise CheckFailedError("\n".join([text, *filter(None, advice)]))
