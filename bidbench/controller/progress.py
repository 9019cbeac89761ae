"""How far a run has got, and what it has cost."""

from collections import Counter
from dataclasses import dataclass, field

from bidbench.ledger.outcomes import Outcome
from bidbench.ledger.records import Summary


@dataclass
class Progress:
    """Totals of the whole run, across resumes."""

    scheduled: int
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    running: int = 0
    cost_usd: float = 0.0
    cost_is_lower_bound: bool = False
    # For --max-cost: with callers, at the dearer of the two ways to count, and with a guess for
    # usage that is unknown.
    spent_usd: float = 0.0
    dearest_usd: float | None = None

    @property
    def finished(self) -> int:
        return self.outcomes.total()

    def add(self, summary: Summary) -> None:
        self.outcomes[summary.outcome] += 1
        self.cost_usd += summary.cost_usd or 0
        self.cost_is_lower_bound |= summary.cost_is_lower_bound
        parts = [summary, summary.caller] if summary.caller else [summary]
        spent = sum(max(part.cost_usd or 0, part.cost_cached_usd or 0) for part in parts)
        if spent and any(part.cost_is_lower_bound for part in parts):
            self.spent_usd += max(spent, self.dearest_usd or 0)
        else:
            self.spent_usd += spent
        if spent:
            self.dearest_usd = max(spent, self.dearest_usd or 0)

    def affords_another(self, max_cost_usd: float | None) -> bool:
        """Each attempt in flight is taken to cost as much as the dearest so far."""
        if max_cost_usd is None:
            return True
        if self.dearest_usd is None:
            return self.running == 0
        return self.spent_usd + (self.running + 1) * self.dearest_usd <= max_cost_usd
