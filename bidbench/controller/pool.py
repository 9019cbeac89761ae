"""Spreads attempts over the hosts that were admitted, and passes over one that keeps failing."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from bidbench.controller.agent_process import LaunchError
from bidbench.controller.hosts import Assignment, Host, PreparedAttempt
from bidbench.errors import BidbenchError
from bidbench.gateway.wire import Sink
from bidbench.ledger.outcomes import OUTCOMES, STRIKES_TO_STOP
from bidbench.ledger.records import Summary

# One fewer than the dispatcher's tries, so that an attempt's last try goes to another host.
_MOST_FAILED_LAUNCHES = 2


@dataclass(eq=False)
class _Load:
    """What a host holds, and how it has fared of late."""

    host: Host
    say: Callable[[str], None]
    held: int = 0
    given: int = 0
    failed_launches: int = 0
    strikes: int = 0

    @property
    def rank(self) -> tuple[float, float]:
        return self.held / self.host.cpus, self.given / self.host.cpus

    @property
    def is_sound(self) -> bool:
        return self.failed_launches < _MOST_FAILED_LAUNCHES and self.strikes < STRIKES_TO_STOP

    def take(self) -> None:
        self.held += 1
        self.given += 1

    def release(self) -> None:
        self.held -= 1

    def see_failed_launch(self, error: BidbenchError) -> None:
        self.failed_launches += 1
        if self.failed_launches == _MOST_FAILED_LAUNCHES:
            self._tell(f"is passed over, as its launches fail: {error}")

    def see(self, summary: Summary) -> None:
        """The other hosts' successes would hide this one's failures from the stop policy."""
        struck = OUTCOMES[summary.outcome].dispatch == "strike"
        self.strikes = self.strikes + 1 if struck else 0
        if self.strikes == STRIKES_TO_STOP:
            self._tell(f"is passed over after {self.strikes} infrastructure failures in a row.")

    def tell_loss(self, why: str) -> None:
        self._tell(f"is lost, and any attempt that it was running is interrupted: {why}")

    def _tell(self, text: str) -> None:
        if self.host.name:
            self.say(f"Node {self.host.name} {text}")


@dataclass(frozen=True)
class _PooledAttempt:
    prepared: PreparedAttempt
    load: _Load
    usable: Callable[[], list[_Load]]
    startup_s: float
    node: str | None

    @property
    def alive(self) -> bool:
        return self.load in self.usable() and self.prepared.alive

    async def play(self, sink: Sink) -> Summary:
        summary = await self.prepared.play(sink)
        self.load.see(summary)
        return summary


class Pool:
    def __init__(self, hosts: Sequence[Host], say: Callable[[str], None]) -> None:
        self._loads = [_Load(host, say) for host in hosts]
        for load in self._loads:
            load.host.on_loss = load.tell_loss
            if load.host.lost:
                load.tell_loss(load.host.lost)

    @asynccontextmanager
    async def prepare(self, assignment: Assignment) -> AsyncIterator[PreparedAttempt]:
        while usable := self._usable():
            load = min(usable, key=lambda each: each.rank)
            async with AsyncExitStack() as stack:
                load.take()
                stack.callback(load.release)
                try:
                    prepared = await stack.enter_async_context(load.host.prepare(assignment))
                except BidbenchError as error:
                    if load.host.lost:
                        continue
                    load.see_failed_launch(error)
                    raise
                load.failed_launches = 0
                startup_s, node = prepared.startup_s, prepared.node
                yield _PooledAttempt(prepared, load, self._usable, startup_s, node)
                return
        raise LaunchError("no node of the cluster is left")

    def _usable(self) -> list[_Load]:
        """If every host fares badly, the stop policy decides."""
        living = [load for load in self._loads if not load.host.lost]
        return [load for load in living if load.is_sound] or living
