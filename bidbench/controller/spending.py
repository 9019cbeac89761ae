"""What a run has spent, and whether `--max-cost` leaves room for another attempt."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import fsum

from bidbench.gateway.purse import Purse
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Canary, Capped, Judged, Opened, Probe, Started, Summary
from bidbench.ledger.schedule import Slot
from bidbench.ledger.writer import Ledger
from bidbench.replay.cost import worst_usd
from bidbench.replay.result import replay, replay_attempt
from bidbench.replay.terms import terms_for_checks
from bidbench.suite.config import RUBRIC, Budgets, Setting

# Of a first request, by its bytes.
SHORT_PROMPT_TOKENS = 8000


def cap_of(run: RunFolder) -> float | None:
    """The one that was last given."""
    given = (r.max_cost_usd for r in reversed(run.records) if isinstance(r, Opened | Capped))
    return next(given, None)


def purse_of(run: RunFolder, cap_usd: float | None) -> Purse:
    """It holds all that the run's ledger shows was spent, with what is unknown at its worst."""
    if cap_usd is None:
        return Purse()
    spent_usd = 0.0
    # A `Capped` record also knows of checks and judges whose evidence was never sealed.
    noted_usd = 0.0
    for record in run.records:
        if isinstance(record, Capped):
            noted_usd = record.most_usd
        elif isinstance(record, Started):
            usd = most_usd(_summary_of(run, record.attempt))
            spent_usd, noted_usd = spent_usd + usd, noted_usd + usd
        elif isinstance(record, Judged):
            spent_usd += most_usd(record.summary)
        elif isinstance(record, Probe) or (isinstance(record, Canary) and record.live):
            terms = terms_for_checks(run.manifest, record.setting)
            spent_usd += most_usd(replay(run.entries(record), {"agent": terms}).summary)
    return Purse(cap_usd, max(spent_usd, noted_usd))


@contextmanager
def on_record(purse: Purse, ledger: Ledger) -> Iterator[Purse]:
    """For checks and judges, which unlike attempts leave no evidence if they are cut short."""

    def note(usd: float) -> None:
        ledger.append(Capped(max_cost_usd=purse.cap_usd, most_usd=usd))

    purse.on_change = note if purse.is_capped else None
    try:
        yield purse
    finally:
        purse.on_change = None


def change_cap(ledger: Ledger, cap_usd: float | None) -> None:
    if cap_usd is not None and cap_usd != cap_of(ledger.run):
        spent_usd = purse_of(ledger.run, cap_usd).spent_usd
        ledger.append(Capped(max_cost_usd=cap_usd, most_usd=spent_usd))


def _summary_of(run: RunFolder, attempt: str) -> Summary:
    record = run.finished.get(attempt)
    if record and record.summary.most_usd is not None:
        return record.summary
    return replay_attempt(run, run.schedule.slots[attempt]).summary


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


class Allowance:
    """Avoids starting what could not be finished and judged. The gateway keeps the ceiling."""

    def __init__(self, run: RunFolder, purse: Purse) -> None:
        self._run, self._purse = run, purse
        # By setting.
        self._habits: defaultdict[str, Habit] = defaultdict(Habit)
        self._unjudged = 0
        calls = run.of_kind(Judged)
        self._judged = {call.attempt for call in calls if call.summary.outcome == "completed"}
        self._judge_worst_usd = _judge_worst_usd(run) if purse.is_capped else 0
        # The worst case counts as one more call, so that a few cheap ones prove little.
        seen_usd = self._judge_worst_usd + fsum(most_usd(call.summary) for call in calls)
        self._judge_likely_usd = 2 * seen_usd / (len(self._judged) + 1)
        for id, record in run.finished.items():
            self.count(run.schedule.slots[id], record.summary)

    def count(self, slot: Slot, summary: Summary) -> None:
        self._habits[slot.setting] = self._habits[slot.setting].after(summary)
        if summary.outcome == "completed" and slot.id not in self._judged:
            self._unjudged += self._has_rubric(slot)
            self._purse.kept_usd = self._judging_usd(self._unjudged)

    def affords(self, slot: Slot, running: Collection[Slot] = ()) -> bool:
        if not self._purse.is_capped:
            return True
        config, slots = self._run.manifest.config, (*running, slot)
        named = {setting.name: setting for setting in config.settings}
        needed_usd = one_request_usd(named[slot.setting], config.budgets)
        # The first attempt of a setting, alone, needs only the means to begin.
        if running or self._habits[slot.setting].attempts:
            needed_usd += sum(
                self._habits[each.setting].likely_usd(named[each.setting], config.budgets)
                for each in slots
            )
        needed_usd += self._judging_usd(self._unjudged + sum(map(self._has_rubric, slots)))
        return needed_usd <= self._purse.left_usd + self._purse.kept_usd

    def _has_rubric(self, slot: Slot) -> bool:
        return RUBRIC in self._run.manifest.graders[slot.case]

    def _judging_usd(self, attempts: int) -> float:
        """The last call can leave only if its worst case fits."""
        if not (attempts and self._judge_worst_usd):
            return 0
        return self._judge_worst_usd + (attempts - 1) * self._judge_likely_usd


def affords_next_attempt(run: RunFolder) -> bool:
    return Allowance(run, purse_of(run, cap_of(run))).affords(next(iter(run.schedule.due())))


def _judge_worst_usd(run: RunFolder) -> float:
    """Of a request that holds the largest case with a rubric."""
    config = run.manifest.config
    sizes = [
        len("".join([case.prompt, case.instructions or "", *case.sources.values()]).encode())
        for case in run.cases.values()
        if RUBRIC in run.manifest.graders[case.id]
    ]
    if not (config.judge and sizes):
        return 0
    prompt_tokens = SHORT_PROMPT_TOKENS + max(sizes)
    return worst_usd(prompt_tokens, config.budgets.output_tokens, config.judge.prices)
