"""Private copies of graders, found by their digests, so that edits to a suite can't touch a run."""

import json
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp

from bidbench.clutter import with_other_line_ends, without_clutter
from bidbench.errors import InputError
from bidbench.grading.key import Key, key_digests, load_key, private_folder
from bidbench.grading.salts import NO_SALT, SALT_FILE, Digests, Salt, find_salt, salt_id
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.manifest import Manifest
from bidbench.paths import cache_dir
from bidbench.suite.case import Case

# Holds a folder for each release: the graders of the cases that have changed since.
EARLIER = "graders_private/_earlier"


def keep_key(suite: Path, case: Case, salt: Salt = NO_SALT, run: Manifest | None = None) -> Key:
    """Load the suite's key for a case, and keep a copy that its salted digests will find."""
    return keep_copy(load_key(suite, case, run), case, salt)


def keep_copy(key: Key, case: Case, salt: Salt) -> Key:
    digests = dict(key.digests)
    copy = _copy_of(case.id, salt.applied(case.id, digests))
    if copy.exists() and key_digests(copy, case.id) == digests:
        return key
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = Path(mkdtemp(dir=copy.parent))
    try:
        for name, digest in digests.items():
            if sha256(data := (key.folder / name).read_bytes()).hexdigest() != digest:
                raise InputError(f"{key.folder}: it changed while it was being read. Try again.")
            file = private_folder(scratch, case.id) / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        _install(scratch, copy, case.id, digests)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return key


def find_key(suite: Path, case: Case, digests: Digests, run: Manifest | None = None) -> Key | None:
    """The key whose files have these digests: the suite's, now or earlier, or a kept copy."""
    if found := _locate(suite, case.id, digests):
        key = load_key(found[0], case, run)
        if dict(key.digests) == found[1]:
            return key
    return None


def earlier_suite(suite: Path, case_id: str, digests: Digests) -> Path | None:
    """The earlier release of a suite that had these graders."""
    releases = sorted((suite / EARLIER).glob("*/"))
    return next((r for r in releases if not changed_files(digests, key_digests(r, case_id))), None)


def _locate(suite: Path, case_id: str, digests: Digests) -> tuple[Path, Digests] | None:
    """A suite that holds these files, and their plain digests."""
    salt = find_salt(suite, digests)
    for root in (suite, earlier_suite(suite, case_id, digests) or _copy_of(case_id, digests)):
        plain = key_digests(root, case_id)
        if not changed_files(digests, _as_recorded(plain, salt, case_id, digests)):
            return root, plain
    return None


def _as_recorded(plain: Digests, salt: Salt | None, case_id: str, recorded: Digests) -> Digests:
    """Without the salt only names can be compared, so a file of the same name is taken for it."""
    return salt.applied(case_id, plain) if salt else {n: recorded.get(n, "") for n in plain}


def suite_changes(suite: Path, case_id: str, recorded: Digests) -> list[str]:
    """How the suite's files differ from those that a run recorded."""
    salt, folder = find_salt(suite, recorded), private_folder(suite, case_id)
    current = _as_recorded(key_digests(suite, case_id), salt, case_id, recorded)

    def was_converted(name: str) -> bool:
        forms = with_other_line_ends((folder / name).read_bytes())
        plain = ({name: sha256(form).hexdigest()} for form in forms)
        return any(salt and salt.applied(case_id, one)[name] == recorded[name] for one in plain)

    return [
        f"{name} had its line ends converted" if how == "changed" and was_converted(name) else one
        for one in changed_files(recorded, current)
        for name, _, how in [one.rpartition(" ")]
    ]


def differences(case_id: str, old: tuple[Path, Digests], new: tuple[Path, Digests]) -> list[str]:
    """Between two records, each with its suite. Under two salts, it takes their files to tell."""
    if salt_id(old[1]) == salt_id(new[1]):
        return changed_files(old[1], new[1])
    before, after = (plain_digests(suite, case_id, digests) for suite, digests in (old, new))
    if before is None or after is None:
        return changed_files(dict.fromkeys(old[1], ""), dict.fromkeys(new[1], ""))
    return changed_files(before, after)


def plain_digests(suite: Path, case_id: str, digests: Digests) -> Digests | None:
    """Never for a run or a page to hold. None unless the files are at hand."""
    if not salt_id(digests):
        return digests
    found = _locate(suite, case_id, digests)
    return found[1] if found else None


def require_salt(run: RunFolder, suite: Path) -> None:
    if not all(find_salt(suite, digests) for digests in run.manifest.graders.values()):
        raise InputError(
            f"--frozen: {suite / SALT_FILE} is not the one that {run.path} began with, so the "
            "frozen graders can't be told from edited ones. Give --suite the run's own suite."
        )


def frozen_key(run: RunFolder, case: Case, suite: Path | None = None) -> Key:
    """The key as it was when the run began."""
    return _required(run, suite or run.suite, case, run.manifest.graders[case.id], "froze")


def latest_key(run: RunFolder, case: Case, suite: Path | None = None) -> Key:
    """The key of the run's latest grade, which may correct the frozen one."""
    if run.grades is None:
        return frozen_key(run, case, suite)
    digests = run.grades.graders[case.id]
    return _required(run, suite or run.suite, case, digests, "was last graded with")


def _required(run: RunFolder, suite: Path, case: Case, digests: Digests, did: str) -> Key:
    if key := find_key(suite, case, digests, run.manifest):
        return key
    changes = ", ".join(suite_changes(suite, case.id, digests))
    raise InputError(
        f"{private_folder(suite, case.id)}: not the graders that {run.path} {did} ({changes}), "
        "and this machine has no copy of those. Give --suite a folder that holds them."
    )


def changed_files(before: Digests, after: Digests) -> list[str]:
    """Such as `expected.json changed`. A run of format 1 may have frozen an editor's backup."""
    before, after = ({name: one[name] for name in without_clutter(one)} for one in (before, after))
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
    with suppress(OSError):
        scratch.rename(copy)
        return
    # A damaged copy is mended file by file, so that runs which do it at once swap equal bytes.
    copy.mkdir(mode=0o700, exist_ok=True)
    source, target = private_folder(scratch, case_id), private_folder(copy, case_id)
    for name in digests:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)
    for stray in key_digests(copy, case_id).keys() - digests.keys():
        (target / stray).unlink(missing_ok=True)
