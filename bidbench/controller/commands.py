"""`run`, `resume`, `extend` and `canary`, from the user's choices to an exit."""

import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import anyio

from bidbench.controller import private
from bidbench.controller.campaign import Campaign, RunResult, Setup
from bidbench.controller.cluster.address import checked_address
from bidbench.controller.dispatch import Observer, RunLimits
from bidbench.controller.extension import MoreWork, extension_of, prove_added
from bidbench.controller.freeze import check_place, freeze
from bidbench.controller.machine import open_machine
from bidbench.controller.plan import Choices, Plan, choose_config, with_base_url
from bidbench.controller.preflight import canary_store
from bidbench.controller.preflight.advice import ProbeError
from bidbench.controller.preflight.canary import CanaryResult, canaries, scripted_canaries
from bidbench.controller.recovery import recover
from bidbench.controller.resolve import check_builds, install_all, live_endpoints, resolve
from bidbench.controller.spending import cap_of, change_cap, on_record, purse_of
from bidbench.environments import prepare_environments, require_fit_for_clusters
from bidbench.errors import CheckFailedError, InputError, StoppedError
from bidbench.gateway.purse import Purse
from bidbench.isolation import choose_backend
from bidbench.isolation.shell import workplace_backend
from bidbench.ledger.folder import LEDGER, RunFolder
from bidbench.ledger.records import Opened, Replaced
from bidbench.ledger.writer import Ledger, take_run
from bidbench.paths import BUNDLED, check_cache
from bidbench.replay.terms import SHIPPED, STRICT
from bidbench.suite.config import Config, with_efforts
from bidbench.text import count


def start(
    plan: Plan,
    freeze_graders: private.FreezeGraders,
    path: Path,
    simulated: bool,
    max_cost_usd: float | None,
    observer: Observer,
    ray: str | None = None,
) -> RunResult:
    config = plan.config
    limits = _limits(config, config.workers, max_cost_usd)
    endpoints = live_endpoints(config, simulated)
    check_place(path, plan.suite or BUNDLED)
    check_cache()
    require_fit_for_clusters(plan.cases if ray else ())
    ray = checked_address(ray)
    with ThreadPoolExecutor() as pool:
        graders = pool.submit(freeze_graders, [case.id for case in plan.cases])
        backend = choose_backend(config.sandbox)
        installs, digests = install_all(config.all_settings, observer.say), graders.result()
        prepare_environments(plan.cases, plan.suite or BUNDLED, backend, observer.say)
        freeze(path, plan, installs, digests, simulated)
    size = count(len(plan.schedule), "attempt")
    observer.say(f"{'Simulated run' if simulated else 'Run'} of {size}: {path}")
    setup = Setup(config, backend, installs, endpoints, limits, ray=ray)
    with _resumable(path, ray), take_run(path) as (_, ledger):
        return Campaign(ledger, setup, observer).conduct()


def resume(
    path: Path,
    choices: Choices,
    max_cost_usd: float | None,
    observer: Observer,
    replace_lost: bool = False,
) -> RunResult:
    with _resumable(path, choices.ray), take_run(path) as (run, ledger):
        recover(ledger)
        if replace_lost and (lost := run.schedule.lost()):
            ledger.append(Replaced(attempts=tuple(lost)))
            observer.say(f"Replacing {count(len(lost), 'lost attempt')}.")
        if not run.schedule.unstarted():
            observer.say("Every attempt of this run has been started.")
            # The judge may still have work.
            change_cap(ledger, _limits(run.manifest.config, 1, max_cost_usd).max_cost_usd)
            return RunResult(unstarted=0)
        setup = _setup_again(run, _config_of(run, choices), choices, max_cost_usd, observer)
        return Campaign(ledger, setup, observer).conduct()


def extend(
    path: Path, more: MoreWork, choices: Choices, max_cost_usd: float | None, observer: Observer
) -> RunResult:
    """The schedule stays as it was unless the new work can begin."""
    with _resumable(path, choices.ray), take_run(path) as (run, ledger):
        recover(ledger)
        record, config = extension_of(run, more), _config_of(run, choices)
        # Each at the address that the other efforts of its model last used.
        kin = {
            s.with_effort(new.effort).name: s for new in record.settings for s in config.settings
        }
        added = [kin[new.name].with_effort(new.effort) for new in record.settings]
        config = config.model_copy(update={"settings": (*config.settings, *added)})
        setup = _setup_again(run, config, choices, max_cost_usd, observer)
        checked = anyio.run(prove_added, ledger, setup, record)
        ledger.append(record)
        for result in checked:
            result.record_in(ledger)
        observer.say(f"Adding {count(len(run.schedule.unstarted()), 'attempt')}: {path}")
        return Campaign(ledger, setup, observer).conduct()


def _setup_again(
    run: RunFolder, config: Config, choices: Choices, max_cost_usd: float | None, observer: Observer
) -> Setup:
    limits = _limits(config, choices.workers or config.workers, max_cost_usd or cap_of(run))
    endpoints = live_endpoints(config, run.manifest.simulated)
    check_cache()
    private.require_graders(run.path, choices.suite or run.suite)
    require_fit_for_clusters(run.cases.values() if choices.ray else ())
    ray = checked_address(choices.ray)
    backend = choose_backend(config.sandbox)
    installs = install_all(config.all_settings, observer.say)
    check_builds(run.manifest, installs)
    suite = choices.suite or run.suite
    prepare_environments(run.cases.values(), suite, backend, observer.say)
    return Setup(config, backend, installs, endpoints, limits, choices.suite, ray)


def check_result(result: RunResult, path: Path, ray: str | None) -> None:
    if result.unstarted or result.at_once:
        cut = f" and {result.cut_short:,} cut short, counted as failed" if result.cut_short else ""
        raise StoppedError(
            f"The run stopped with {count(result.unstarted, 'attempt')} never started{cut}: "
            f"{result.stop}.\n{how_to_resume(path, ray)}"
        )
    if result.alarm:
        raise CheckFailedError(str(result.alarm))


def canary(
    choices: Choices,
    path: Path | None,
    simulated: bool,
    max_cost_usd: float | None,
    say: Callable[[str], None],
) -> list[CanaryResult]:
    """With a run, use its settings and store the results in it. Else keep them for the next run."""
    with ExitStack() as stack:
        ledger: Ledger | None = None
        if path:
            run, ledger = stack.enter_context(take_run(path))
            config = with_efforts(_config_of(run, choices), choices.efforts, path)
            simulated |= run.manifest.simulated
        else:
            config = choose_config(choices)
        config = config.model_copy(update={"caller": None, "judge": None})
        endpoints = live_endpoints(config, simulated)
        check_cache()
        backend = choose_backend(config.sandbox)
        installs = install_all(config.settings, say)
        if ledger:
            check_builds(ledger.run.manifest, installs)
        cap_usd = _limits(
            config, 1, max_cost_usd or (cap_of(ledger.run) if ledger else None)
        ).max_cost_usd
        purse = Purse(cap_usd)
        if ledger:
            purse = stack.enter_context(on_record(purse_of(ledger.run, cap_usd), ledger))
        files = [path / LEDGER] if path else []

        with_shell = ledger is not None and any(c.workspace for c in ledger.run.cases.values())
        if with_shell:
            workplace_backend(backend)

        async def check() -> list[CanaryResult]:
            async with open_machine(backend, purse, hidden=files) as machine:
                # What a shell can reach does not depend on the provider.
                scripted = ([STRICT] if simulated else []) + ([SHIPPED] if with_shell else [])
                settings = [] if simulated else list(resolve(config, installs, endpoints).values())
                return [
                    *await canaries(machine, settings, files),
                    *await scripted_canaries(machine, config, installs, {}, files, scripted),
                ]

        results = anyio.run(check)
        for setting, result in zip(cycle(config.settings), results, strict=False):
            if result.endpoint and (endpoint := endpoints.get(setting.name)):
                build = installs[setting.agent, setting.version].build
                place = canary_store.place_of(config, setting, endpoint, build, backend.name)
                canary_store.keep(result, place)
            if ledger:
                result.record_in(ledger)
        return results


def _config_of(run: RunFolder, choices: Choices) -> Config:
    """The frozen config, at the addresses that the run last used."""
    config, opened = run.manifest.config, run.of_kind(Opened)
    if choices.base_url and run.manifest.simulated:
        raise InputError(f"--base-url: {run.path} is simulated, and can't use a provider.")
    config = config.model_copy(update={"sandbox": choices.sandbox or config.sandbox})
    return with_base_url(config, choices.base_url, opened[-1].endpoints if opened else {})


def _limits(config: Config, workers: int, max_cost_usd: float | None) -> RunLimits:
    unpriced = [setting.name for setting in config.all_settings if setting.prices is None]
    others = (each for setting in config.settings for each in setting.other_models.items())
    unpriced += dict.fromkeys(name for name, other in others if other.prices is None)
    if max_cost_usd is not None and unpriced:
        raise InputError(
            f"--max-cost: there are no prices for {', '.join(unpriced)}. No list price is known "
            "for that model at that address, so put [prices] in a config."
        )
    return RunLimits(workers, max_cost_usd)


@contextmanager
def _resumable(path: Path, ray: str | None) -> Iterator[None]:
    try:
        yield
    except (StoppedError, ProbeError) as error:
        raise type(error)(f"{error}\n{how_to_resume(path, ray)}") from None


def how_to_resume(path: Path, ray: str | None) -> str:
    cluster = ["--ray", ray] if ray else []
    return f"To go on: {shlex.join(['bidbench', 'resume', str(path), *cluster])}"
