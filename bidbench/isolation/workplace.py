"""A sandbox with a shell: programs to run, and copies of folders to change.

A copy is an overlay, so it costs the same whatever the folder holds, and all that a program
changes in it lands in one folder of its box.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from bidbench.isolation.policy import Readable, outermost
from bidbench.suite.workspace import Limits

_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
# The rest of /etc can hold credentials.
_SETTINGS = """alternatives ca-certificates crypto-policies fonts java* ld.so.* locale.alias
    localtime maven/m2.conf mime.types os-release perl php pki/ca-trust pki/tls/certs protocols
    python3* R services ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo"""
# Among the programs, but for settings and for people's own projects.
_NOT_PROGRAMS = ("/usr/etc", "/usr/local/etc", "/usr/src", "/usr/local/src")
_SEARCHED = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
# What root needs to install packages in an image. They reach nothing outside the sandbox.
_OF_ROOT = "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID NET_BIND_SERVICE SYS_CHROOT"
_MOUNTS = "mounts.json"
_USER, _ID = "agent", "1000"


@dataclass(frozen=True)
class Workplace:
    """Paths as text are those inside the sandbox."""

    limits: Limits
    # Where each copy is, and the folders that it merges, the lowest first.
    copies: Mapping[str, tuple[Path, ...]] = field(default_factory=dict)
    # Programs start here. It and the home are empty unless they are among `copies` or `shared`.
    folder: str = "/workspace"
    home: str = f"/home/{_USER}"
    # A root file system to work in a copy of, as uid 0. None is this machine's programs, read-only.
    root: Path | None = None
    read_only: Mapping[str, Path] = field(default_factory=dict)
    # Folders of this machine that the program changes for good.
    shared: Mapping[str, Path] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    # A folder of skills that belong to the task.
    skills: Path | None = None

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join([f"{self.home}/.local/bin", *_SEARCHED])
        user = "root" if self.root else _USER
        usual = {"PATH": path, "HOME": self.home, "TMPDIR": "/tmp", "USER": user}
        return usual | {"LANG": "C.UTF-8", "SHELL": "/bin/bash", **self.env}

    @property
    def layers(self) -> dict[str, tuple[Path, ...]]:
        """All that a program can write to in its box, outer folders first."""
        own = [] if self.root and os.path.lexists(f"{self.root}{self.folder}") else [self.folder]
        empty = dict.fromkeys([*own, self.home, "/tmp", "/var/tmp", "/dev/shm"], ())
        found = {**empty, **({"/": (self.root,)} if self.root else {}), **self.copies}
        return {inside: found[inside] for inside in sorted(found) if inside not in self.shared}


def written(box: Path, inside: str) -> Path:
    """Where the changes to one of a workplace's layers are. What is put here first is seen too."""
    folder = box / "written" / quote(inside, safe="")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def mount_points(box: Path) -> list[str]:
    """What bubblewrap may have had to make in the copy of a root file system."""
    return list(json.loads((box / _MOUNTS).read_text()))


def private_folders(suite: Path, case_ids: Iterable[str]) -> list[Path]:
    """Wherever a suite's graders can be read, by a link or from a repository's history."""
    graders = suite / "graders_private"
    checkouts = [folder for folder in suite.resolve().parents if os.path.lexists(folder / ".git")]
    return [suite, graders, *(graders / id for id in case_ids), *checkouts]


def is_among_programs(entry: Readable) -> bool:
    """A workplace has libraries and settings of its own there."""
    return any(entry.name.is_relative_to(folder) for folder in (*_PROGRAMS, "/etc"))


def bubblewrap_options(
    place: Workplace, box: Path, hidden: Iterable[Path], own_files: Iterable[str]
) -> list[str]:
    """`own_files` mounts the program. The folders and files that the options name are made."""
    options = ["--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]
    options += ["--hostname", "localhost", *(["--share-net"] if place.network else [])]
    layers, shared, own_files = place.layers, dict(place.shared), list(own_files)
    if place.root:
        root = ["--bind", str(shared.pop("/")), "/"] if "/" in shared else None
        options += ["--uid", "0", "--gid", "0", *(root or _layer(box, "/", layers.pop("/")))]
        options += _accounts(box, place, ["hosts"])
        mounts = ["/proc", "/dev", "/etc/hosts", *layers, *own_files[2::3], *place.read_only]
        (box / _MOUNTS).write_text(json.dumps(mounts))
        options += [word for name in _OF_ROOT.split() for word in ("--cap-add", f"CAP_{name}")]
    else:
        options += ["--uid", _ID, "--gid", _ID, *_this_machine(hidden)]
        options += _accounts(box, place, ["passwd", "group", "hosts"])
    options += ["--proc", "/proc", "--dev", "/dev"]
    for inside, lower in layers.items():
        options += _layer(box, inside, lower)
    for inside, folder in shared.items():
        options += ["--bind", str(folder), inside]
    options += own_files
    for inside, path in place.read_only.items():
        options += ["--ro-bind", str(path), inside]
    options += ["--chdir", place.folder, "--remount-ro", "/proc", "--remount-ro", "/dev"]
    return options if place.root else [*options, "--remount-ro", "/"]


def _layer(box: Path, inside: str, lower: tuple[Path, ...]) -> list[str]:
    upper = written(box, inside)
    if not lower:
        return ["--bind", str(upper), inside]
    (scratch := box / "scratch" / upper.name).mkdir(parents=True)
    sources = [word for folder in lower for word in ("--overlay-src", str(folder))]
    return [*sources, "--overlay", str(upper), str(scratch), inside]


def _this_machine(hidden: Iterable[Path]) -> list[str]:
    options, shown = [], []
    settings = [path for pattern in _SETTINGS.split() for path in Path("/etc").glob(pattern)]
    for path in [*map(Path, _PROGRAMS), *settings]:
        if path.is_symlink():
            options += ["--symlink", str(path.readlink()), str(path)]
        elif path.exists():
            options += ["--ro-bind", str(path), str(path)]
            shown.append(path)
    private = (Path(os.path.realpath(path)) for path in [*map(Path, _NOT_PROGRAMS), *hidden])
    within = (path for path in private if any(path.is_relative_to(each) for each in shown))
    for path in outermost(path for path in within if not _holds_programs(path)):
        if path.is_dir():
            options += ["--size", "4096", "--tmpfs", str(path)]
        elif path.exists():
            options += ["--ro-bind", "/dev/null", str(path)]
    return options


def _holds_programs(folder: Path) -> bool:
    """Such as /usr/local, if bidbench was started there. Its private parts are named too."""
    return any(Path(searched).is_relative_to(folder) for searched in _SEARCHED)


def _accounts(box: Path, place: Workplace, names: list[str]) -> list[str]:
    files = {
        "passwd": f"{_USER}:x:{_ID}:{_ID}::{place.home}:/bin/bash\n",
        "group": f"{_USER}:x:{_ID}:\n",
        "hosts": "127.0.0.1 localhost\n::1 localhost\n",
    }
    options = []
    for name in names:
        (box / name).write_text(files[name])
        options += ["--ro-bind", str(box / name), f"/etc/{name}"]
    return options
