"""Cases by settings, and the page on which each attempt is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args
from urllib.parse import quote

from bidbench.report.audited import Audited
from bidbench.report.failures import result_of
from bidbench.stats.figures import tier_order
from bidbench.stats.rows import Row
from bidbench.suite.case import Case, Kind

ATTEMPTS_PER_PAGE = 30
CASES_FOLDER = "cases"


@dataclass(frozen=True)
class GridAttempt:
    run: Audited
    # The setting's.
    label: str
    row: Row
    file: str
    anchor: str

    @property
    def href(self) -> str:
        return f"{quote(self.file)}#{self.anchor}"

    @property
    def state(self) -> str:
        if self.row.accepted is None:
            return "pending"
        if self.row.accepted:
            return "pass"
        return "fail" if self.row.cause == "wrong_answer" else "ended"

    @property
    def verdict(self) -> str:
        return result_of(self.row, self.run.folder.cases[self.row.case])


@dataclass
class GridRow:
    """One case. Runs share a line when they had the same case and the same graders."""

    case: Case
    stem: str
    attempts: list[GridAttempt] = field(default_factory=list)
    by_setting: dict[str, list[GridAttempt]] = field(default_factory=dict)

    def add(self, run: Audited, number: int, label: str, row: Row) -> None:
        page = len(self.attempts) // ATTEMPTS_PER_PAGE
        file = f"{self.stem}~{page + 1}.html" if page else f"{self.stem}.html"
        attempt = GridAttempt(run, label, row, file, f"a{number}-{row.attempt}")
        self.attempts.append(attempt)
        self.by_setting.setdefault(label, []).append(attempt)

    @property
    def pages(self) -> list[list[GridAttempt]]:
        starts = range(0, len(self.attempts), ATTEMPTS_PER_PAGE)
        return [self.attempts[start : start + ATTEMPTS_PER_PAGE] for start in starts]


def grid_rows(runs: Sequence[Audited]) -> list[GridRow]:
    lines: dict[tuple[str, str], GridRow] = {}
    stems: set[str] = set()
    for number, run in enumerate(runs, 1):
        folder = run.folder
        keys = {id: run.version_of(id) for id in folder.cases}
        for setting in run.settings:
            for row in sorted(run.rows_of(setting), key=lambda row: (row.case, row.repeat)):
                if keys[row.case] not in lines:
                    lines[keys[row.case]] = GridRow(folder.cases[row.case], _stem(row.case, stems))
                lines[keys[row.case]].add(run, number, setting.label, row)
    return sorted(lines.values(), key=lambda line: _order(line.case))


def _stem(case_id: str, taken: set[str]) -> str:
    """A file name that is no path, and that differs from the others in more than letter case."""
    stem = "".join(c if c.isascii() and (c.isalnum() or c in "-.") else "_" for c in case_id[:100])
    while stem.lower() in taken:
        stem = f"{stem}+{len(taken)}"
    taken.add(stem.lower())
    return stem


def _order(case: Case) -> tuple[int, str, tuple[int, str], str]:
    return get_args(Kind).index(case.kind), case.workflow, tier_order(case.tier), case.id
