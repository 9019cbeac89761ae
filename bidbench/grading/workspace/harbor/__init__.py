"""The scripts of a Harbor task, run where they expect to be, and judged by their reward."""

import json
import shlex
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePosixPath

from bidbench.environments.workspace import changes_left
from bidbench.environments.workspace.image import write_to_image
from bidbench.environments.workspace.store import image_folder, making
from bidbench.errors import InputError
from bidbench.files import read_toml
from bidbench.grading.workspace.harbor import downloads
from bidbench.grading.workspace.harbor.rewards import read_reward
from bidbench.grading.workspace.scripts import SOLVE, TEST, TESTS, Scripts, Tested, ending
from bidbench.isolation.shell import ScriptResult, Shell, open_shell
from bidbench.isolation.workplace import Workplace
from bidbench.ledger.file_changes import FileChange
from bidbench.model import Frozen, validate

HARBOR, SOLUTION = "harbor.toml", "solution"
_TESTS, _SOLUTION, _REWARDS = "/tests", "/solution", "/logs/verifier"
_MOUNTS = _TESTS, _REWARDS, downloads.STAND_INS


class HarborVariables(Frozen):
    test_env: dict[str, str] = {}
    solve_env: dict[str, str] = {}


class HarborScripts(Scripts):
    @property
    def reserved(self) -> Sequence[str]:
        return *_MOUNTS, *downloads.fetched_in(self._downloads).environments

    def reads(self, name: str) -> bool:
        return super().reads(name) or name == HARBOR or name.startswith(f"{SOLUTION}/")

    def solving_command(self) -> str:
        """It brings its files along, as an agent's sandbox has none of them."""
        files = {SOLVE: self.read(SOLVE).encode()}
        for name in self.files_in(SOLUTION):
            files[name.removeprefix(f"{SOLUTION}/")] = (self.folder / name).read_bytes()
        lines = []
        for name, data in files.items():
            path = PurePosixPath(_SOLUTION, name)
            folder, file = shlex.quote(str(path.parent)), shlex.quote(str(path))
            lines += [f"mkdir -p {folder}; base64 -d > {file} <<< '{b64encode(data).decode()}'"]
        lines += [f"chmod -R +x {_SOLUTION}", self._solving]
        return "\n".join(lines)

    def solve(self) -> tuple[ScriptResult, list[FileChange]]:
        place = self._workplace()
        place = replace(place, copies={**place.copies, _SOLUTION: ()})
        with open_shell(place) as shell:
            self._copy(SOLVE, SOLUTION, shell.written(_SOLUTION), shell.written(_SOLUTION))
            result = shell.run(self._solving, self.case.limits.setup_s)
            # Harbor goes by the reward alone.
            result = result if result.stopped else replace(result, exit_code=0)
            return result, changes_left(shell.box, place)

    def test(self, changes: Sequence[FileChange]) -> Tested:
        return self._test_with(self._downloads, self._passed_on(changes))

    def require_solved(self, fetched: Path | None = None) -> None:
        if why := self._why_unsolved(fetched or self._downloads):
            raise InputError(f"Its solution does not score 1: {why}")

    @cached_property
    def _variables(self) -> HarborVariables:
        return validate(HarborVariables, read_toml(self.folder / HARBOR), self.folder / HARBOR)

    @property
    def _solving(self) -> str:
        env = {"DEBIAN_FRONTEND": "noninteractive", **self._variables.solve_env}
        words = [f"{name}={value}" for name, value in env.items()]
        return shlex.join(["env", "--", *words, "bash", "-c", f"{_SOLUTION}/{SOLVE}"])

    @cached_property
    def _downloads(self) -> Path:
        """Kept only if the solution passes with them, since a download can fail unnoticed."""
        place = self._testing_place()
        facts = [image_folder(self.case).name, self.digest, self._variables.test_env]
        key = sha256(json.dumps([*facts, self.solving_command()]).encode()).hexdigest()
        folder = image_folder(self.case).with_name(f"downloads-{key}")
        with making(folder) as scratch:
            if scratch and self._why_unsolved(scratch):
                downloads.fetch(place, self.read(TEST), self._run_tests, scratch)
                self.require_solved(scratch)
        return folder

    def _why_unsolved(self, fetched: Path) -> str | None:
        solved, changes = self.solution
        tested = self._test_with(fetched, changes)
        if tested.score_text == "1" and not tested.result.stopped:
            return None
        how = f"it scores {tested.score_text}" if tested.score_text else "no reward from 0 to 1"
        told = f"{solved.stopped or tested.result.stopped or how}."
        return (
            told
            + ending(tested.result.output, f"\nThe output of {TEST}")
            + ending(solved.output, f"\nThe output of {SOLVE}")
        )

    def _testing_place(self) -> Workplace:
        place = self._workplace()
        copies = {**place.copies, **dict.fromkeys(_MOUNTS, ())}
        return replace(place, copies=copies, env={**place.env, **self._variables.test_env})

    def _test_with(self, fetched: Path, changes: Sequence[FileChange]) -> Tested:
        with open_shell(downloads.offline(self._testing_place(), fetched)) as shell:
            write_to_image(changes, shell.box)
            result = self._run_tests(shell)
            score, told = read_reward(shell.written(_REWARDS))
        exit_code = None if result.stopped else 0
        return Tested(ScriptResult(exit_code, result.output + told, result.stopped), score)

    def _run_tests(self, shell: Shell) -> ScriptResult:
        self._copy(TEST, TESTS, shell.written(_TESTS), shell.written(_TESTS))
        downloads.write_stand_ins(shell)
        limits = self.case.limits
        script = f"PATH={downloads.STAND_INS}:$PATH {_TESTS}/{TEST}"
        return shell.run(script, limits.setup_s if shell.place.network else limits.test_s)
