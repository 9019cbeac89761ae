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

    @property
    def finished(self) -> int:
        return self.outcomes.total()

    def add(self, summary: Summary) -> None:
        self.outcomes[summary.outcome] += 1
        self.cost_usd += summary.cost_usd or 0
        self.cost_is_lower_bound |= summary.cost_is_lower_bound
