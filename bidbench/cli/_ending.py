"""How `run` and `resume` end: grades, the summary, and the exit code."""

import sys
from collections.abc import Callable
from pathlib import Path

from bidbench.controller import private
from bidbench.controller.campaign import RunResult
from bidbench.controller.commands import check_result, how_to_resume
from bidbench.errors import StoppedError
from bidbench.ledger.folder import LEDGER


def see_through(
    conduct: Callable[[], RunResult], path: Path, suite: Path | None, ray: str | None
) -> None:
    try:
        result = conduct()
        code = 0 if result.at_once else private.grade(path, suite)
    except KeyboardInterrupt:
        begun = (path / LEDGER).exists()
        next_step = how_to_resume(path, ray) if begun else "Nothing was started."
        raise StoppedError(f"Interrupted. {next_step}") from None
    check_result(result, path, ray)
    sys.exit(code)
