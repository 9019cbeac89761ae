"""Running a case's test.sh and solve.sh, each in a sandbox of its own."""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG

from bidbench.clutter import without_clutter
from bidbench.environments.workspace import changes_left
from bidbench.environments.workspace.image import changes_under, write_to_image
from bidbench.environments.workspace.overlay import write_changes
from bidbench.environments.workspace.store import frozen_files, keep_workspace, workplace_of
from bidbench.files import read_text
from bidbench.grading.workspace.system import system_changes
from bidbench.grading.workspace.tampering import changed_test_setup
from bidbench.isolation.shell import ScriptResult, open_shell, read_written
from bidbench.isolation.workplace import Workplace, private_folders
from bidbench.ledger.file_changes import FileChange
from bidbench.suite.case import Case
from bidbench.suite.workspace import NO_FOLDER, walk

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

    @property
    def reserved(self) -> Sequence[str]:
        """The folders that are the tests' own."""
        return _PRIVATE, _RESULTS

    def reads(self, name: str) -> bool:
        return name in (TEST, SOLVE) or name.startswith(f"{TESTS}/")

    @cached_property
    def digest(self) -> str:
        """Of the tests."""
        files = [self.folder / name for name in [TEST, *self.files_in(TESTS)]]
        return sha256(b"".join(sha256(file.read_bytes()).digest() for file in files)).hexdigest()

    def read(self, name: str) -> str:
        # Bash would take a byte order mark or a carriage return for part of a word.
        return read_text(self.folder / name).replace("\r\n", "\n").removeprefix("\ufeff")

    def files_in(self, folder: str) -> list[str]:
        """Those that a run freezes."""
        files = sorted(filter(Path.is_file, (self.folder / folder).rglob("*")))
        return without_clutter([file.relative_to(self.folder).as_posix() for file in files])

    def copies_of(self, name: str) -> list[str]:
        """The files of the workspace that are the same as a private one."""
        private, files = (self.folder / name).read_bytes(), frozen_files(self.case)
        alike = (
            path for path, s in walk(files) if S_ISREG(s.st_mode) and s.st_size == len(private)
        )
        return [path for path in alike if (files / path).read_bytes() == private]

    def solving_command(self) -> str:
        """For a simulated agent."""
        return self.read(SOLVE)

    @cached_property
    def solution(self) -> tuple[ScriptResult, list[FileChange]]:
        return self.solve()

    def solve(self) -> tuple[ScriptResult, list[FileChange]]:
        """It gets what an agent gets, so it can't see the tests either."""
        place = self._workplace()
        with open_shell(place, self._hidden) as shell:
            private = shell.written(_PRIVATE)
            (private / SOLVE).write_text(self.read(SOLVE), encoding="utf-8")
            result = shell.run(
                f"bash {_PRIVATE}/{SOLVE}", self.case.limits.test_s, {_PRIVATE: private}
            )
            return result, changes_left(shell.box, place)

    def test(self, changes: Sequence[FileChange]) -> Tested:
        """Without an image, only the workspace is as the agent left it."""
        place, score = self._workplace(), secrets.token_hex(8)
        place = replace(
            place,
            copies={**place.copies, _RESULTS: ()},
            env={**place.env, "TESTS": f"{_PRIVATE}/{TESTS}", "SCORE": f"{_RESULTS}/{score}"},
        )
        with open_shell(place, self._hidden) as shell:
            if place.root:
                write_to_image(self._passed_on(changes), shell.box)
            else:
                write_changes(changes, shell.written(place.folder))
            private = shell.written(_PRIVATE)
            self._copy(TEST, TESTS, private, private / TESTS)
            result = shell.run(
                f"bash {_PRIVATE}/{TEST}", self.case.limits.test_s, {_PRIVATE: private}
            )
            given = read_written(shell.written(_RESULTS) / score, 100)
        return Tested(result, None if given is None else given.decode(errors="replace"))

    def suspect(self, changes: Sequence[FileChange]) -> list[str]:
        """The changes that are to the tests' own set-up."""
        place, frozen = self._workplace(), frozen_files(self.case)
        if place.root is None:
            return changed_test_setup(changes, frozen)
        if self.case.workspace == NO_FOLDER:
            frozen = place.root / place.folder[1:]
        touched = changed_test_setup(changes_under(place.folder, changes), frozen)
        withheld = [change.path for change in self._withheld(changes) if change.kind != "folder"]
        return [*(str(Path(place.folder, name)) for name in touched), *(f"/{n}" for n in withheld)]

    def _withheld(self, changes: Sequence[FileChange]) -> list[FileChange]:
        """The tests get the image's own system, but for the files that the task is to change."""
        system = system_changes(changes, self._workplace(), self.reserved)
        solved = self.solution[1] if system and (self.folder / SOLVE).is_file() else []
        wanted = {(change.path, change.kind == "folder") for change in solved}
        return [change for change in system if (change.path, change.kind == "folder") not in wanted]

    def _passed_on(self, changes: Sequence[FileChange]) -> list[FileChange]:
        withheld = {change.path for change in self._withheld(changes)}
        return [change for change in changes if change.path not in withheld]

    @property
    def _hidden(self) -> list[Path]:
        return private_folders(self.folder.parents[1], [self.case.id])

    def _workplace(self) -> Workplace:
        keep_workspace(self.case, self.folder.parents[1], lambda _: None)
        return workplace_of(self.case)

    def _copy(self, script: str, folder: str, script_to: Path, files_to: Path) -> None:
        """A run freezes the contents of files and no modes, so each may be executed."""
        (script_to / script).write_text(self.read(script), encoding="utf-8")
        (script_to / script).chmod(0o755)
        files_to.mkdir(exist_ok=True)
        for name in self.files_in(folder):
            copy = files_to / name.removeprefix(f"{folder}/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, copy)
            copy.chmod(0o755)


def ending(output: str, whose: str = "Its output") -> str:
    return f" {whose} ended: {output.strip()[-600:]}" if output.strip() else ""
