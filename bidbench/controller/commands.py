"""`run`, `resume` and `canary`, from the user's choices to an exit."""

import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import anyio

from bidbench.controller import canary_store, checks, private
from bidbench.controller.attempt import open_machine
from bidbench.controller.campaign import Campaign, Parting, Setup
from bidbench.controller.canary import CanaryResult
from bidbench.controller.cluster.address import find_target
from bidbench.controller.dispatch import Limits, Observer
from bidbench.controller.freeze import check_place, freeze
from bidbench.controller.plan import Choices, Plan, choose_config, seated, with_base_url
from bidbench.controller.probe import ProbeError
from bidbench.controller.seats import check_builds, endpoints_of, install_all, seats_of
from bidbench.controller.settle import seal_abandoned
from bidbench.errors import CheckFailedError, InputError, StoppedError
from bidbench.isolation import choose_backend
from bidbench.ledger.folder import LEDGER, RunFolder
from bidbench.ledger.records import Opened
from bidbench.ledger.writer import Ledger, take_run
from bidbench.paths import BUNDLED, check_cache
from bidbench.suite.config import Config, with_efforts
from bidbench.text import count


def start(
    plan: Plan,
    path: Path,
    simulated: bool,
    max_cost_usd: float | None,
    observer: Observer,
    ray: str | None = None,
) -> Parting:
    config = plan.config
    limits = _limits(config, config.workers, max_cost_usd)
    endpoints = endpoints_of(config, simulated)
    check_place(path, plan.suite or BUNDLED)
    check_cache()
    cluster = find_target(ray, config.sandbox)
    with ThreadPoolExecutor() as pool:
        ids = [case.id for case in plan.cases]
        graders = pool.submit(private.freeze_graders, plan.suite or BUNDLED, ids)
        backend = choose_backend(config.sandbox)
        installs = install_all(seated(config), observer.say)
        freeze(path, plan, installs, graders.result(), simulated)
    size = count(len(plan.schedule), "attempt")
    observer.say(f"{'Simulated run' if simulated else 'Run'} of {size}: {path}")
    setup = Setup(backend, seats_of(config, installs, endpoints), limits, cluster=cluster)
    with _resumable(path, ray), take_run(path) as (run, ledger):
        return Campaign(run, ledger, setup, observer).conduct()


def resume(path: Path, choices: Choices, max_cost_usd: float | None, observer: Observer) -> Parting:
    with _resumable(path, choices.ray), take_run(path) as (run, ledger):
        manifest = run.manifest
        abandoned = [
            s for s in manifest.slots() if s.id in run.started and s.id not in run.finished
        ]
        run.finished.update((r.attempt, r) for r in seal_abandoned(ledger, manifest, abandoned))
        if len(run.started) == len(manifest.schedule):
            observer.say("Every attempt of this run has been started.")
            return Parting(unstarted=0)
        config = _config_of(run, choices.base_url)
        last = next(reversed(run.of_kind(Opened)), None)
        if max_cost_usd is None and last:
            max_cost_usd = last.max_cost_usd
        limits = _limits(config, choices.workers or config.workers, max_cost_usd)
        endpoints = endpoints_of(config, manifest.simulated)
        check_cache()
        private.require_graders(path, choices.suite or run.suite)
        cluster = find_target(choices.ray, choices.sandbox or config.sandbox)
        backend = choose_backend(choices.sandbox or config.sandbox)
        installs = install_all(seated(config), observer.say)
        check_builds(manifest, installs)
        seats = seats_of(config, installs, endpoints)
        setup = Setup(backend, seats, limits, choices.suite, cluster)
        return Campaign(run, ledger, setup, observer).conduct()


def check_parting(parting: Parting, path: Path, ray: str | None) -> None:
    if parting.unstarted or parting.at_once:
        cut = f" and {parting.cut_short:,} cut short, counted as failed" * bool(parting.cut_short)
        raise StoppedError(
            f"The run stopped with {count(parting.unstarted, 'attempt')} never started{cut}: "
            f"{parting.stop}.\n{how_to_resume(path, ray)}"
        )
    if parting.alarm:
        raise CheckFailedError(parting.alarm)


def canary(
    choices: Choices, path: Path | None, simulated: bool, say: Callable[[str], None]
) -> list[CanaryResult]:
    """With a run, use its settings and store the results in it. Else keep them for the next run."""
    with ExitStack() as stack:
        run: RunFolder | None = None
        ledger: Ledger | None = None
        if path:
            run, ledger = stack.enter_context(take_run(path))
            config = with_efforts(_config_of(run, choices.base_url), choices.efforts, path)
            simulated |= run.manifest.simulated
        else:
            config = choose_config(choices)
        config = config.model_copy(update={"caller": None})
        endpoints = endpoints_of(config, simulated)
        check_cache()
        backend = choose_backend(choices.sandbox or config.sandbox)
        installs = install_all(config.settings, say)
        if run:
            check_builds(run.manifest, installs)
        seats = list(seats_of(config, installs, endpoints).values())

        async def check() -> list[CanaryResult]:
            async with open_machine(backend) as machine:
                each = checks.scripted_canaries if simulated else checks.canaries
                return await each(machine, seats, [path / LEDGER] if path else [])

        results = anyio.run(check)
        for seat, result in zip(seats, results, strict=True):
            build = installs[seat.rules.setting.agent, seat.rules.setting.version].build
            canary_store.keep(result, canary_store.place_of(seat, build, backend.name))
            if ledger:
                result.record_in(ledger)
        return results


def _config_of(run: RunFolder, base_url: str | None) -> Config:
    """The frozen config, at the addresses that the run last used."""
    config, opened = run.manifest.config, run.of_kind(Opened)
    if base_url and run.manifest.simulated:
        raise InputError(f"--base-url: {run.path} is simulated, and can't use a provider.")
    return with_base_url(config, base_url, opened[-1].endpoints if opened else {})


def _limits(config: Config, workers: int, max_cost_usd: float | None) -> Limits:
    unpriced = [setting.name for setting in seated(config) if setting.prices is None]
    if max_cost_usd is not None and unpriced:
        raise InputError(f"--max-cost: the config has no prices for {', '.join(unpriced)}.")
    return Limits(workers, max_cost_usd)


@contextmanager
def _resumable(path: Path, ray: str | None) -> Iterator[None]:
    try:
        yield
    except (StoppedError, ProbeError) as error:
        raise type(error)(f"{error}\n{how_to_resume(path, ray)}") from None


def how_to_resume(path: Path, ray: str | None) -> str:
    cluster = ["--ray", ray] if ray else []
    return f"To go on: {shlex.join(['bidbench', 'resume', str(path), *cluster])}"
