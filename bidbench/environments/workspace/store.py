"""Workspaces as runs froze them, in the user's cache, each before and after its `setup`."""

import fcntl
import json
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from bidbench.errors import InputError
from bidbench.isolation.shell import open_shell
from bidbench.isolation.supervisor.cleanup import remove_home
from bidbench.isolation.workplace import Workplace, private_folders
from bidbench.paths import cache_dir
from bidbench.suite.case import Case
from bidbench.suite.load import load_case
from bidbench.suite.workspace import folder_digest, walk, workspace_folder

# How package managers find their registry. Only `setup` is given these.
_SETUP_VARIABLES = re.compile(
    r"(https?|all|no)_proxy|(pip|uv)_(extra_|default_)?index(_url)?|npm_config_registry|goproxy"
    r"|pip_cert|ssl_cert_file|(requests|curl)_ca_bundle|node_extra_ca_certs",
    re.IGNORECASE,
)
_SETUP_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/pip.conf")


def frozen_files(case: Case) -> Path:
    """The case's folder as it was, without what `setup` did."""
    assert case.workspace is not None
    return cache_dir() / "workspaces" / case.workspace.sha256


def workplace_of(case: Case) -> Workplace:
    """Where the agent works, and the tests after it. `keep_workspace` must have been called."""
    place = Workplace(case.limits)
    if case.setup is None:
        return replace(place, copies={place.folder: (frozen_files(case),)})
    done = _after_setup(case)
    return replace(place, copies={place.folder: (done / "files",), place.home: (done / "home",)})


def keep_workspace(case: Case, suite: Path, say: Callable[[str], None]) -> None:
    """Put the workspace in the cache, and run its `setup`, unless that has been done."""
    if not (frozen := frozen_files(case)).is_dir():
        keep_folder(_in_suite(case, suite), frozen.name)
    if case.setup is not None and not _after_setup(case).is_dir():
        # A run that somebody else made must not choose what is run with the network.
        _in_suite(case, suite)
        with _making(_after_setup(case)) as scratch:
            if scratch:
                say(f"Running the setup of {case.id}, with the network.")
                _set_up(case, suite, scratch)


def keep_folder(source: Path, digest: str) -> None:
    with _making(cache_dir() / "workspaces" / digest) as scratch:
        if scratch:
            _copy(source, scratch)
            if folder_digest(scratch) != digest:
                raise InputError(f"{source}: it changed while it was being read. Try again.")


def _after_setup(case: Case) -> Path:
    name = sha256(json.dumps([frozen_files(case).name, case.setup]).encode()).hexdigest()
    return cache_dir() / "workspaces" / f"setup-{name}"


def _in_suite(case: Case, suite: Path) -> Path:
    folder = suite / "cases" / case.id
    current = load_case(folder) if folder.is_dir() else None
    if not (current and current.workspace and _after_setup(current) == _after_setup(case)):
        raise InputError(
            f"{folder}: not the workspace and setup that the run froze, and this machine has no "
            "copy of those. Give --suite a folder that holds them."
        )
    return workspace_folder(folder / "case.toml", current.workspace.folder)


@contextmanager
def _making(folder: Path) -> Iterator[Path | None]:
    """An empty folder that becomes `folder` once it is whole. None if another process made it."""
    scratch = folder.with_suffix(".unfinished")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.parent.chmod(0o700)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.is_dir():
                yield None
                return
            remove_home(scratch)
            scratch.mkdir()
            try:
                yield scratch
                scratch.rename(folder)
            finally:
                remove_home(scratch)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}.") from None


def _copy(source: Path, target: Path) -> None:
    """Modes are those that git would give, whatever the umask was."""
    for name, status in walk(source):
        path = target / name
        if stat.S_ISLNK(status.st_mode):
            path.symlink_to((source / name).readlink())
            continue
        if stat.S_ISDIR(status.st_mode):
            path.mkdir()
        else:
            shutil.copyfile(source / name, path)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        path.chmod(0o755 if status.st_mode & stat.S_IXUSR else 0o644)


def _set_up(case: Case, suite: Path, scratch: Path) -> None:
    files, home = scratch / "files", scratch / "home"
    files.mkdir()
    home.mkdir()
    _copy(frozen_files(case), files)
    env = {name: value for name, value in os.environ.items() if _SETUP_VARIABLES.fullmatch(name)}
    # Some of the variables name a file of certificates.
    named = [Path(name) for name in [*_SETUP_FILES, *env.values()] if name.startswith("/")]
    place = Workplace(
        case.limits,
        shared={Workplace.folder: files, Workplace.home: home},
        read_only={str(path): path for path in named if path.is_file()},
        env=env,
        network=True,
    )
    with open_shell(place, private_folders(suite, [case.id])) as shell:
        result = shell.run(f"set -e\n{case.setup}", case.limits.setup_s)
    if result.exit_code != 0:
        how = result.stopped or f"it exited with code {result.exit_code}"
        raise InputError(
            f"{suite / 'cases' / case.id / 'case.toml'}: setup: {how}. Its output ended:\n"
            + result.output[-2000:].strip()
        )
