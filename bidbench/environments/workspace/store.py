"""Workspaces as runs froze them, in the user's cache, each before and after its `setup`."""

import fcntl
import json
import os
import re
import shlex
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from bidbench.environments.workspace.buildah import run_tool
from bidbench.environments.workspace.image import (
    HOME,
    ROOT,
    settings_of,
    unpack_image,
    workplace_in,
    write_settings,
)
from bidbench.errors import InputError
from bidbench.isolation.shell import open_shell
from bidbench.isolation.supervisor.cleanup import remove_home
from bidbench.isolation.workplace import Workplace, private_folders
from bidbench.paths import cache_dir
from bidbench.suite.case import Case
from bidbench.suite.load import load_case, public_file
from bidbench.suite.workspace import NO_FOLDER, folder_digest, walk, workspace_folder

# How package managers find their registry. Only `setup` is given these.
_SETUP_VARIABLES = re.compile(
    r"(https?|all|no)_proxy|(pip|uv)_(extra_|default_)?index(_url)?|npm_config_registry|goproxy"
    r"|pip_cert|ssl_cert_file|(requests|curl)_ca_bundle|node_extra_ca_certs",
    re.IGNORECASE,
)
_NETWORK_FILES = ("/etc/resolv.conf", "/etc/hosts")


def frozen_files(case: Case) -> Path:
    """The case's folder as it was, without what `setup` did."""
    assert case.workspace is not None
    return cache_dir() / "workspaces" / case.workspace.sha256


def workplace_of(case: Case) -> Workplace:
    """Where the agent works, and the tests after it. `keep_workspace` must have been called."""
    if case.image:
        return workplace_in(image_folder(case), case.limits, case.skills)
    place = Workplace(case.limits)
    if case.setup is None:
        return replace(place, copies={place.folder: (frozen_files(case),)})
    done = _after_setup(case)
    return replace(place, copies={place.folder: (done / "files",), place.home: (done / "home",)})


def keep_workspace(case: Case, suite: Path, say: Callable[[str], None]) -> None:
    """Put the workspace in the cache, and run its `setup`, unless that has been done."""
    if case.workspace == NO_FOLDER:
        with making(frozen_files(case)):
            pass
    elif not (frozen := frozen_files(case)).is_dir():
        file, folder = _in_suite(case, suite)
        keep_folder(workspace_folder(file, folder), frozen.name)
    if case.image:
        _keep_image(case, suite, say)
        try:
            workplace_of(case)
        except InputError as error:
            raise InputError(f"{suite / 'cases' / case.id / 'case.toml'}: {error}") from None
    elif case.setup is not None and not _after_setup(case).is_dir():
        _in_suite(case, suite)
        with making(_after_setup(case)) as scratch:
            if scratch:
                say(f"Running the setup of {case.id}, with the network.")
                _set_up(case, suite, scratch)


def keep_folder(source: Path, digest: str) -> None:
    with making(cache_dir() / "workspaces" / digest) as scratch:
        if scratch:
            _copy(source, scratch)
            if folder_digest(scratch) != digest:
                raise InputError(f"{source}: it changed while it was being read. Try again.")


def image_folder(case: Case) -> Path:
    """The case's image, with its workspace in it and after its `setup`."""
    as_built = case.workspace == NO_FOLDER and case.setup is None
    return _as_built(case) if as_built else _after_setup(case)


def with_network(place: Workplace, credentials: bool = True) -> Workplace:
    """Without `credentials`, no setting is passed on that could hold one."""
    env = {name: value for name, value in os.environ.items() if _SETUP_VARIABLES.fullmatch(name)}
    env = {name: value for name, value in env.items() if credentials or "@" not in value}
    files = [*_NETWORK_FILES, *(["/etc/pip.conf"] if credentials else [])]
    # Some of the variables name a file of certificates.
    named = [Path(name) for name in [*files, *env.values()] if name.startswith("/")]
    read_only = {str(path): path for path in named if path.is_file()}
    return replace(place, read_only=read_only, env={**place.env, **env}, network=True)


def _keep_image(case: Case, suite: Path, say: Callable[[str], None]) -> None:
    if image_folder(case).is_dir():
        return
    assert case.image is not None
    (file, _), name = _in_suite(case, suite), case.image.name
    with making(_as_built(case)) as scratch:
        if scratch:
            say(f"Building the image of {case.id}, with the network.")
            source = public_file(file, "image", name) if case.image.sha256 else name
            try:
                unpack_image(source, scratch, case.limits.setup_s)
            except InputError as error:
                raise InputError(f"{file}: image: {error}") from None
    with making(image_folder(case)) as scratch:
        if scratch:
            say(f"Setting up {case.id} in its image.")
            _set_up_image(case, suite, scratch)


def _set_up_image(case: Case, suite: Path, scratch: Path) -> None:
    settings, root = settings_of(_as_built(case)), scratch / ROOT
    if settings.workdir == "/" and case.workspace != NO_FOLDER:
        settings = settings.model_copy(update={"workdir": Workplace.folder})
    write_settings(scratch, settings)
    # Without a setup no file is changed in place, so the cases of one image can share its files.
    run_tool("cp", "-a", "--reflink=auto" if case.setup else "--link", _as_built(case) / ROOT, root)
    shared = {"/": root, HOME: root / HOME[1:], "/tmp": root / "tmp"}
    place = replace(workplace_in(scratch, case.limits), copies={}, shared=shared, folder="/")
    place = with_network(place) if case.setup else place
    place = replace(place, read_only={**place.read_only, "/dev/shm/files": frozen_files(case)})
    folder = shlex.quote(settings.workdir)
    copying = f"mkdir -p {folder}; cd {folder}; cp -a --remove-destination /dev/shm/files/. ."
    _run_setup(case, suite, place, f"{copying}; {case.setup or ''}")


def _as_built(case: Case) -> Path:
    assert case.image is not None
    name = case.image.sha256 or sha256(case.image.name.encode()).hexdigest()
    return cache_dir() / "workspaces" / f"image-{name}"


def _after_setup(case: Case) -> Path:
    facts = [frozen_files(case).name, case.setup, *([_as_built(case).name] if case.image else [])]
    name = sha256(json.dumps(facts).encode()).hexdigest()
    return cache_dir() / "workspaces" / f"setup-{name}"


def _in_suite(case: Case, suite: Path) -> tuple[Path, str]:
    """Its case.toml and folder. Somebody else's run must not choose what runs with the network."""
    folder = suite / "cases" / case.id
    current = load_case(folder) if folder.is_dir() else None
    if not (current and current.workspace and _after_setup(current) == _after_setup(case)):
        raise InputError(
            f"{folder}: not the workspace and setup that the run froze, and this machine has no "
            "copy of those. Give --suite a folder that holds them. Git drops empty folders, "
            "ignored files and an inner .git, and may convert line ends, so ask for an archive."
        )
    return folder / "case.toml", current.workspace.folder


@contextmanager
def making(folder: Path) -> Iterator[Path | None]:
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
    place = Workplace(case.limits, shared={Workplace.folder: files, Workplace.home: home})
    _run_setup(case, suite, with_network(place), case.setup or "")


def _run_setup(case: Case, suite: Path, place: Workplace, script: str) -> None:
    with open_shell(place, private_folders(suite, [case.id])) as shell:
        result = shell.run(f"set -e\n{script}", case.limits.setup_s)
    if result.exit_code != 0:
        how = result.stopped or f"it exited with code {result.exit_code}"
        raise InputError(
            f"{suite / 'cases' / case.id / 'case.toml'}: setup: {how}. Its output ended:\n"
            + result.output[-2000:].strip()
        )
