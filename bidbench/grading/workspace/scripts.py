"""Running a case's test.sh and solve.sh, each in a sandbox of its own."""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from stat import S_ISREG

from bidbench.clutter import without_clutter
from bidbench.environments.workspace import changes_in
from bidbench.environments.workspace.overlay import write_changes
from bidbench.environments.workspace.store import frozen_files, keep_workspace, workplace_of
from bidbench.files import read_text
from bidbench.isolation.shell import ScriptResult, open_shell, read_written
from bidbench.isolation.workplace import Workplace, private_folders
from bidbench.ledger.file_changes import FileChange
from bidbench.suite.case import Case
from bidbench.suite.workspace import walk

TEST, SOLVE, TESTS = "test.sh", "solve.sh", "tests"
_PRIVATE, _RESULTS = "/private", "/results"


@dataclass(frozen=True)
class Tested:
    result: ScriptResult
    # What test.sh wrote to $SCORE, if anything.
    score_text: str | None


@dataclass(frozen=True)
class Scripts:
    """Each method raises BidbenchError or OSError if this machine can't run it."""

    case: Case
    # The case's private folder.
    folder: Path

    def read(self, name: str) -> str:
        # Bash would take a byte order mark or a carriage return for part of a word.
        return read_text(self.folder / name).replace("\r\n", "\n").removeprefix("\ufeff")

    def test_files(self) -> list[str]:
        """Those that a run freezes."""
        files = sorted(filter(Path.is_file, (self.folder / TESTS).rglob("*")))
        return without_clutter([file.relative_to(self.folder).as_posix() for file in files])

    def copies_of(self, name: str) -> list[str]:
        """The files of the workspace that are the same as a private one."""
        private, files = (self.folder / name).read_bytes(), frozen_files(self.case)
        alike = (
            path for path, s in walk(files) if S_ISREG(s.st_mode) and s.st_size == len(private)
        )
        return [path for path in alike if (files / path).read_bytes() == private]

    def solve(self) -> tuple[ScriptResult, list[FileChange]]:
        """It gets what an agent gets, so it can't see the tests either."""
        place = self._workplace()
        with open_shell(place, self._hidden) as shell:
            (shell.written("/tmp") / SOLVE).write_text(self.read(SOLVE), encoding="utf-8")
            result = shell.run(f"bash /tmp/{SOLVE}", self.case.limits.test_s)
            return result, changes_in(shell.written(place.folder), place)

    def test(self, changes: Sequence[FileChange]) -> Tested:
        """Only the workspace is as the agent left it. Its home and /tmp are new."""
        place, score = self._workplace(), secrets.token_hex(8)
        place = replace(
            place,
            copies={**place.copies, _RESULTS: ()},
            env={**place.env, "TESTS": f"{_PRIVATE}/{TESTS}", "SCORE": f"{_RESULTS}/{score}"},
        )
        with open_shell(place, self._hidden) as shell:
            write_changes(changes, shell.written(place.folder))
            private = shell.written(_PRIVATE)
            self._copy_tests(private)
            result = shell.run(
                f"bash {_PRIVATE}/{TEST}", self.case.limits.test_s, {_PRIVATE: private}
            )
            given = read_written(shell.written(_RESULTS) / score, 100)
        return Tested(result, None if given is None else given.decode(errors="replace"))

    @property
    def _hidden(self) -> list[Path]:
        return private_folders(self.folder.parents[1], [self.case.id])

    def _workplace(self) -> Workplace:
        keep_workspace(self.case, self.folder.parents[1], lambda _: None)
        return workplace_of(self.case)

    def _copy_tests(self, private: Path) -> None:
        """A run freezes the contents of files and no modes, so each may be executed."""
        (private / TEST).write_text(self.read(TEST), encoding="utf-8")
        (private / TESTS).mkdir()
        for name in self.test_files():
            copy = private / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, copy)
            copy.chmod(0o755)
