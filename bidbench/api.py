"""A run, for notebooks."""

from functools import cached_property
from os import PathLike
from pathlib import Path

from bidbench.audit import Audit, audit_run
from bidbench.errors import InputError
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.transcript import Transcript
from bidbench.report.export.flat import flat_row
from bidbench.stats.figures import Figures, figures_of
from bidbench.stats.rows import Row, replay_of, rows_of


class Run:
    """A run as it was when it was loaded."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self._folder = RunFolder(self.path)
        self.manifest = self._folder.manifest
        self.cases = self._folder.cases
        self.rows = rows_of(self._folder)
        self._by_attempt = {row.attempt: row for row in self.rows}

    def __repr__(self) -> str:
        kind = "simulated run" if self.manifest.simulated else "run"
        ended = sum(row.outcome is not None for row in self.rows)
        return f"<{kind} {self.path.name}: {ended:,} of {len(self.rows):,} attempts ended>"

    def records(self) -> list[dict[str, object]]:
        """The rows of `export --format jsonl`, as a data frame takes them."""
        return [flat_row(row) for row in self.rows]

    @cached_property
    def settings(self) -> list[Figures]:
        """The figures of each setting, as `report --json` gives them."""
        return figures_of(self._folder, self.rows)

    def transcript(self, attempt: Row | str) -> Transcript:
        """The steps of an attempt, from its wire evidence. It has none if it never started."""
        row = attempt if isinstance(attempt, Row) else self._by_attempt.get(attempt)
        if row is None:
            raise InputError(
                f"{self.path}: no attempt {attempt!r}. Give a row, or an id such as '00001'."
            )
        return replay_of(self._folder, row).transcript

    def audit(self, suite: str | PathLike[str] | None = None) -> Audit:
        """What `bidbench audit` finds in the folder now."""
        return audit_run(self.path, Path(suite).expanduser() if suite else None)
