"""What a run has spent, and whether `--max-cost` leaves room for another attempt."""

from dataclasses import dataclass, replace
from math import fsum

from bidbench.gateway.purse import Purse
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Canary, Judged, Opened, Probe, Summary
from bidbench.replay.cost import worst_usd
from bidbench.replay.result import replay, replay_attempt
from bidbench.replay.terms import terms_for_checks
from bidbench.suite.config import Budgets, Setting

# Of a first request, by its bytes.
SHORT_PROMPT_TOKENS = 8000


def cap_of(run: RunFolder) -> float | None:
    """The one that was last given."""
    return next((record.max_cost_usd for record in reversed(run.of_kind(Opened))), None)


def purse_of(run: RunFolder, cap_usd: float | None) -> Purse:
    """It holds all that the run's ledger shows was spent, with what is unknown at its worst."""
    if cap_usd is None:
        return Purse()
    summaries = [
        replay_attempt(run, run.schedule.slots[id]).summary
        if record.summary.most_usd is None
        else record.summary
        for id, record in run.finished.items()
    ]
    for record in run.records:
        if isinstance(record, Probe) or (isinstance(record, Canary) and record.live):
            terms = terms_for_checks(run.manifest, record.setting)
            summaries.append(replay(run.entries(record), {"agent": terms}).summary)
    summaries += [record.summary for record in run.of_kind(Judged)]
    return Purse(cap_usd, fsum(map(most_usd, summaries)))


def most_usd(summary: Summary) -> float:
    return (summary.most_usd or 0) + (most_usd(summary.caller) if summary.caller else 0)


@dataclass(frozen=True)
class Habit:
    """What one setting's attempts have cost so far."""

    attempts: int = 0
    total_usd: float = 0
    dearest_usd: float = 0

    def after(self, summary: Summary) -> "Habit":
        if not (usd := most_usd(summary)):
            return self
        dearest_usd = max(usd, self.dearest_usd)
        return replace(
            self,
            attempts=self.attempts + 1,
            total_usd=self.total_usd + usd,
            dearest_usd=dearest_usd,
        )

    def likely_usd(self, setting: Setting, budgets: Budgets) -> float:
        """A high guess, so that an attempt is seldom cut off for want of money."""
        if not self.attempts:
            return one_request_usd(setting, budgets) * min(budgets.responses, 8)
        return min(self.dearest_usd, 3 * self.total_usd / self.attempts)


def one_request_usd(setting: Setting, budgets: Budgets) -> float:
    """The worst case of a short request."""
    return worst_usd(SHORT_PROMPT_TOKENS, budgets.output_tokens, setting.prices)
