"""What the attempts so far mean for the next one: go on, pause or stop."""

from collections import Counter
from dataclasses import dataclass, field

from bidbench.ledger.outcomes import OUTCOMES, STRIKES_TO_STOP, Outcome
from bidbench.ledger.records import Summary


@dataclass
class Tally:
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


@dataclass
class Brakes:
    """The dispatch column of the outcome table, for one controller."""

    max_pause_s: float
    # Why no further attempt may start.
    stop: str | None = None
    # Whether an attempt showed the harness or the set-up to be at fault.
    alarm: str | None = None
    resume_at: float | None = None
    _strikes: int = 0

    def halt(self, reason: str) -> None:
        self.stop = self.stop or reason

    def see(self, name: str, summary: Summary, now: float) -> None:
        told = f"{name} ended as {summary.outcome}: {summary.detail}"
        match OUTCOMES[summary.outcome].dispatch:
            case "go":
                self._strikes = 0
            case "strike":
                self._strikes += 1
                if self._strikes >= STRIKES_TO_STOP:
                    self.halt(f"{self._strikes} infrastructure failures in a row. {told}")
            case "pause":
                self.rate_limited(summary.reset_s, now)
            case "stop":
                self.alarm = self.alarm or told
                self.halt(told)

    def rate_limited(self, reset_s: float | None, now: float) -> None:
        if reset_s is None:
            self.halt("the provider's rate limit was reached, and it named no time to come back")
        elif reset_s > self.max_pause_s:
            self.halt(f"the provider's rate limit was reached. It resets in {reset_s:,.0f} s")
        else:
            self.resume_at = max(self.resume_at or 0, now + reset_s)
