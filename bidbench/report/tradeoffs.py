"""Which settings are worth paying for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bidbench.report.audited import Audited, all_settings, first_mismatch, recommendation
from bidbench.stats import comparisons
from bidbench.stats.figures import Figures
from bidbench.stats.intervals import TAIL
from bidbench.stats.recommendation import MARGIN, Recommendation, rankable_cost
from bidbench.text import count, some

Measure = Callable[[Figures], float | None]


@dataclass(frozen=True)
class Tradeoffs:
    # Labels of the settings that no other beats on both score and cost, or score and latency.
    on_cost: list[str]
    on_latency: list[str]
    reading: str
    recommendation: Recommendation | None = None


def tradeoffs(runs: Sequence[Audited], margin: float = MARGIN) -> Tradeoffs:
    """Only finished settings of one suite are ranked."""
    ranked = [s for s in all_settings(runs) if s.progress.complete and s.delivery_score]
    finished = [s for s in all_settings(runs) if s.progress.complete and s.workflows]
    if len(finished) < 2 or not ranked or first_mismatch(runs):
        return Tradeoffs([], [], "")
    by_cost = frontier(ranked, rankable_cost)
    by_latency = frontier(ranked, lambda s: s.median_latency_s)
    top = max([*reversed(by_cost), *ranked], key=lambda s: s.delivery_score or 0)
    labels = ([s.label for s in best] for best in (by_cost, by_latency))
    reading, found = _reading(runs, finished, top), recommendation(runs, margin)
    return Tradeoffs(next(labels), next(labels), reading, found)


def frontier(settings: Sequence[Figures], measure: Measure) -> list[Figures]:
    """From the least of `measure` up, each setting that outscores all with less."""
    points = [(x, -(s.delivery_score or 0), s) for s in settings if (x := measure(s)) is not None]
    best: list[tuple[float, float, Figures]] = []
    for point in sorted(points, key=lambda point: point[:2]):
        if not best or point[1] < best[-1][1] or point[:2] == best[-1][:2]:
            best.append(point)
    return [setting for *_, setting in best]


def _reading(runs: Sequence[Audited], settings: Sequence[Figures], top: Figures) -> str:
    rows = {s.label: run.rows_of(s) for run in runs for s in run.settings}
    # The setting that is truly best could look behind any one of the others by chance.
    tail = TAIL / (len(settings) - 1)

    def is_behind(s: Figures) -> bool:
        shared = comparisons.on_shared_cases(rows[s.label], rows[top.label])
        return comparisons.score_change(*shared, tail).direction > 0

    close = [s for s in settings if s is not top and not is_behind(s)]
    cases = count(top.delivery.cases, "case")
    if not close:
        return f"On {cases}, {top.label} scores higher than every other setting, beyond chance."
    return (
        f"On {cases}, the data can't tell the score of {top.label} apart from that of "
        f"{some([s.label for s in close], 8)}. That does not make them equal."
    )
