"""Launches an attempt's CLIs and environments here, and plays its turns."""

import os
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import anyio

from bidbench.controller.agent_process import AgentProcess
from bidbench.controller.resolve import ResolvedSetting
from bidbench.environments import OpenEnvironments, open_environments, prompts_for
from bidbench.gateway.paced_queue import NewQueue
from bidbench.gateway.purse import Funds
from bidbench.gateway.upstream import Upstream, open_upstream
from bidbench.gateway.wire import Sink, Wire
from bidbench.isolation import Backend, Sandboxes, open_sandboxes
from bidbench.isolation.js import Engine, open_engine
from bidbench.isolation.workplace import written
from bidbench.ledger import events
from bidbench.ledger.evidence import Encoder
from bidbench.ledger.records import Summary
from bidbench.reasons import because
from bidbench.replay.referee import Referee
from bidbench.replay.result import Replay, conclude
from bidbench.suite.caller import converse
from bidbench.suite.case import Case
from bidbench.suite.prompts import Prompts
from bidbench.text import well_formed


@dataclass(frozen=True)
class Job:
    case: Case
    prompts: Prompts
    agent: ResolvedSetting
    # Only if a model plays the case's caller.
    caller: ResolvedSetting | None = None


@dataclass
class LocalAttempt:
    """Its CLIs are waiting for a prompt. Dropping it costs nothing."""

    job: Job
    environments: OpenEnvironments
    agent: AgentProcess
    caller: AgentProcess | None
    startup_s: float
    node: str | None = None

    @property
    def alive(self) -> bool:
        return not any(process.gone for process in self._processes)

    async def play(self, sink: Sink) -> Summary:
        return (await self.play_whole(sink)).summary

    async def play_whole(self, sink: Sink) -> Replay:
        """On return no request of the attempt is open any more."""
        began, wires = time.monotonic(), [process.wire for process in self._processes]
        for wire in wires:
            wire.connect(sink, began)
        try:
            await converse(self.job.prompts.task, self.job.case.caller, self.agent.say, self._tell)
            await self.agent.wire.quiet()
            has_box = await self.agent.leave_workplace()
            found = await self.environments.left(self.agent.box.home) if has_box else {}
            for environment, left in found.items():
                self.agent.wire.note(events.State(environment, left))
            for wire in reversed(wires):
                if wire.prompted:
                    wire.stop(because("done"))
        finally:
            for wire in wires:
                wire.disconnect()
                await wire.quiet()
        for process in self._processes:
            process.kill()
        if failure := next((wire.failure for wire in wires if wire.failure), None):
            raise failure
        return conclude(*(wire.referee for wire in wires))

    @property
    def _processes(self) -> list[AgentProcess]:
        return [self.agent, self.caller] if self.caller else [self.agent]

    async def _tell(self, said: str) -> str | None:
        """The caller's answer to what the agent said."""
        assert self.caller is not None
        return await self.caller.say(well_formed(said).strip() or "(The agent says nothing.)")


@dataclass(frozen=True)
class Answered:
    prompts: Prompts
    played: Replay
    evidence: bytes


class Machine:
    def __init__(self, sandboxes: Sandboxes, engine: Engine, upstream: Upstream) -> None:
        self.sandboxes = sandboxes
        self.is_capped = upstream.funds.is_capped
        self._engine = engine
        self._upstream = upstream
        # More launches at once would only slow each other, and the attempts being timed.
        self._launching = anyio.Semaphore(os.cpu_count() or 1)

    @asynccontextmanager
    async def prepare(self, job: Job) -> AsyncIterator[LocalAttempt]:
        prompts, sandboxes, upstream = job.prompts, self.sandboxes, self._upstream
        async with AsyncExitStack() as stack:
            environments = stack.enter_context(open_environments(job.case, prompts, self._engine))
            tools, place = environments.tools, environments.workplace
            agent = AgentProcess(job.agent, tools, "agent", upstream, prompts.rules, place)
            caller = None
            async with self._launching:
                began = time.monotonic()
                system = job.agent.setting.system_prompt(prompts.system)
                await stack.enter_async_context(agent.launched(sandboxes, system, prompts.task))
                startup_s = round(time.monotonic() - began, 6)
                if job.caller and prompts.caller:
                    caller = AgentProcess(job.caller, [], "caller", upstream)
                    await stack.enter_async_context(caller.launched(sandboxes, prompts.caller))
            yield LocalAttempt(job, environments, agent, caller, startup_s)

    async def ask(
        self,
        setting: ResolvedSetting,
        case: Case,
        enough: Callable[[Referee], object] = lambda referee: False,
        tmp_files: Mapping[str, str] | None = None,
        with_set_up: bool = False,
    ) -> Answered:
        """The one way to ask a model outside a scored attempt: for a probe, a canary or a draft.

        It stops early once `enough` holds. A workspace finds `tmp_files` in its /tmp.
        """

        async def stop_early(wire: Wire) -> None:
            await wire.changes.until(lambda: enough(wire.referee))
            wire.stop(because("heard_enough"))

        if not with_set_up:
            setting = replace(setting, setting=setting.setting.without_set_up())
        job, encoder = Job(case, prompts_for(case, setting.budgets), setting), Encoder()
        lines: list[bytes] = []
        async with self.prepare(job) as attempt, anyio.create_task_group() as group:
            for name, text in (tmp_files or {}).items():
                (written(attempt.agent.box.home, "/tmp") / name).write_bytes(os.fsencode(text))
            group.start_soon(stop_early, attempt.agent.wire)
            played = await attempt.play_whole(lambda entry: lines.append(encoder.line(entry)))
            group.cancel_scope.cancel()
        return Answered(job.prompts, played, b"".join(lines))


@asynccontextmanager
async def open_machine(
    backend: Backend,
    funds: Funds | None = None,
    hidden: Iterable[Path] = (),
    new_queue: NewQueue | None = None,
) -> AsyncIterator[Machine]:
    """No workspace shows `hidden`, even if it lies among this machine's programs."""
    async with (
        open_sandboxes(backend, hidden) as sandboxes,
        open_engine() as engine,
        open_upstream(funds, new_queue) as upstream,
    ):
        yield Machine(sandboxes, engine, upstream)
