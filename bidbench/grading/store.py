"""Private copies of graders, found by their digests, so that edits to a suite can't touch a run."""

import json
import shutil
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.errors import InputError
from bidbench.grading.key import Key, key_digests, load_key, private_folder
from bidbench.ledger.folder import RunFolder
from bidbench.paths import cache_dir
from bidbench.suite.case import Case

Digests = Mapping[str, str]


def keep_key(suite: Path, case: Case) -> Key:
    """Load the suite's key for a case, and keep a copy of its files."""
    key = load_key(suite, case)
    digests = dict(key.digests)
    copy = _copy_of(case.id, digests)
    if key_digests(copy, case.id) == digests:
        return key
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=copy.parent) as scratch:
        for name in digests:
            file = private_folder(Path(scratch), case.id) / name
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(key.folder / name, file)
        if key_digests(Path(scratch), case.id) != digests:
            raise InputError(f"{key.folder}: it changed while it was being read. Try again.")
        _install(Path(scratch), copy, case.id, digests)
    return key


def find_key(suite: Path, case: Case, digests: Digests) -> Key | None:
    """The key whose files have these digests: the suite's own, or else a kept copy."""
    for root in (suite, _copy_of(case.id, digests)):
        if key_digests(root, case.id) == digests:
            key = load_key(root, case)
            if dict(key.digests) == digests:
                return key
    return None


def frozen_key(run: RunFolder, case: Case, suite: Path | None = None) -> Key:
    """The key as it was when the run began."""
    return _required(suite or run.suite, case, run.manifest.graders[case.id], f"{run.path} froze")


def latest_key(run: RunFolder, case: Case, suite: Path | None = None) -> Key:
    """The key of the run's latest grade, which may correct the frozen one."""
    if run.grades is None:
        return frozen_key(run, case, suite)
    digests = run.grades.graders[case.id]
    return _required(suite or run.suite, case, digests, f"{run.path} was last graded with")


def _required(suite: Path, case: Case, digests: Digests, whose: str) -> Key:
    if key := find_key(suite, case, digests):
        return key
    changes = ", ".join(changed_files(digests, key_digests(suite, case.id)))
    raise InputError(
        f"{private_folder(suite, case.id)}: not the graders that {whose} ({changes}), "
        "and this machine has no copy of those. Give --suite a folder that holds them."
    )


def changed_files(before: Digests, after: Digests) -> list[str]:
    """Such as `expected.json changed`."""
    return [
        f"{name} {'added' if name not in before else 'changed' if name in after else 'missing'}"
        for name in sorted({*before, *after})
        if before.get(name) != after.get(name)
    ]


def _copy_of(case_id: str, digests: Digests) -> Path:
    """A suite that holds the graders of one case."""
    name = sha256(json.dumps([case_id, digests], sort_keys=True).encode()).hexdigest()
    return cache_dir() / "graders" / name


def _install(scratch: Path, copy: Path, case_id: str, digests: Digests) -> None:
    """File by file, so that runs which do this at once only swap equal bytes for each other."""
    copy.mkdir(mode=0o700, exist_ok=True)
    source, target = private_folder(scratch, case_id), private_folder(copy, case_id)
    for name in digests:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)
    for stray in key_digests(copy, case_id).keys() - digests.keys():
        (target / stray).unlink(missing_ok=True)
