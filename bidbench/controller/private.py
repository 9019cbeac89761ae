"""Work that needs the private side of a suite, done in other processes."""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE

from anyio import to_thread

from bidbench.agents.install import without_credentials
from bidbench.errors import InputError
from bidbench.tether import tethered


def freeze_graders(suite: Path, case_ids: Sequence[str]) -> dict[str, dict[str, str]]:
    """The digests of the cases' private files, once they are known to load."""
    with tethered(
        *("bidbench.grading", "freeze", str(suite)),
        env=without_credentials(),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
    ) as process:
        printed, complaint = process.communicate(json.dumps(list(case_ids)))
    if process.returncode:
        raise InputError(complaint.strip())
    digests: dict[str, dict[str, str]] = json.loads(printed)
    return digests


def grade(run: Path, suite: Path | None) -> int:
    """Grade with the frozen graders and print the summary. Returns the exit code."""
    moved = ["--suite", str(suite)] if suite else []
    args = ["grade", "--frozen", *moved, "--", str(run)]
    with tethered("bidbench", *args, env=without_credentials(), stdin=DEVNULL) as process:
        return process.wait()


@contextmanager
def simulator(run: Path, suite: Path | None) -> Iterator[Callable[[], Awaitable[str]]]:
    """Start the stand-in provider. What this yields waits for its URL."""
    with tethered(
        *("bidbench.simulator", str(run), *([str(suite)] if suite else [])),
        env=without_credentials(),
        stdin=DEVNULL,
        stdout=PIPE,
        start_new_session=True,
    ) as process:

        async def url() -> str:
            assert process.stdout is not None
            if line := await to_thread.run_sync(process.stdout.readline, abandon_on_cancel=True):
                return line.strip()
            raise InputError("The stand-in provider did not start.")

        yield url
