"""A node of the cluster as a host: each call is an order to the `LocalHost` that it runs."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio

from bidbench.controller.cluster import orders
from bidbench.controller.cluster.funds import lend
from bidbench.controller.cluster.link import Link, NodeChannel, NodeLostError, open_links
from bidbench.controller.cluster.pacing import give_turns
from bidbench.controller.cluster.sealing import seal
from bidbench.controller.hosts import Assignment, HostCheck
from bidbench.controller.preflight.probe import ProbeResult
from bidbench.controller.resolve import Endpoints
from bidbench.errors import BidbenchError
from bidbench.gateway.paced_queue import LimitKey, PacedQueue
from bidbench.gateway.purse import Purse
from bidbench.gateway.wire import Sink
from bidbench.ledger.events import Entry
from bidbench.ledger.manifest import Manifest
from bidbench.ledger.records import Summary
from bidbench.replay.result import replay
from bidbench.replay.terms import terms_of


@dataclass(frozen=True)
class RemoteAttempt:
    assignment: Assignment
    manifest: Manifest
    channel: NodeChannel
    startup_s: float
    node: str | None

    @property
    def alive(self) -> bool:
        # All that a waiting attempt can say is that its CLI has exited.
        return self.channel.answers.empty()

    async def play(self, sink: Sink) -> Summary:
        entries: list[Entry] = []
        self.channel.send("play")
        try:
            while not isinstance(answer := await self.channel.receive(), Summary):
                if isinstance(answer, Entry):
                    sink(answer)
                    entries.append(answer)
        except NodeLostError:
            await self.channel.link.silenced.wait()
            setting, rules = self.assignment.setting, self.assignment.prompts.rules
            return replay(entries, terms_of(self.manifest, setting, rules)).summary
        return answer


class RemoteHost:
    def __init__(
        self, link: Link, manifest: Manifest, sandbox: str, is_capped: bool = False
    ) -> None:
        self._is_capped = is_capped
        self.name: str | None = link.member.name
        self.cpus, self.is_local = link.member.cpus, link.member.is_local
        self.on_loss: Callable[[str], None] = lambda why: None
        self._link, self._sandbox = link, sandbox
        self._public_key = b""
        # A node needs neither, and a digest of format 1 gives a short answer away.
        self._manifest = manifest.model_copy(update={"graders": {}, "schedule": ()})
        link.on_loss = lambda why: self.on_loss(why)

    @property
    def lost(self) -> str | None:
        return self._link.lost

    async def check(self, variables: Mapping[str, str], private: Sequence[Path]) -> HostCheck:
        files = [path.absolute() for path in private]
        self._link.admission.send(
            orders.Examine(self._manifest, self._sandbox, variables, files, self._is_capped)
        )
        checked: HostCheck = await self._link.admission.receive()
        self._public_key = checked.public_key
        return checked

    async def connect(self, endpoints: Endpoints) -> list[ProbeResult]:
        self._link.admission.send(orders.Connect(seal(endpoints, self._public_key)))
        probes: list[ProbeResult] = await self._link.admission.receive()
        return probes

    @asynccontextmanager
    async def prepare(self, assignment: Assignment) -> AsyncIterator[RemoteAttempt]:
        with self._link.channel() as channel:
            channel.send(assignment)
            answer: orders.Prepared | BidbenchError = await channel.receive()
            if isinstance(answer, BidbenchError):
                raise type(answer)(f"node {self.name}: {answer}")
            yield RemoteAttempt(assignment, self._manifest, channel, answer.startup_s, self.name)

    def dismiss(self) -> None:
        self._link.dismiss()


@asynccontextmanager
async def open_nodes(
    address: str, manifest: Manifest, sandbox: str, purse: Purse
) -> AsyncIterator[list[RemoteHost]]:
    queues = defaultdict[LimitKey, PacedQueue](PacedQueue)
    async with open_links(address) as links, anyio.create_task_group() as group:
        for link in links:
            group.start_soon(lend, purse, link.funds)
            group.start_soon(give_turns, queues, link.pace)
        yield [RemoteHost(link, manifest, sandbox, purse.is_capped) for link in links]
        group.cancel_scope.cancel()
