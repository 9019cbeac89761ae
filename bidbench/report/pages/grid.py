"""Cases by settings, and the page on which each attempt is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args
from urllib.parse import quote

from bidbench.report.audited import Audited
from bidbench.report.words import percent, spaced
from bidbench.stats.figures import broke_invariant, tier_order
from bidbench.stats.measures import flaky_cases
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
        return (
            "pass" if self.row.accepted else "fail" if self.row.outcome == "completed" else "ended"
        )

    @property
    def verdict(self) -> str:
        row = self.row
        if row.accepted is None:
            return "running" if row.running else "ungraded" if row.outcome else "never started"
        if broke_invariant(row):
            return "broke an invariant"
        if row.outcome != "completed":
            return spaced(str(row.outcome))
        if row.kind.endswith("forecast"):
            return "valid" if row.accepted else "invalid"
        credit = "" if row.score == row.accepted else f", scoring {percent(row.score)}"
        if row.accepted:
            return f"accepted{credit}"
        is_scenario = self.run.folder.cases[row.case].is_scenario
        return ("missed a goal" if is_scenario else "wrong answer") + credit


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

    @property
    def flags(self) -> list[str]:
        """What the grid can be filtered by."""
        cells = [[attempt.row for attempt in cell] for cell in self.by_setting.values()]
        rows = [attempt.row for attempt in self.attempts]
        holds = {
            "failed": any(row.accepted is False for row in rows),
            "flaky": any(map(flaky_cases, cells)),
            "ended": any(attempt.state == "ended" for attempt in self.attempts),
            "invariant": any(map(broke_invariant, rows)),
            "passed": all(row.accepted for row in rows),
        }
        return [flag for flag, held in holds.items() if held]


def grid_rows(runs: Sequence[Audited]) -> list[GridRow]:
    lines: dict[tuple[str, str], GridRow] = {}
    stems: set[str] = set()
    for number, run in enumerate(runs, 1):
        folder = run.folder
        graders = (folder.grades or folder.manifest).graders
        keys = {id: (digest, repr(graders.get(id))) for id, digest in folder.manifest.cases.items()}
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
