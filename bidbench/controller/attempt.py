"""One attempt: prepare, launch, hand over the prompt, watch, and sum up."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

import anyio

from bidbench.controller.caller import Line, caller_system_prompt, read_line, scripted_line
from bidbench.controller.conversation import Conversation, Seat
from bidbench.environments.sources.javascript import javascript
from bidbench.environments.sources.read_source import read_source
from bidbench.environments.world import OpenWorld, open_world
from bidbench.gateway.replay import Replay, conclude
from bidbench.gateway.upstream import Upstream, open_upstream
from bidbench.gateway.wire import Sink
from bidbench.isolation import Backend, Sandboxes, open_sandboxes
from bidbench.isolation.js import Engine, open_engine
from bidbench.ledger import events
from bidbench.ledger.records import Summary
from bidbench.suite.case import Case
from bidbench.suite.prompts import system_prompt, task_prompt
from bidbench.text import well_formed


@dataclass(frozen=True)
class Job:
    case: Case
    agent: Seat
    # Only if a model plays the case's caller.
    caller: Seat | None = None


class Ready(Protocol):
    """An attempt whose CLI is waiting for its prompt. Dropping it costs nothing."""

    startup_s: float
    node: str | None

    @property
    def alive(self) -> bool: ...

    async def play(self, sink: Sink) -> Summary:
        """Start the attempt. On return no request of it is open any more."""


class Runner(Protocol):
    """Where attempts run."""

    def prepare(self, job: Job) -> AbstractAsyncContextManager[Ready]: ...


@dataclass
class Attempt:
    case: Case
    world: OpenWorld
    agent: Conversation
    caller: Conversation | None
    startup_s: float
    node: str | None = None

    @property
    def alive(self) -> bool:
        return not any(conversation.gone for conversation in self._conversations)

    @property
    def _conversations(self) -> list[Conversation]:
        return [self.agent, self.caller] if self.caller else [self.agent]

    async def play(self, sink: Sink) -> Summary:
        return (await self.play_whole(sink)).summary

    async def play_whole(self, sink: Sink) -> Replay:
        began, wires = time.monotonic(), [each.wire for each in self._conversations]
        for wire in wires:
            wire.connect(sink, began)
        try:
            await self._converse()
            await self.agent.wire.quiet()
            if (tables := self.world.state()) is not None:
                self.agent.wire.note(events.State(tables))
            for wire in reversed(wires):
                if wire.referee.turns:
                    wire.note(events.Stop("done"))
        finally:
            for wire in wires:
                wire.disconnect()
                await wire.quiet()
        if failure := next((wire.failure for wire in wires if wire.failure), None):
            raise failure
        return conclude(*(wire.referee for wire in wires))

    async def _converse(self) -> None:
        line: Line | None = Line(task_prompt(self.case), hangs_up=False)
        said: list[str] = []
        # A caller who speaks and hangs up at once still leaves the agent a turn to act in.
        while line and line.text and (text := await self.agent.say(line.text)) is not None:
            said.append(text)
            line = None if line.hangs_up else await self._next_line(said)

    async def _next_line(self, said: list[str]) -> Line | None:
        caller = self.case.caller
        if caller is None or len(said) >= caller.max_turns:
            return None
        if self.caller is None:
            return scripted_line(caller, said)
        heard = await self.caller.say(well_formed(said[-1]).strip() or "(The agent says nothing.)")
        return None if heard is None else read_line(heard)


class Machine:
    """Runs attempts here."""

    def __init__(self, sandboxes: Sandboxes, engine: Engine, upstream: Upstream) -> None:
        self.sandboxes = sandboxes
        self._engine = engine
        self._upstream = upstream
        # More launches at once would only slow each other, and the attempts being timed.
        self._launching = anyio.Semaphore(os.cpu_count() or 1)

    @asynccontextmanager
    async def prepare(self, job: Job) -> AsyncIterator[Attempt]:
        case = job.case
        async with AsyncExitStack() as stack:
            world = stack.enter_context(open_world(case))
            tools = [
                read_source(case.sources),
                javascript(self._engine, case.sources),
                *world.tools,
            ]
            agent, caller = Conversation(job.agent, tools, "agent", self._upstream), None
            async with self._launching:
                began = time.monotonic()
                prompt = system_prompt(case, job.agent.rules.budgets)
                await stack.enter_async_context(
                    agent.launched(self.sandboxes, prompt, task_prompt(case))
                )
                startup_s = round(time.monotonic() - began, 6)
                if job.caller:
                    caller = Conversation(job.caller, [], "caller", self._upstream)
                    prompt = caller_system_prompt(case)
                    await stack.enter_async_context(caller.launched(self.sandboxes, prompt))
            yield Attempt(case, world, agent, caller, startup_s)


@asynccontextmanager
async def open_machine(backend: Backend) -> AsyncIterator[Machine]:
    async with (
        open_sandboxes(backend) as sandboxes,
        open_engine() as engine,
        open_upstream() as upstream,
    ):
        yield Machine(sandboxes, engine, upstream)
