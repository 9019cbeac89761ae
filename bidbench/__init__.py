"""A sandboxed benchmark runner for CLI agents."""

from os import PathLike
from typing import TYPE_CHECKING

from bidbench import stats

if TYPE_CHECKING:
    from bidbench.api import Run

__all__ = ["load_run", "stats"]


def load_run(path: str | PathLike[str]) -> "Run":
    """Read a run's folder, finished or not. Nothing is written."""
    # Every command imports this package, and must not wait for what it doesn't use.
    from bidbench.api import Run

    return Run(path)
