"""What a model judged, and what that cost. Nothing of it is in the agent's figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bidbench.stats.measures import Cost, total_cost
from bidbench.stats.rows import Row


@dataclass(frozen=True)
class JudgeFigures:
    # Those whose verdicts are model-judged.
    attempts: int
    calls: int
    cost_usd: float | None
    cost_is_lower_bound: bool


def judge_cost(rows: Iterable[Row]) -> Cost:
    calls = (call for row in rows for call in row.judge_calls)
    return total_cost((call.cost_usd, call.cost_is_lower_bound) for call in calls)


def judge_figures(rows: Sequence[Row]) -> JudgeFigures | None:
    judged, calls = sum(r.model_judged for r in rows), sum(len(r.judge_calls) for r in rows)
    cost = judge_cost(rows)
    return JudgeFigures(judged, calls, cost.usd, cost.unsure > 0) if judged or calls else None
