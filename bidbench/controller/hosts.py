"""Where attempts are made: on this machine, or on a node of a cluster, in just the same way."""

import platform
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bidbench.controller.machine import Job, LocalAttempt, Machine
from bidbench.controller.preflight.canary import CanaryResult, scripted_canaries
from bidbench.controller.preflight.probe import ProbeResult, probe_each_provider
from bidbench.controller.preflight.set_up_canary import PLAIN_CASE, set_up_canaries
from bidbench.controller.resolve import Endpoints, Installs, ResolvedSetting, resolve
from bidbench.gateway.wire import Sink
from bidbench.isolation import Backend
from bidbench.ledger.records import Summary
from bidbench.replay.terms import STRICT
from bidbench.suite.case import Case
from bidbench.suite.config import CALLER, Config
from bidbench.suite.prompts import Prompts


@dataclass(frozen=True)
class Assignment:
    attempt: str
    setting: str
    case: Case
    prompts: Prompts


@dataclass(frozen=True)
class HostCheck:
    platform: str
    backend: Backend
    canaries: list[CanaryResult]
    # On a cluster, the key that credentials for this host are sealed to.
    public_key: bytes = b""


class PreparedAttempt(Protocol):
    """Its CLI is waiting for its prompt. Dropping it costs nothing."""

    @property
    def startup_s(self) -> float: ...

    @property
    def node(self) -> str | None: ...

    @property
    def alive(self) -> bool: ...

    async def play(self, sink: Sink) -> Summary:
        """Start the attempt. On return no request of it is open any more."""


class Runner(Protocol):
    def prepare(self, assignment: Assignment) -> AbstractAsyncContextManager[PreparedAttempt]: ...


class Host(Runner, Protocol):
    """It is checked, then connected, and then takes work."""

    # None for the controller's own machine, when there is no cluster.
    name: str | None
    cpus: float
    # It shares the controller's loopback.
    is_local: bool
    on_loss: Callable[[str], None]

    @property
    def lost(self) -> str | None:
        """Why it can't go on."""

    async def check(self, variables: Mapping[str, str], private: Sequence[Path]) -> HostCheck:
        """Scripted canaries, with no credential but its kind. `private` must be unreadable."""

    async def connect(self, endpoints: Endpoints) -> list[ProbeResult]: ...

    def dismiss(self) -> None: ...


def platform_name() -> str:
    return f"{platform.system()} {platform.release()} {platform.machine()}"


class LocalHost:
    def __init__(
        self,
        machine: Machine,
        backend: Backend,
        config: Config,
        installs: Installs,
        format: int,
        rules: Sequence[str] = (STRICT,),
        samples: Sequence[Case] = (PLAIN_CASE,),
    ) -> None:
        """It has a canary under each of `rules`, and tries each set-up in each of `samples`."""
        self._rules, self._samples = rules, samples
        self.name: str | None = None
        self.cpus, self.is_local = 1.0, True
        self.lost: str | None = None
        self.on_loss: Callable[[str], None] = lambda why: None
        self._machine, self._backend = machine, backend
        self._config, self._installs, self._format = config, installs, format
        self._settings: dict[str, ResolvedSetting] = {}

    async def check(self, variables: Mapping[str, str], private: Sequence[Path]) -> HostCheck:
        canaries = await scripted_canaries(
            self._machine, self._config, self._installs, variables, private, self._rules
        )
        canaries += await set_up_canaries(
            self._machine, self._config, self._installs, variables, self._samples
        )
        return HostCheck(platform_name(), self._backend, canaries)

    async def connect(self, endpoints: Endpoints) -> list[ProbeResult]:
        self._settings = resolve(self._config, self._installs, endpoints, self._format)
        return await probe_each_provider(self._machine, self._settings.values())

    def prepare(self, assignment: Assignment) -> AbstractAsyncContextManager[LocalAttempt]:
        id, case = assignment.attempt, assignment.case
        agent = self._settings[assignment.setting].labelled(f"attempt/{id}")
        caller = self._settings[CALLER].labelled(f"caller/{id}") if case.has_model_caller else None
        return self._machine.prepare(Job(case, assignment.prompts, agent, caller))

    def dismiss(self) -> None:
        """Its machine is closed by whoever opened it."""
