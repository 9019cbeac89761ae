"""Forecast errors beside their historical baselines. They are no part of the delivery score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from statistics import fmean

from bidbench.stats.measures import grouped, started
from bidbench.stats.rows import Row

FORECAST_KINDS = ("bidder_forecast", "price_forecast")
# A batch to its metrics.
Facts = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Forecast:
    kind: str
    batches: int
    scheduled: int
    valid: int
    # Running or ungraded.
    pending: int
    # Only when every scheduled attempt gave a valid forecast.
    error: float | None
    baseline_error: float | None
    # The batches that have a valid forecast, and the baseline on those same batches.
    valid_subset_error: float | None
    valid_subset_baseline_error: float | None
    # Bidders: how many of the actual bids came from a vendor on a panel.
    covered: int | None
    actual: int | None


def batch_facts(rows: Sequence[Row]) -> Facts:
    """A batch's baseline and coverage are the same in every verdict, of whichever setting."""
    verdicts = ((row.case, row.verdict) for row in rows if row.verdict)
    return {case: v.metrics for case, v in verdicts if "baseline_error" in v.metrics}


def forecasts(rows: Sequence[Row], facts: Facts) -> list[Forecast]:
    kinds = grouped(rows, lambda row: str(row.kind))
    return [_forecast(kind, kinds[kind], facts) for kind in FORECAST_KINDS if kind in kinds]


def _forecast(kind: str, rows: Sequence[Row], facts: Facts) -> Forecast:
    batches = grouped(rows, lambda row: row.case)
    errors = {
        case: [row.verdict.metrics["error"] for row in batch if row.accepted and row.verdict]
        for case, batch in batches.items()
    }
    means = {case: fmean(values) for case, values in errors.items() if values}
    baselines = {case: facts[case]["baseline_error"] for case in batches if case in facts}
    valid, known = sum(map(len, errors.values())), len(baselines) == len(batches)

    def mean(values: Mapping[str, float]) -> float | None:
        # Brier scores are a mean over every candidate, so a batch weighs its size.
        sizes = [facts[case].get("size", 1) for case in values]
        return fmean(values.values(), sizes) if values else None

    def count(name: str) -> int | None:
        counted = known and all(name in facts[case] for case in batches)
        return int(fsum(facts[case][name] for case in batches)) if counted else None

    return Forecast(
        kind=kind,
        batches=len(batches),
        scheduled=len(rows),
        valid=valid,
        pending=sum(row.accepted is None for row in started(rows)),
        error=mean(means) if valid == len(rows) else None,
        baseline_error=mean(baselines) if known else None,
        valid_subset_error=mean(means),
        valid_subset_baseline_error=mean({case: baselines[case] for case in means}),
        covered=count("covered"),
        actual=count("actual"),
    )
