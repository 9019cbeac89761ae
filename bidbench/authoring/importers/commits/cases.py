"""Turning a commit into a case, and keeping it only if its tests tell the fix from no fix."""

import re
import shlex
import shutil
from base64 import encodebytes
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

import tomli_w

from bidbench.authoring.importers.commits.history import Commit, Repository
from bidbench.authoring.write import new_folder
from bidbench.errors import InputError
from bidbench.grading.key import private_folder
from bidbench.grading.workspace.scripts import SOLVE, TEST, TESTS, Scripts
from bidbench.isolation.shell import ScriptResult
from bidbench.suite.load import load_case

# How often the tests must fail before the fix, and pass after it.
TRIES = 3
# A larger change is no single fix, and too long for --simulate to play as one command.
MAX_PATCH_BYTES = 60_000
# If so many fixes fail their own tests before any passes, the command or the set-up is wrong.
_HOPELESS = 5
_NO_SETUP = "it can't be set up"
_ASK = """\
Make the change to this repository that is described below. Tests that you can't see will check it.

"""
_TRAILER = re.compile(r"^[\w-]+-by: .*\n?", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Recipe:
    # `{tests}` in it stands for the test files that a commit changes.
    test: str
    setup: str | None
    test_s: float


@dataclass(frozen=True)
class Rejection:
    why: str
    # What was printed, if the fix itself did not work here.
    output: str | None = None


def import_commits(
    repository: Repository,
    revisions: str,
    recipe: Recipe,
    limit: int,
    out: Path,
    say: Callable[[str], None],
) -> int:
    """Returns how many cases were written."""
    kept, broken = 0, list[str]()
    with new_folder(out):
        for commit in repository.commits(revisions):
            id = f"fix-{commit.id[:10]}"
            rejection = _write(repository, commit, recipe, out, id) or _tried(out, id)
            verdict = f"Left out, as {rejection.why}" if rejection else "Kept"
            say(f"{verdict}: {commit.id[:10]} {next(iter(commit.message.splitlines()), ''):.60}")
            if rejection is None:
                kept += 1
            else:
                shutil.rmtree(out / "cases" / id, ignore_errors=True)
                shutil.rmtree(private_folder(out, id), ignore_errors=True)
                if rejection.why == _NO_SETUP and rejection.output and not (kept or broken):
                    # Each further commit can take minutes to fail in the same way.
                    say(indent("\n".join(rejection.output.strip().splitlines()[-20:]), "    "))
                broken += [] if rejection.output is None else [rejection.output]
            if kept == limit or (not kept and len(broken) == _HOPELESS):
                break
        if not kept:
            raise InputError(f"{repository.path}: no commit makes a case. {_advice(broken)}")
    return kept


def _advice(outputs: list[str]) -> str:
    if not outputs:
        return (
            "Each must change both code and tests, which fail before it. If the tests have "
            "unusual names, give --tests."
        )
    return (
        "The tests fail even with their fix. They run with this machine's programs, none from your "
        "home and no network, so check --test, and install what they need with --setup. "
        f"The first output ended:\n{outputs[0].strip()[-1500:]}"
    )


def _write(
    repository: Repository, commit: Commit, recipe: Recipe, out: Path, id: str
) -> Rejection | None:
    patch, message = repository.patch(commit), _TRAILER.sub("", commit.message).strip()
    tests = repository.tests_at(commit.id)
    changed = [path for path in commit.tests if path in tests]
    if len(patch) > MAX_PATCH_BYTES:
        return Rejection("it is too large to be one fix")
    if not (message and changed):
        return Rejection("it only removes tests" if message else "it has no message")
    public, private = out / "cases" / id, private_folder(out, id)
    repository.write_files(commit.parent, public / "repo")
    # Every test is put back as the fix had it, so that editing one gains nothing.
    repository.write_files(commit.id, private / TESTS, tests)
    table = {
        "title": f"{message.splitlines()[0]:.100}",
        "prompt": _ASK + message,
        "workspace": "repo",
    }
    extra = {"setup": recipe.setup} if recipe.setup else {}
    text = tomli_w.dumps(
        table | extra | {"limits": {"test_s": recipe.test_s}}, multiline_strings=True
    )
    removed = [path for path in commit.tests if path not in changed]
    test_lines = [
        "set -e",
        *([f"rm -f -- {shlex.join(removed)}"] if removed else []),
        'cp -R --remove-destination "$TESTS"/. .',
        recipe.test.replace("{tests}", shlex.join(f"./{path}" for path in changed)),
    ]
    solve = f"base64 -d <<'END' | git apply --whitespace=nowarn\n{encodebytes(patch).decode()}END"
    files = {
        public / "case.toml": text,
        private / TEST: "\n".join(test_lines),
        private / SOLVE: solve,
    }
    for path, content in files.items():
        path.write_text(content + "\n", encoding="utf-8", errors="replace")
    return None


def _tried(out: Path, id: str) -> Rejection | None:
    """In the same sandbox as grading."""
    scripts = Scripts(load_case(out / "cases" / id), private_folder(out, id))
    try:
        solved, changes = scripts.solve()
    except InputError as error:
        return Rejection(_NO_SETUP, str(error))
    if not _passed(solved):
        return Rejection("its change can't be applied", solved.output)
    for number in range(TRIES):
        if _passed(before := scripts.test([]).result):
            return Rejection(
                "its tests fail only at times" if number else "its tests pass without it"
            )
        if not _passed(after := scripts.test(changes).result):
            flaky = Rejection("its tests pass only at times")
            return flaky if number else Rejection("its tests fail with it", after.output)
        if before.stopped:
            return Rejection("its tests never end without it")
    return None


def _passed(result: ScriptResult) -> bool:
    return result.exit_code == 0 and not result.stopped
