"""A case's workspace: the folder that the agent gets a copy of, known by its digest."""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from bidbench.errors import InputError
from bidbench.model import Frozen
from bidbench.paths import cache_dir

MAX_WORKSPACE_FILES = 1_000_000
# Left by looking at a workspace or running it, and never a part of it.
PASSED_OVER = (".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__")
# `git status` rewrites it.
_UNHASHED = ".git/index"
_Amount = Annotated[int, Field(strict=True, ge=1, le=1 << 30)]
_Seconds = Annotated[float, Field(strict=True, gt=0, le=86_400)]


class Limits(Frozen):
    """For the agent's sandbox, its CLI included, and again for that of the tests."""

    memory_mb: _Amount = 4096
    disk_mb: _Amount = 8192
    # Each thread counts as one.
    processes: _Amount = 2048
    # How much of what the agent changed is kept, for the tests and as evidence.
    changes_mb: _Amount = 64
    test_s: _Seconds = 600
    setup_s: _Seconds = 1800


class Workspace(Frozen):
    # As case.toml names it.
    folder: str
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]


# That of a case which has all its files in its image.
NO_FOLDER = Workspace(folder="", sha256=hashlib.sha256().hexdigest())


def workspace_folder(case_file: Path, name: object) -> Path:
    """After links, it must be a folder within the case's own, or within a shared one."""
    where = f"{case_file}: workspace"
    if not isinstance(name, str) or "\0" in name:
        raise InputError(f'{where}: give the name of a folder beside this file, such as "repo".')
    path = Path(os.path.realpath(case_file.parent / name.replace("\\", "/")))
    public = case_file.parent.parent.resolve()
    owner, *rest = path.relative_to(public).parts if public in path.parents else [""]
    if not (owner.startswith("_") or (owner == case_file.parent.name and rest)):
        raise InputError(
            f"{where}: {name!r:.80} is not a folder inside the case's own. Put it there, or in "
            "cases/_shared/ if several cases use it."
        )
    if not os.path.isdir(path):  # noqa: PTH112 (a name can be too long for Path.is_dir)
        raise InputError(f"{where}: there is no folder {name!r:.80}.")
    return path


def load_workspace(case_file: Path, table: dict[str, Any]) -> Workspace:
    for field in ("sources", "world", "caller"):
        if field in table:
            raise InputError(
                f"{case_file}: {field}: not for a case with a workspace, where the agent has its "
                "CLI's own tools and one prompt. Put files in the workspace's folder."
            )
    if "workspace" not in table:
        return NO_FOLDER
    folder = workspace_folder(case_file, table["workspace"])
    return Workspace(folder=table["workspace"], sha256=remembered_digest(folder))


def remembered_digest(folder: Path, without: str = "") -> str:
    """The files are read again only once one of them has changed."""
    # A program can set a file's time of modification, but not its time of change.
    stamps = [(name, s.st_ino, s.st_size, s.st_ctime_ns) for name, s in walk(folder)]
    key = hashlib.sha256(json.dumps([str(folder), without, stamps]).encode()).hexdigest()
    note = cache_dir() / "workspaces" / "known" / key
    with suppress(OSError):
        return note.read_text()
    digest = folder_digest(folder, without)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=note.parent, delete=False) as file:
            file.write(digest)
        Path(file.name).replace(note)
    return digest


def folder_digest(folder: Path, without: str = "") -> str:
    """Of names, contents, the targets of links, and which files are programs."""
    whole = hashlib.sha256()
    for name, status in walk(folder):
        if name == without:
            continue
        path, facts = folder / name, ["folder"]
        if stat.S_ISLNK(status.st_mode):
            facts = ["link", str(path.readlink())]
        elif stat.S_ISREG(status.st_mode):
            kind = "program" if status.st_mode & stat.S_IXUSR else "file"
            facts = [kind, "" if name == _UNHASHED else _sha256(path)]
        whole.update(json.dumps([name, *facts]).encode())
    return whole.hexdigest()


def walk(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """In a fixed order, each folder before what it holds. Links are not followed."""
    todo, count = [""], 0
    while todo:
        above = todo.pop()
        try:
            with os.scandir(folder / above) as listing:
                found = {e.name: e.stat(follow_symlinks=False) for e in listing}
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}.") from None
        if (count := count + len(found)) > MAX_WORKSPACE_FILES:
            raise InputError(f"{folder}: a workspace holds at most {MAX_WORKSPACE_FILES:,} files.")
        # A Mac leaves a `._NAME` beside each file that it packs or copies to another system.
        for name in sorted(n for n in found.keys() - PASSED_OVER if not n.startswith("._")):
            mode = found[name].st_mode
            if stat.S_ISDIR(mode):
                todo.append(f"{above}{name}/")
            elif not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
                raise InputError(f"{folder / above / name}: not a file, folder or link. Remove it.")
            yield above + name, found[name]


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
