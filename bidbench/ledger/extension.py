"""The order of a run's attempts, and what `extend` makes of its manifest."""

import random
from collections.abc import Sequence

from bidbench.ledger.manifest import MAX_ATTEMPTS, Manifest
from bidbench.ledger.records import Extended
from bidbench.suite.config import Config, Setting


def order_of_attempts(config: Config, case_ids: Sequence[str]) -> list[tuple[str, str, int]]:
    """Each repeat takes the cases in a new order, and each case its settings back to back in a new
    order. So drift in the provider falls on all settings alike, and a run that stops early is
    still balanced. An extension's attempts get their ids by this, so it is part of the format.
    """
    rng = random.Random(config.seed)

    def shuffled(names: Sequence[str]) -> list[str]:
        # Only `random()` is promised to give the same numbers on every Python.
        return sorted(names, key=lambda _: rng.random())

    settings = [setting.name for setting in config.settings]
    return [
        (setting, case, repeat)
        for repeat in range(1, config.repeats + 1)
        for case in shuffled(case_ids)
        for setting in shuffled(settings)
    ]


def extension_fault(manifest: Manifest, record: Extended) -> str | None:
    """Why `extend` can't have written the record, if it can't."""
    config = manifest.config
    names = [setting.name for setting in (*config.all_settings, *record.settings)]
    if record.repeats < config.repeats or (
        record.repeats == config.repeats and not record.settings
    ):
        return "the extension adds nothing, or lowers the repeats"
    if len(set(names)) < len(names):
        return "the extension adds a setting under a name that is taken"
    if any(s.with_effort("") not in map(_effortless, config.settings) for s in record.settings):
        return "the extension adds a setting that differs from the others in more than effort"
    if record.unshowable.keys() - {setting.name for setting in record.settings}:
        return "the extension changes what an earlier setting can be shown"
    if (len(config.settings) + len(record.settings)) * len(manifest.cases) * record.repeats > (
        MAX_ATTEMPTS
    ):
        return f"the extension passes the limit of {MAX_ATTEMPTS:,} attempts a run"
    return None


def extended(manifest: Manifest, record: Extended) -> Manifest:
    """Its schedule is the old one, and then what the record adds."""
    before, added = manifest.config, {setting.name for setting in record.settings}
    settings = (*before.settings, *record.settings)
    config = before.model_copy(update={"repeats": record.repeats, "settings": settings})
    more = (
        (setting, case, repeat)
        for setting, case, repeat in order_of_attempts(config, sorted(manifest.cases))
        if setting in added or repeat > before.repeats
    )
    fields = {
        "config": config,
        "schedule": (*manifest.schedule, *more),
        "unshowable": manifest.unshowable | record.unshowable,
    }
    return manifest.model_copy(update=fields)


def _effortless(setting: Setting) -> Setting:
    return setting.with_effort("")
