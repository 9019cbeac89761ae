"""Spreads attempts over the nodes."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

from bidbench.controller.attempt import Job
from bidbench.controller.cluster import orders
from bidbench.controller.cluster.admission import Admission
from bidbench.controller.cluster.link import Line, Link, NodeLostError, open_links
from bidbench.controller.conversation import LaunchError, Seat
from bidbench.errors import BidbenchError
from bidbench.gateway.checks import Rules
from bidbench.gateway.replay import replay
from bidbench.gateway.wire import Sink
from bidbench.ledger.events import Entry
from bidbench.ledger.outcomes import OUTCOMES, STRIKES_TO_STOP
from bidbench.ledger.records import Summary
from bidbench.ledger.transcript import Lane

# One fewer than the dispatcher's tries, so that an attempt's last try goes to another node.
_MOST_FAILED_LAUNCHES = 2


@dataclass(eq=False)
class _Load:
    """What a node holds, and how it has fared of late."""

    link: Link
    say: Callable[[str], None]
    held: int = 0
    given: int = 0
    failed_launches: int = 0
    strikes: int = 0

    @property
    def rank(self) -> tuple[float, float]:
        return self.held / self.link.member.cpus, self.given / self.link.member.cpus

    @property
    def is_sound(self) -> bool:
        return self.failed_launches < _MOST_FAILED_LAUNCHES and self.strikes < STRIKES_TO_STOP

    @contextmanager
    def line(self) -> Iterator[Line]:
        self.held += 1
        self.given += 1
        try:
            with self.link.line() as line:
                yield line
        finally:
            self.held -= 1

    def see_launch(self, answer: orders.Prepared | BidbenchError) -> None:
        failed = isinstance(answer, BidbenchError)
        self.failed_launches = self.failed_launches + 1 if failed else 0
        if self.failed_launches == _MOST_FAILED_LAUNCHES:
            self._tell(f"is passed over, as its launches fail: {answer}")

    def see(self, summary: Summary) -> None:
        """The other nodes' successes would hide this one's failures from the run's own brakes."""
        struck = OUTCOMES[summary.outcome].dispatch == "strike"
        self.strikes = self.strikes + 1 if struck else 0
        if self.strikes == STRIKES_TO_STOP:
            self._tell(f"is passed over after {self.strikes} infrastructure failures in a row.")

    def tell_loss(self, why: str) -> None:
        self._tell(f"is lost, and any attempt that it was running is interrupted: {why}")

    def _tell(self, text: str) -> None:
        self.say(f"Node {self.link.member.name} {text}")


@dataclass
class RemoteAttempt:
    job: Job
    line: Line
    load: _Load
    usable: Callable[[], list[_Load]]
    startup_s: float
    node: str | None

    @property
    def alive(self) -> bool:
        # All that a waiting attempt can say is that its CLI has exited.
        return self.load in self.usable() and self.line.answers.empty()

    async def play(self, sink: Sink) -> Summary:
        entries: list[Entry] = []
        self.line.send("play")
        try:
            while not isinstance(answer := await self.line.receive(), Summary):
                if isinstance(answer, Entry):
                    sink(answer)
                    entries.append(answer)
        except NodeLostError:
            await self.line.link.silenced.wait()
            rules: dict[Lane, Rules] = {"agent": self.job.agent.rules}
            if self.job.caller:
                rules["caller"] = self.job.caller.rules
            return replay(entries, rules).summary
        self.load.see(answer)
        return answer


class Cluster:
    """Runs attempts on the nodes that were admitted."""

    def __init__(self, links: Sequence[Link], say: Callable[[str], None]) -> None:
        self._loads = [_Load(link, say) for link in links]
        for load in self._loads:
            load.link.on_loss = load.tell_loss
            if load.link.lost:
                load.tell_loss(load.link.lost)

    @asynccontextmanager
    async def prepare(self, job: Job) -> AsyncIterator[RemoteAttempt]:
        caller = _place(job.caller) if job.caller else None
        order = orders.Prepare(job.case, _place(job.agent), caller)
        while usable := self._usable():
            load = min(usable, key=lambda each: each.rank)
            name = load.link.member.name
            with load.line() as line:
                line.send(order)
                try:
                    answer: orders.Prepared | BidbenchError = await line.receive()
                except NodeLostError:
                    continue
                load.see_launch(answer)
                if isinstance(answer, BidbenchError):
                    raise type(answer)(f"node {name}: {answer}")
                yield RemoteAttempt(job, line, load, self._usable, answer.startup_s, name)
                return
        raise LaunchError("no node of the cluster is left")

    def _usable(self) -> list[_Load]:
        """If every node fares badly, the run's own brakes decide."""
        living = [load for load in self._loads if not load.link.lost]
        return [load for load in living if load.is_sound] or living


def _place(seat: Seat) -> orders.Place:
    return orders.Place(seat.rules.setting.name, seat.endpoint.url)


@asynccontextmanager
async def open_cluster(
    address: str, admission: Admission, say: Callable[[str], None]
) -> AsyncIterator[Cluster]:
    async with open_links(address) as links:
        say(f"Checking the sandbox and the tools of each node at {address}.")
        admitted = await admission.admit(links, say)
        say(f"Nodes at work: {', '.join(link.member.name for link in admitted)}.")
        yield Cluster(admitted, say)
