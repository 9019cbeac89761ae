"""Spreads attempts over the nodes."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial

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
from bidbench.ledger.records import Summary
from bidbench.ledger.transcript import Lane

# One fewer than the dispatcher's tries, so that an attempt's last try goes to another node.
_MOST_FAILED_LAUNCHES = 2


@dataclass
class RemoteAttempt:
    job: Job
    line: Line
    startup_s: float
    node: str | None

    @property
    def alive(self) -> bool:
        # All that a waiting attempt can say is that its CLI has exited.
        return not self.line.link.lost and self.line.answers.empty()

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
        return answer


@dataclass
class _Load:
    link: Link
    held: int = 0
    given: int = 0
    failed_launches: int = 0

    @property
    def rank(self) -> tuple[float, float]:
        return self.held / self.link.member.cpus, self.given / self.link.member.cpus

    @contextmanager
    def line(self) -> Iterator[Line]:
        self.held += 1
        self.given += 1
        try:
            with self.link.line() as line:
                yield line
        finally:
            self.held -= 1


class Cluster:
    """Runs attempts on the nodes that were admitted."""

    def __init__(self, links: Sequence[Link], say: Callable[[str], None]) -> None:
        self._loads = [_Load(link) for link in links]
        self._say = say
        for link in links:
            link.on_loss = partial(self._tell_loss, link)
            if link.lost:
                link.on_loss(link.lost)

    @asynccontextmanager
    async def prepare(self, job: Job) -> AsyncIterator[RemoteAttempt]:
        order = orders.Prepare(job.case, _place(job.agent), job.caller and _place(job.caller))
        while load := self._least_loaded():
            with load.line() as line:
                line.send(order)
                try:
                    answer: orders.Prepared | BidbenchError = await line.receive()
                except NodeLostError:
                    continue
                if isinstance(answer, BidbenchError):
                    raise self._failed_launch(load, answer)
                load.failed_launches = 0
                yield RemoteAttempt(job, line, answer.startup_s, load.link.member.name)
                return
        raise LaunchError("no node of the cluster is left")

    def _least_loaded(self) -> _Load | None:
        living = [load for load in self._loads if not load.link.lost]
        sound = [load for load in living if load.failed_launches < _MOST_FAILED_LAUNCHES]
        return min(sound or living, key=lambda load: load.rank, default=None)

    def _failed_launch(self, load: _Load, error: BidbenchError) -> BidbenchError:
        name = load.link.member.name
        load.failed_launches += 1
        if load.failed_launches == _MOST_FAILED_LAUNCHES:
            self._say(f"Node {name} is passed over, as its launches fail: {error}")
        return type(error)(f"node {name}: {error}")

    def _tell_loss(self, link: Link, why: str) -> None:
        self._say(f"Node {link.member.name} is lost, and its running attempts with it: {why}")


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
