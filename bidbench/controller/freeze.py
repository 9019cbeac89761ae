"""Turning a plan into a run's folder."""

import os
import platform
import secrets
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from bidbench.controller.plan import Plan
from bidbench.controller.resolve import Installs
from bidbench.errors import InputError
from bidbench.ledger.manifest import FORMAT, Manifest
from bidbench.ledger.records import now
from bidbench.ledger.suite_place import note_suite
from bidbench.ledger.writer import check_vacant, create_run, frozen_case
from bidbench.paths import RESULTS


def default_folder(simulated: bool) -> Path:
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    return RESULTS / (f"{stamp}-simulated" if simulated else stamp)


def check_place(path: Path, suite: Path) -> None:
    check_vacant(path)
    for half in ("cases", "graders_private"):
        if path.resolve().is_relative_to((suite / half).resolve()):
            raise InputError(f"--out: {path} is inside the suite's {half}/. Choose another folder.")
    above = next(folder for folder in path.resolve().parents if folder.exists())
    if not path.exists() and not (above.is_dir() and os.access(above, os.W_OK)):
        raise InputError(f"--out: no folder can be made in {above}. Choose another.")


def freeze(
    path: Path, plan: Plan, installs: Installs, graders: dict[str, dict[str, str]], simulated: bool
) -> None:
    files = {case.id: frozen_case(case, plan.prompts[case.id]) for case in plan.cases}
    suite, suite_note = note_suite(plan.suite, path)
    manifest = Manifest(
        format=FORMAT,
        created=now(),
        simulated=simulated,
        versions={
            "bidbench": version("bidbench"),
            "python": platform.python_version(),
            "quickjs-ng": version("quickjs-ng"),
        },
        config=plan.config,
        builds=tuple(installed.build for installed in installs.values()),
        suite=suite,
        suite_note=suite_note,
        cases={case.id: case.digest for case in plan.cases},
        case_files={id: sha256(data).hexdigest() for id, data in files.items()},
        graders=graders,
        unshowable=plan.unshowable,
        schedule=tuple(plan.schedule),
        stop_early=plan.stop_early,
    )
    create_run(path, manifest, files)
    # So that git converts no line end, whatever its settings.
    (path / ".gitattributes").write_text("* -text\n")
