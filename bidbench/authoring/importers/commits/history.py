"""Reading a repository's commits with git. Nothing in the repository is changed."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.errors import InputError

# A test is a file in a folder of one of these names, or one that is named as runners expect.
_TEST = re.compile(
    r"(.*/)?(tests?|testing|testdata|__tests__|specs?)/.*"
    r"|(.*/)?(test_[^/]*|tests?\.\w+|conftest\.py|[^/]*[._](test|spec)\.\w+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    message: str
    # The paths that it changes.
    tests: list[str]
    others: list[str]


@dataclass(frozen=True)
class Repository:
    path: Path
    # Which paths are tests, in place of the usual names.
    test_globs: Sequence[str] = ()

    def is_test(self, path: str) -> bool:
        if self.test_globs:
            return any(fnmatchcase(path, glob) for glob in self.test_globs)
        # No runner collects a hidden folder's files, such as .github/workflows/test.yml.
        return not path.startswith(".") and _TEST.fullmatch(path) is not None

    def commits(self, revisions: str) -> Iterator[Commit]:
        """The newest first, of those that have one parent and change both tests and code."""
        only_children = "--min-parents=1", "--max-parents=1", "--parents"
        listed = self._git("rev-list", *only_children, "--end-of-options", revisions, "--")
        for id, parent in (line.split() for line in listed.decode().splitlines()):
            changed = self._paths("diff-tree", "-r", "--no-renames", "--name-only", parent, id)
            tests = [path for path in changed if self.is_test(path)]
            others = [path for path in changed if not self.is_test(path)]
            if tests and others:
                message = self._git("log", "-1", "--format=%B", "--encoding=UTF-8", id)
                yield Commit(id, parent, message.decode(errors="replace").strip(), tests, others)

    def tests_at(self, id: str) -> list[str]:
        return [
            path for path in self._paths("ls-tree", "-r", "--name-only", id) if self.is_test(path)
        ]

    def write_files(self, id: str, folder: Path, paths: Sequence[str] | None = None) -> None:
        """As they are in that commit, with no history. `git archive` would leave some out."""
        folder.mkdir(parents=True)
        with TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            self._git("read-tree", id, env=index)
            chosen = ["--all"] if paths is None else ["-z", "--stdin"]
            given = b"".join(os.fsencode(path) + b"\0" for path in paths or ())
            tree = f"--work-tree={folder.resolve()}"
            self._git(tree, "checkout-index", *chosen, env=index, given=given)

    def patch(self, commit: Commit) -> bytes:
        """What it does to everything but the tests."""
        options = "-p", "--binary", "--no-renames", commit.parent, commit.id
        return self._git("--literal-pathspecs", "diff-tree", *options, "--", *commit.others)

    def _paths(self, command: str, *arguments: str) -> list[str]:
        return [*map(os.fsdecode, filter(None, self._git(command, "-z", *arguments).split(b"\0")))]

    def _git(self, *arguments: str, env: dict[str, str] | None = None, given: bytes = b"") -> bytes:
        options = "-c", "core.autocrlf=false", "-c", "core.sparseCheckout=false"
        try:
            done = subprocess.run(
                ["git", "-C", str(self.path), *options, *arguments],
                env=os.environ | (env or {}),
                input=given,
                capture_output=True,
            )
        except FileNotFoundError:
            raise InputError("import commits needs git. Install it.") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise InputError(f"{self.path}: git says: {said}")
        return done.stdout

    def at_its_top(self) -> "Repository":
        """Git gives paths from the top, so a folder within a checkout stands for all of it."""
        up = self._git("rev-parse", "--show-cdup").decode().strip()
        return Repository(self.path / up, self.test_globs)
