"""Turning a plan into a run's folder."""

import platform
import secrets
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from bidbench.controller.plan import Plan
from bidbench.controller.seats import Installs
from bidbench.ledger.manifest import FORMAT, Manifest
from bidbench.ledger.records import now
from bidbench.ledger.writer import case_digest, create_run


def default_folder(simulated: bool) -> Path:
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    return Path("results", f"{stamp}-simulated" if simulated else stamp)


def freeze(
    path: Path, plan: Plan, installs: Installs, graders: dict[str, dict[str, str]], simulated: bool
) -> None:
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
        suite=str(plan.suite) if plan.suite else None,
        cases={case.id: case_digest(case) for case in plan.cases},
        graders=graders,
        unshowable=plan.unshowable,
        schedule=tuple(plan.schedule),
    )
    create_run(path, manifest, plan.cases)
