"""How `run` and `resume` end: grades, the summary, and the exit code."""

import sys
from pathlib import Path

from bidbench.controller import private
from bidbench.controller.campaign import Parting
from bidbench.controller.commands import check_parting


def finish(parting: Parting, path: Path, suite: Path | None) -> None:
    code = 0 if parting.at_once else private.grade(path, suite)
    check_parting(parting, path)
    sys.exit(code)
