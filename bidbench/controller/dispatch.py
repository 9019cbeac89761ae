"""Starts attempts in the schedule's order, each at most once, with the next CLIs kept ready."""

from collections import deque
from dataclasses import dataclass
from math import inf
from typing import Protocol

import anyio

from bidbench.changes import Changes
from bidbench.controller.agent_process import LaunchError
from bidbench.controller.attempt import run_attempt
from bidbench.controller.hosts import Runner
from bidbench.controller.progress import Progress
from bidbench.controller.recovery import count_unshowable
from bidbench.controller.spending import Allowance
from bidbench.controller.stop_policy import StopPolicy
from bidbench.errors import first_error
from bidbench.gateway.purse import Purse
from bidbench.isolation import SandboxError
from bidbench.ledger.records import Finished, Paused, Summary
from bidbench.ledger.schedule import Slot
from bidbench.ledger.writer import Ledger
from bidbench.paths import masked
from bidbench.reasons import Reason, because

_LAUNCH_TRIES = 3
# An idle CLI holds about 100 MB of its own.
_MOST_WAITING = 8
_BETWEEN_NOTICES_S = 60


class Observer(Protocol):
    def say(self, text: str) -> None: ...

    def update(self, progress: Progress, finished: tuple[Slot, Finished] | None = None) -> None: ...


@dataclass(frozen=True)
class RunLimits:
    workers: int
    max_cost_usd: float | None


class Dispatcher:
    """It alone changes the progress and the stop policy."""

    def __init__(self, ledger: Ledger, limits: RunLimits, purse: Purse, observer: Observer) -> None:
        self._purse = purse
        self._ledger, self._limits, self._observer = ledger, limits, observer
        self.progress = Progress(len(ledger.run.schedule.slots))
        self.policy = StopPolicy(ledger.run.manifest.config.max_pause_s)
        self._changes = Changes()
        # Attempts that have not started, in order, each with the scope that abandons it.
        self._queue: deque[tuple[Slot, anyio.CancelScope]] = deque()
        # Those, and attempts whose first request is not out yet, which a launch would delay.
        self._warming: set[Slot] = set()
        self._running: set[Slot] = set()
        self._allowance = Allowance(ledger.run, purse)
        self._told_of_trouble_at = -inf
        for record in ledger.run.finished.values():
            self.progress.add(record.summary)

    def halt(self, reason: Reason) -> None:
        """Let running attempts finish, and start no more."""
        self.policy.halt(reason)
        self._changed()

    async def run(self, runner: Runner) -> None:
        run, ahead = self._ledger.run, min(self._limits.workers, _MOST_WAITING)
        self._observer.update(self.progress)
        async with anyio.create_task_group() as group:
            for slot in run.schedule.due():
                await self._changes.until(lambda: len(self._warming) < ahead or self.policy.stop)
                if self.policy.stop:
                    break
                if why := run.manifest.unshowable.get(slot.setting, {}).get(slot.case):
                    record = count_unshowable(self._ledger, slot, why)
                    self.progress.add(record.summary)
                    self.recorded(slot, record)
                else:
                    self._queue.append((slot, scope := anyio.CancelScope()))
                    self._warming.add(slot)
                    group.start_soon(self._launch, runner, slot, scope)

    async def _launch(self, runner: Runner, slot: Slot, scope: anyio.CancelScope) -> None:
        run = self._ledger.run
        with scope:
            for _ in range(_LAUNCH_TRIES):
                try:
                    await run_attempt(slot, runner, self._ledger, self)
                except* (LaunchError, SandboxError) as group:
                    if slot.id in run.started and slot.id not in run.finished:
                        raise
                    why = str(first_error(group))
                if slot.id in run.started:
                    return
            self.halt(because("error", error=masked(why)))

    async def wait_for_worker(self, slot: Slot) -> None:
        progress, policy = self.progress, self.policy
        await self._changes.until(lambda: self._queue[0][0] == slot and not policy.stop)
        while True:
            affordable = self._allowance.affords(slot, self._running)
            if not policy.stop and not progress.running:
                if policy.resume_at is not None:
                    await self._pause(policy.resume_at)
                    continue
                if not affordable:
                    self.halt(self._out_of_money())
            held = policy.stop or policy.resume_at is not None
            if not held and affordable and progress.running < self._limits.workers:
                return
            await self._changes.next()

    def started(self, slot: Slot) -> None:
        self._queue.popleft()
        self._running.add(slot)
        self.progress.running += 1
        self._changed()

    def asked(self, slot: Slot) -> None:
        if slot in self._warming:
            self._warming.remove(slot)
            self._changes.announce()

    def troubled(self, status: int | None) -> None:
        """Without a word, a run that waits for its provider would look hung."""
        now, resends = anyio.current_time(), self._ledger.run.manifest.config.resend
        if resends and now - self._told_of_trouble_at >= _BETWEEN_NOTICES_S:
            self._told_of_trouble_at = now
            what = f"The provider answered {status}" if status else "A connection failed"
            self._observer.say(f"{what}. A request that fails before any output is sent again.")

    def ended(self, slot: Slot, summary: Summary) -> None:
        self._running.remove(slot)
        self.progress.running -= 1
        self.progress.add(summary)
        self._allowance.count(slot, summary)
        if any(
            part and part.reason and part.reason.code == "cost_cap"
            for part in (summary, summary.caller)
        ):
            self.policy.halt(self._out_of_money())
        self.policy.see(slot, summary, anyio.current_time())
        unmetered = summary.outcome == "completed" and summary.cost_usd is None
        if unmetered and self._limits.max_cost_usd is not None:
            self.policy.halt(because("no_usage"))
        self._warming.discard(slot)
        self._changed()

    def recorded(self, slot: Slot, record: Finished) -> None:
        self._observer.update(self.progress, (slot, record))

    def _out_of_money(self) -> Reason:
        return because(
            "max_cost", max_cost_usd=self._purse.cap_usd, spent_usd=self._purse.spent_usd
        )

    async def _pause(self, resume_at: float) -> None:
        self.policy.begin_pause()
        if self.policy.stop:
            return self._changed()
        wait_s = round(max(0, resume_at - anyio.current_time()), 3)
        self._ledger.append(Paused(reason=because("rate_limit"), wait_s=wait_s))
        self._observer.say(f"Rate limited. Waiting {wait_s:.0f} s for the reset.")
        return await anyio.sleep(wait_s)

    def _changed(self) -> None:
        if self.policy.stop:
            for _, scope in self._queue:
                scope.cancel()
        self._changes.announce()
        self._observer.update(self.progress)
