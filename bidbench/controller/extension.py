"""What `extend` would add to a run, from the user's choices."""

from dataclasses import dataclass

from bidbench.controller.campaign import Setup
from bidbench.controller.machine import open_machine
from bidbench.controller.plan import check_setting, misfits
from bidbench.controller.preflight.canary import CanaryResult, canaries, require_passed
from bidbench.controller.resolve import resolve
from bidbench.controller.spending import on_record, purse_of
from bidbench.errors import InputError
from bidbench.ledger.extension import extension_fault
from bidbench.ledger.folder import LEDGER, RunFolder
from bidbench.ledger.records import Extended
from bidbench.ledger.writer import Ledger
from bidbench.suite.config import Setting


@dataclass(frozen=True)
class MoreWork:
    # In all.
    repeats: int | None
    # With commas between them.
    efforts: str | None


def extension_of(run: RunFolder, more: MoreWork) -> Extended:
    config = run.manifest.config
    if run.schedule.unstarted():
        raise InputError(f"{run.path}: the run is unfinished. `bidbench resume` finishes it first.")
    repeats = more.repeats or config.repeats
    if repeats < config.repeats or (repeats == config.repeats and more.efforts is None):
        raise InputError(
            f"--repeats: {run.path} has {config.repeats} already. Give the number to have in all."
        )
    added = [] if more.efforts is None else _with_efforts(run, more.efforts)
    cases = list(run.cases.values())
    record = Extended(
        repeats=repeats,
        settings=tuple(added),
        unshowable={s.name: reasons for s in added if (reasons := misfits(s, cases))},
    )
    if fault := extension_fault(run.manifest, record):
        raise InputError(f"{run.path}: {fault}.")
    return record


async def prove_added(ledger: Ledger, setup: Setup, record: Extended) -> list[CanaryResult]:
    """A live canary for each new setting, as one that can't run would leave the run unfinished."""
    run = ledger.run
    if run.manifest.simulated or not record.settings:
        return []
    resolved = resolve(setup.config, setup.installs, setup.endpoints)
    added = [resolved[setting.name] for setting in record.settings]
    with on_record(purse_of(run, setup.limits.max_cost_usd), ledger) as purse:
        async with open_machine(setup.backend, purse) as machine:
            results = await canaries(machine, added, [run.path / LEDGER])
    require_passed(results)
    return results


def _with_efforts(run: RunFolder, efforts: str) -> list[Setting]:
    """Each effort, for each of the run's models that lacks it."""
    settings = run.manifest.config.settings
    names, added = {setting.name for setting in settings}, {}
    for effort in (word.strip().lower() for word in efforts.split(",")):
        new = [s.with_effort(effort) for s in settings if s.with_effort(effort).name not in names]
        if not new:
            raise InputError(f"--effort: {run.path} has {effort} already.")
        for setting in new:
            check_setting(setting, "--effort")
            added[setting.name] = setting
    return list(added.values())
