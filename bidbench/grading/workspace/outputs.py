"""What tests printed. It quotes them, so it is kept in the user's cache and never in a run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from bidbench.ledger.file_changes import FileChange, as_left
from bidbench.paths import cache_dir
from bidbench.suite.case import Case


def keep_output(case: Case, tests: str, changes: Sequence[FileChange], output: str) -> None:
    with suppress(OSError):
        file = _file(case, tests, changes)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(output, encoding="utf-8")


def kept_output(case: Case, tests: str, changes: Sequence[FileChange]) -> str | None:
    """From the last time that this machine ran these tests on these changes."""
    with suppress(OSError):
        return _file(case, tests, changes).read_text(encoding="utf-8", errors="replace")
    return None


def _file(case: Case, tests: str, changes: Sequence[FileChange]) -> Path:
    name = sha256(json.dumps([case.digest, tests, as_left(list(changes))]).encode()).hexdigest()
    return cache_dir() / "test-output" / name
