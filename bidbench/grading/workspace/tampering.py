"""Which of an agent's changes could alter what the tests do, and not only what they find."""

import re
import sys
from collections.abc import Sequence
from os.path import lexists
from pathlib import Path, PurePosixPath

from bidbench.ledger.file_changes import FileChange

# Test runners and Python itself load these without being asked to.
_LOADED = re.compile(
    r"conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(site|user)customize\.py|.+\.pth"
    r"|(jest|vitest|karma|playwright)\.(config|conf|setup)\..+|\.mocharc\..+|\.rspec|\.npmrc"
    r"|phpunit\.xml.*|entry_points\.txt|uv\.toml|\.python-version"
)
# At the top of the workspace, these take the place of the runner.
_RUNNERS = {"pytest", "_pytest", "unittest"}
# These hold other settings too, so they count only if a line that speaks of tests changed.
_SHARED = {"pyproject.toml", "setup.cfg", "package.json", "Makefile"}


def changed_test_setup(changes: Sequence[FileChange], frozen: Path) -> list[str]:
    """`frozen` has the workspace before its `setup`, so a file that it lacks was installed."""

    def counts(change: FileChange) -> bool:
        path = PurePosixPath(change.path)
        if path.parts[0] == ".git" or change.kind == "folder":
            return False
        if change.existed and not lexists(frozen / path):
            return True
        # `python -c` and `python -m` import it in place of Python's own module.
        is_module = change.path.endswith((".py", ".pyc", ".so")) and (
            len(path.parts) == 1 or path.parts[1].startswith("__init__.")
        )
        if (
            is_module
            and not change.existed
            and path.parts[0].partition(".")[0] in sys.stdlib_module_names
        ):
            return True
        if path.name in _SHARED:
            lines = {*(change.before or "").splitlines()} ^ {*(change.text or "").splitlines()}
            return any("test" in line.lower() for line in lines)
        return bool(_LOADED.fullmatch(path.name)) or path.parts[0].partition(".")[0] in _RUNNERS

    return [change.path for change in changes if counts(change)]
