"""Which settings are worth paying for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bidbench.report.audited import Audited, all_settings, recommendation
from bidbench.stats.figures import Figures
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
    """Only finished settings of one suite are ranked, and no dropped one is on a frontier."""
    if (found := recommendation(runs, margin)) is None:
        return Tradeoffs([], [], "")
    ranked = [
        s for s in all_settings(runs) if s.progress.complete and s.delivery_score and not s.dropped
    ]
    on_cost, on_latency = (
        [s.label for s in frontier(ranked, measure)]
        for measure in (rankable_cost, lambda s: s.median_latency_s)
    )
    return Tradeoffs(on_cost, on_latency, _reading(found), found)


def frontier(settings: Sequence[Figures], measure: Measure) -> list[Figures]:
    """From the least of `measure` up, each setting that outscores all with less."""
    points = [(x, -(s.delivery_score or 0), s) for s in settings if (x := measure(s)) is not None]
    best: list[tuple[float, float, Figures]] = []
    for point in sorted(points, key=lambda point: point[:2]):
        if not best or point[1] < best[-1][1] or point[:2] == best[-1][:2]:
            best.append(point)
    return [setting for *_, setting in best]


def _reading(found: Recommendation | None) -> str:
    if found is None:
        return ""
    top, cases = found.best.label, count(found.best.delivery.cases, "case")
    if not found.close_to_best:
        return f"On {cases}, {top} scores higher than every other setting, beyond chance."
    return (
        f"On {cases}, the data can't tell the score of {top} apart from that of "
        f"{some(found.close_to_best, 8)}. That does not make them equal."
    )
