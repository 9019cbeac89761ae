"""One controller's time with a run: check, dispatch what never started, and close."""

import signal
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import anyio

from bidbench.controller import private
from bidbench.controller.dispatch import Dispatcher, Observer, RunLimits
from bidbench.controller.hosts import Host, LocalHost, platform_name
from bidbench.controller.machine import open_machine
from bidbench.controller.pool import Pool
from bidbench.controller.preflight import canary_store
from bidbench.controller.preflight.admission import Admission
from bidbench.controller.preflight.set_up_canary import samples_of
from bidbench.controller.recovery import recover
from bidbench.controller.resolve import Endpoints, Installs, scripted_endpoints
from bidbench.controller.rounds import run_in_rounds
from bidbench.controller.set_ups import unpack_profiles
from bidbench.controller.spending import on_record, purse_of
from bidbench.errors import BidbenchError, StoppedError, first_error
from bidbench.isolation import Backend
from bidbench.isolation.usage import how_limits_hold
from bidbench.isolation.workplace import private_folders
from bidbench.ledger.folder import LEDGER
from bidbench.ledger.records import Closed, Opened
from bidbench.ledger.writer import Ledger
from bidbench.paths import masked
from bidbench.reasons import Reason, because
from bidbench.replay.terms import SHIPPED, STRICT
from bidbench.suite.config import Config


@dataclass(frozen=True)
class Setup:
    """What this machine brings to a run."""

    # The frozen one, at the addresses that are used now.
    config: Config
    backend: Backend
    installs: Installs
    # Empty when simulated.
    endpoints: Endpoints
    limits: RunLimits
    # Where the suite is, if it has moved.
    suite: Path | None = None
    # The address of a Ray cluster.
    ray: str | None = None


@dataclass(frozen=True)
class RunResult:
    """How a controller left a run."""

    unstarted: int
    stop: Reason | None = None
    alarm: Reason | None = None
    # The user wants out now, without grading.
    at_once: bool = False
    cut_short: int = 0
    # It stopped for want of money while some was kept for the judge, who may need less.
    awaits_judge: bool = False


class Campaign:
    def __init__(self, ledger: Ledger, setup: Setup, observer: Observer) -> None:
        self._run, self._ledger, self._setup, self._observer = ledger.run, ledger, setup, observer
        canary_store.adopt(ledger, setup.endpoints, setup.backend.name)
        self._purse = purse_of(ledger.run, setup.limits.max_cost_usd)
        self._dispatcher = Dispatcher(ledger, setup.limits, self._purse, observer)
        self._interrupted = self._at_once = False

    def conduct(self) -> RunResult:
        self._ledger.append(self._opened())
        failure: BaseException | None = None
        try:
            anyio.run(self._until_stopped)
        except* (BidbenchError, OSError) as group:
            failure = first_error(group)
        policy, cut_short = self._dispatcher.policy, self._dispatcher.progress.running
        reason = (
            because("error", error=masked(str(failure), self._run.path)) if failure else policy.stop
        )
        unstarted = len(self._run.schedule.unstarted())
        try:
            recover(self._ledger)
            self._ledger.append(Closed(reason=reason if unstarted else None))
        except OSError as error:
            failure = failure or error
        if isinstance(failure, OSError):
            raise StoppedError(f"{self._run.path}: the run can't be written: {failure}")
        if failure:
            raise failure
        is_short = reason is not None and reason.code == "max_cost" and not self._interrupted
        awaits_judge = bool(is_short and unstarted and self._purse.kept_usd)
        return RunResult(unstarted, reason, policy.alarm, self._at_once, cut_short, awaits_judge)

    async def _until_stopped(self) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with anyio.create_task_group() as group:

                async def work() -> None:
                    await self._work()
                    group.cancel_scope.cancel()

                group.start_soon(work)
                async for received in signals:
                    self._at_once = self._interrupted or received == signal.SIGTERM
                    self._interrupted = True
                    self._dispatcher.halt(because("user_stopped"))
                    if self._at_once or not self._run.schedule.unsealed():
                        group.cancel_scope.cancel()
                    else:
                        self._observer.say(
                            "Finishing the running attempts. Ctrl-C again stops now."
                        )

    async def _work(self) -> None:
        run, setup, say = self._run, self._setup, self._observer.say
        async with AsyncExitStack() as stack:
            # The stand-in starts while the canaries run.
            if run.manifest.simulated:
                stand_in = stack.enter_context(private.simulator(run.path, setup.suite))

            async def find_endpoints() -> Endpoints:
                return setup.endpoints or scripted_endpoints(setup.config, await stand_in(), {})

            admission = Admission(self._ledger, self._opened(), self._private_files())
            with on_record(self._purse, self._ledger):
                hosts = await admission.admit(await self._open_hosts(stack), find_endpoints, say)
            if names := [host.name for host in hosts if host.name]:
                say(f"Nodes at work: {', '.join(names)}.")
            suite = setup.suite or run.suite
            await run_in_rounds(self._dispatcher, Pool(hosts, say), self._ledger, suite, say)

    async def _open_hosts(self, stack: AsyncExitStack) -> Sequence[Host]:
        setup, say = self._setup, self._observer.say
        if setup.ray:
            # It brings in cryptography, which a run on one machine should not wait for.
            from bidbench.controller.cluster.remote import open_nodes

            nodes = open_nodes(setup.ray, self._run.manifest, setup.config.sandbox, self._purse)
            hosts = await stack.enter_async_context(nodes)
            say(f"Checking the sandbox and the tools of each node at {setup.ray}.")
            return hosts
        hidden = private_folders(setup.suite or self._run.suite, self._run.cases)
        opening = open_machine(setup.backend, self._purse, [self._run.path.parent, *hidden])
        machine, format = await stack.enter_async_context(opening), self._run.manifest.format
        say(f"Checking the sandbox ({setup.backend.name}) and the tools.")
        unpack_profiles(self._run, say)
        checks = self._canary_rules(), samples_of(self._run.cases.values())
        return [LocalHost(machine, setup.backend, setup.config, setup.installs, format, *checks)]

    def _canary_rules(self) -> list[str]:
        """Another package's rules have our tools, and so the strict canary."""
        used = {self._run.prompts(id).rules for id in self._run.cases}
        return sorted({SHIPPED if rules == SHIPPED else STRICT for rules in used})

    def _private_files(self) -> list[Path]:
        """Real files for the canary to try, by name alone."""
        graders = (self._setup.suite or self._run.suite) / "graders_private"
        case, files = next(iter(self._run.manifest.graders.items()))
        return [self._run.path / LEDGER, *(graders / case / name for name in files)]

    def _opened(self) -> Opened:
        setup = self._setup
        return Opened(
            bidbench=version("bidbench"),
            platform=platform_name(),
            sandbox=setup.backend.name,
            sandbox_version=setup.backend.version,
            sandbox_gaps=setup.backend.gaps,
            workspace_limits=how_limits_hold() if SHIPPED in self._canary_rules() else (),
            workers=setup.limits.workers,
            max_cost_usd=setup.limits.max_cost_usd,
            endpoints={name: endpoint.url for name, endpoint in setup.endpoints.items()},
            credentials={name: endpoint.variable for name, endpoint in setup.endpoints.items()},
        )
