"""Starts attempts in the schedule's order, each at most once, with the next CLIs kept ready."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

import anyio
from anyio import to_thread

from bidbench.controller.attempt import Job, Ready, Runner
from bidbench.controller.conversation import LaunchError
from bidbench.controller.tally import Brakes, Tally
from bidbench.errors import first_error
from bidbench.gateway.wire import Changes
from bidbench.isolation import SandboxError
from bidbench.ledger import events
from bidbench.ledger.folder import evidence_file
from bidbench.ledger.manifest import Slot
from bidbench.ledger.records import Finished, Paused, Started
from bidbench.ledger.writer import Ledger

_LAUNCH_TRIES = 3
# An idle CLI holds about 100 MB of its own.
_MOST_WAITING = 8
# A reset that keeps being near is no reset.
_MOST_FRUITLESS_PAUSES = 3


class Observer(Protocol):
    def say(self, text: str) -> None: ...

    def update(self, tally: Tally, finished: tuple[Slot, Finished] | None = None) -> None: ...


@dataclass(frozen=True)
class Limits:
    workers: int
    max_cost_usd: float | None


class Dispatcher:
    def __init__(
        self, ledger: Ledger, tally: Tally, brakes: Brakes, limits: Limits, observer: Observer
    ) -> None:
        self._ledger = ledger
        self._tally = tally
        self._brakes = brakes
        self._limits = limits
        self._observer = observer
        self._changes = Changes()
        # Attempts that have not started, in order, each with the scope that abandons it.
        self._queue: deque[tuple[Slot, anyio.CancelScope]] = deque()
        # Those, and attempts whose first request is not out yet, which a launch would delay.
        self._warming: set[Slot] = set()
        self._fruitless_pauses = 0
        # Started, and with no outcome in the ledger yet.
        self.unfinished: list[Slot] = []

    def halt(self, reason: str) -> None:
        """Let running attempts finish, and start no more."""
        self._brakes.halt(reason)
        self._changed()

    async def run(self, runner: Runner, slots: Iterable[Slot], job: Callable[[Slot], Job]) -> None:
        ahead = min(self._limits.workers, _MOST_WAITING)
        async with anyio.create_task_group() as group:
            for slot in slots:
                await self._changes.until(lambda: len(self._warming) < ahead or self._brakes.stop)
                if self._brakes.stop:
                    break
                scope = anyio.CancelScope()
                self._queue.append((slot, scope))
                self._warming.add(slot)
                group.start_soon(self._attempt, runner, slot, job(slot), scope)

    async def _attempt(
        self, runner: Runner, slot: Slot, job: Job, scope: anyio.CancelScope
    ) -> None:
        why = "the CLI exited while it waited for its prompt"
        with scope:
            for _ in range(_LAUNCH_TRIES):
                started = False
                try:
                    async with runner.prepare(job) as ready:
                        await self._wait_for_turn(slot)
                        if started := ready.alive:
                            await self._play(slot, ready)
                except* (LaunchError, SandboxError) as group:
                    if slot in self.unfinished:
                        raise
                    why = str(first_error(group))
                if started:
                    return
            self.halt(why)

    async def _wait_for_turn(self, slot: Slot) -> None:
        tally, brakes, limits = self._tally, self._brakes, self._limits
        await self._changes.until(lambda: self._queue[0][0] == slot and not brakes.stop)
        while True:
            affordable = tally.affords_another(limits.max_cost_usd)
            if not brakes.stop and not tally.running:
                if brakes.resume_at is not None:
                    await self._pause(brakes.resume_at)
                    continue
                if not affordable:
                    self.halt(
                        f"another attempt could pass --max-cost {limits.max_cost_usd:g}, with "
                        f"${tally.spent_usd:.4g} spent. To go on, give a higher --max-cost"
                    )
            held = brakes.stop or brakes.resume_at is not None
            if not held and affordable and tally.running < limits.workers:
                return
            await self._changes.next()

    async def _pause(self, resume_at: float) -> None:
        self._brakes.resume_at = None
        self._fruitless_pauses += 1
        if self._fruitless_pauses > _MOST_FRUITLESS_PAUSES:
            return self.halt(f"the rate limit held after {_MOST_FRUITLESS_PAUSES} waits")
        wait_s = round(max(0, resume_at - anyio.current_time()), 3)
        self._ledger.append(Paused(reason="the provider's rate limit", wait_s=wait_s))
        self._observer.say(f"Rate limited. Waiting {wait_s:.0f} s for the reset.")
        return await anyio.sleep(wait_s)

    async def _play(self, slot: Slot, ready: Ready) -> None:
        ledger, tally = self._ledger, self._tally
        self._queue.popleft()
        ledger.append(Started(attempt=slot.id, node=ready.node))
        self.unfinished.append(slot)
        tally.running += 1
        self._changed()
        await to_thread.run_sync(ledger.sync)
        with ledger.recording(slot.id) as recording:

            def sink(entry: events.Entry) -> None:
                recording.write(entry)
                if isinstance(entry.event, events.Request):
                    self._warmed(slot)

            summary = await ready.play(sink)
            # The next attempt need not wait for this one's files to reach the disk.
            tally.running -= 1
            tally.add(summary)
            name = f"{slot.case} ({slot.setting}, repeat {slot.repeat})"
            self._brakes.see(name, summary, anyio.current_time())
            unmetered = summary.outcome == "completed" and summary.cost_usd is None
            if unmetered and self._limits.max_cost_usd is not None:
                self._brakes.halt("the provider reports no usage, so --max-cost can't be kept")
            if summary.outcome != "rate_limited":
                self._fruitless_pauses = 0
            self._warming.discard(slot)
            self._changed()
            digest = await to_thread.run_sync(recording.sync)
        record = Finished(
            attempt=slot.id,
            summary=summary,
            startup_s=ready.startup_s,
            file=evidence_file(slot.id),
            sha256=digest,
        )
        ledger.append(record)
        self.unfinished.remove(slot)
        self._observer.update(tally, (slot, record))

    def _warmed(self, slot: Slot) -> None:
        if slot in self._warming:
            self._warming.remove(slot)
            self._changes.announce()

    def _changed(self) -> None:
        if self._brakes.stop:
            for _, scope in self._queue:
                scope.cancel()
        self._changes.announce()
        self._observer.update(self._tally)
