"""One controller's time with a run: check, dispatch what never started, and close."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import anyio

from bidbench.controller import canary_store, checks, private
from bidbench.controller.attempt import Job, open_machine
from bidbench.controller.cluster.address import Target
from bidbench.controller.cluster.admission import Admission
from bidbench.controller.cluster.runner import open_cluster
from bidbench.controller.conversation import Seat
from bidbench.controller.dispatch import Dispatcher, Limits, Observer
from bidbench.controller.plan import has_model_caller
from bidbench.controller.seats import labelled, platform_name
from bidbench.controller.settle import count_unshowable, seal_abandoned
from bidbench.controller.tally import Brakes, Tally
from bidbench.errors import BidbenchError, StoppedError, first_error
from bidbench.isolation import Backend
from bidbench.ledger.folder import LEDGER, RunFolder
from bidbench.ledger.manifest import Slot
from bidbench.ledger.records import Canary, Closed, Opened
from bidbench.ledger.writer import Ledger
from bidbench.suite.config import CALLER


@dataclass(frozen=True)
class Setup:
    """What this machine brings to a run."""

    backend: Backend
    # By setting name. When simulated, their URLs are filled in once the stand-in is up.
    seats: dict[str, Seat]
    limits: Limits
    # Where the suite is, if it has moved.
    suite: Path | None = None
    cluster: Target | None = None


@dataclass(frozen=True)
class Parting:
    """How a controller left a run."""

    unstarted: int
    stop: str | None = None
    alarm: str | None = None
    # The user wants out now, without grading.
    at_once: bool = False
    cut_short: int = 0


class Campaign:
    def __init__(self, run: RunFolder, ledger: Ledger, setup: Setup, observer: Observer) -> None:
        self._run, self._ledger, self._setup, self._observer = run, ledger, setup, observer
        self._seats = setup.seats
        self._tally = Tally(len(run.manifest.schedule))
        self._brakes = Brakes(run.manifest.config.max_pause_s)
        self._dispatcher = Dispatcher(ledger, self._tally, self._brakes, setup.limits, observer)
        self._at_once = False
        for record in run.finished.values():
            self._tally.add(record.summary)

    def conduct(self) -> Parting:
        self._ledger.append(self._opened())
        failure: BaseException | None = None
        try:
            anyio.run(self._until_stopped)
        except* (BidbenchError, OSError) as group:
            failure = first_error(group)
        reason = str(failure) if failure else self._brakes.stop
        unstarted = self._tally.scheduled - self._tally.finished - self._tally.running
        try:
            seal_abandoned(self._ledger, self._run.manifest, self._dispatcher.unfinished)
            self._ledger.append(Closed(reason=reason if unstarted else None))
        except OSError as error:
            failure = failure or error
        if isinstance(failure, OSError):
            raise StoppedError(f"{self._run.path}: the run can't be written: {failure}")
        if failure:
            raise failure
        return Parting(unstarted, reason, self._brakes.alarm, self._at_once, self._tally.running)

    async def _until_stopped(self) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with anyio.create_task_group() as group:

                async def work() -> None:
                    await self._work()
                    group.cancel_scope.cancel()

                group.start_soon(work)
                asked_before = False
                async for received in signals:
                    self._at_once = asked_before or received == signal.SIGTERM
                    asked_before = True
                    self._dispatcher.halt("it was interrupted")
                    if self._at_once or not self._dispatcher.unfinished:
                        group.cancel_scope.cancel()
                    else:
                        self._observer.say(
                            "Finishing the running attempts. Ctrl-C again stops now."
                        )

    async def _work(self) -> None:
        run, ledger, say = self._run, self._ledger, self._observer.say
        with ExitStack() as stack:
            if run.manifest.simulated:
                stand_in = stack.enter_context(private.simulator(run.path, self._setup.suite))
            if self._setup.cluster:
                if run.manifest.simulated:
                    self._point_at(await stand_in())
                await self._work_on(self._setup.cluster)
                return
            async with open_machine(self._setup.backend) as machine:
                say(f"Checking the sandbox ({self._setup.backend.name}) and the tools.")
                scored = [self._seats[setting.name] for setting in run.manifest.config.settings]
                results = await checks.scripted_canaries(machine, scored, self._private_files())
                for result in results:
                    result.record_in(ledger)
                checks.require_passed(results)
                if run.manifest.simulated:
                    self._point_at(await stand_in())
                else:
                    self._adopt_live_canaries(scored)
                for probed in await checks.probe_each_provider(machine, self._seats):
                    probed.enter_in(ledger)
                self._observer.update(self._tally)
                await self._dispatcher.run(machine, self._to_launch(), self._job)

    async def _work_on(self, target: Target) -> None:
        run, ledger = self._run, self._ledger
        if not run.manifest.simulated:
            self._adopt_live_canaries([self._seats[s.name] for s in run.manifest.config.settings])
        admission = Admission(
            run.manifest, self._seats, target.sandbox, self._private_files(), ledger, self._opened()
        )
        async with open_cluster(target.address, admission, self._observer.say) as cluster:
            self._observer.update(self._tally)
            await self._dispatcher.run(cluster, self._to_launch(), self._job)

    def _to_launch(self) -> Iterator[Slot]:
        manifest = self._run.manifest
        for slot in manifest.slots():
            if slot.id in self._run.started:
                continue
            if slot.case in manifest.unshowable.get(slot.setting, {}):
                record = count_unshowable(self._ledger, manifest, slot)
                self._tally.add(record.summary)
                self._observer.update(self._tally, (slot, record))
            else:
                yield slot

    def _job(self, slot: Slot) -> Job:
        case = self._run.cases[slot.case]
        agent = labelled(self._seats[slot.setting], f"attempt/{slot.id}")
        if has_model_caller(case):
            return Job(case, agent, labelled(self._seats[CALLER], f"caller/{slot.id}"))
        return Job(case, agent)

    def _point_at(self, url: str) -> None:
        self._seats = {
            name: replace(seat, endpoint=replace(seat.endpoint, url=url))
            for name, seat in self._seats.items()
        }

    def _private_files(self) -> list[Path]:
        """Real files for the canary to try, by name alone."""
        graders = (self._setup.suite or self._run.suite) / "graders_private"
        case, files = next(iter(self._run.manifest.graders.items()))
        return [self._run.path / LEDGER, *(graders / case / name for name in files)]

    def _adopt_live_canaries(self, seats: list[Seat]) -> None:
        known = {(record.setting, record.at) for record in self._run.of_kind(Canary)}
        for seat in seats:
            setting = seat.rules.setting
            build = self._run.manifest.build(setting)
            place = canary_store.place_of(seat, build, self._setup.backend.name)
            result = canary_store.recall(place, setting.name)
            if result and (setting.name, result.at) not in known:
                result.record_in(self._ledger)

    def _opened(self) -> Opened:
        backend = self._setup.backend
        live = {name: s.endpoint for name, s in self._seats.items() if not s.endpoint.scripted}
        return Opened(
            bidbench=version("bidbench"),
            platform=platform_name(),
            sandbox=backend.name,
            sandbox_version=backend.version,
            sandbox_gaps=backend.gaps,
            workers=self._setup.limits.workers,
            max_cost_usd=self._setup.limits.max_cost_usd,
            endpoints={name: endpoint.url for name, endpoint in live.items()},
            credentials={name: endpoint.variable for name, endpoint in live.items()},
        )
