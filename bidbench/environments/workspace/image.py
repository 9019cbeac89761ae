"""Working in a copy of an image: its files in the cache, and what an attempt changes in them."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from bidbench.environments.workspace.buildah import ImageSettings, build
from bidbench.environments.workspace.overlay import read_changes, write_changes
from bidbench.errors import InputError
from bidbench.isolation.workplace import Workplace, mount_points, written
from bidbench.ledger.file_changes import FileChange
from bidbench.suite.workspace import Limits

ROOT, HOME = "root", "/root"
_SETTINGS = "settings.json"
# Each is a layer of its own, so that files can be put there before a program starts.
_APART = (HOME, "/tmp")


def unpack_image(dockerfile: Path | str, folder: Path, limit_s: float) -> None:
    """Text in place of a Dockerfile is an image's name."""
    if isinstance(name := dockerfile, str):
        (dockerfile := folder / "context" / "Dockerfile").parent.mkdir()
        dockerfile.write_text(f"FROM {name}\n")
    root = folder / ROOT
    settings = build(Path(dockerfile), root, limit_s)
    if not any(os.path.lexists(root / name) for name in ("bin/bash", "usr/bin/bash")):
        raise InputError("it has no /bin/bash, which agents and tests need. Install bash in it.")
    for inside in (*_APART, settings.workdir):
        if not is_plain(root, inside):
            raise InputError(f"{inside} must be a folder in it, and not a link.")
        (root / inside[1:]).mkdir(parents=True, exist_ok=True)
    if is_plain(root, apt := "/etc/apt/apt.conf.d") and (root / apt[1:]).is_dir():
        # Apt would change to a user that a sandbox does not have.
        (file := root / apt[1:] / "00one-user").unlink(missing_ok=True)
        file.write_text('APT::Sandbox::User "root";\n')
    write_settings(folder, settings)


def write_settings(folder: Path, settings: ImageSettings) -> None:
    (folder / _SETTINGS).write_text(settings.model_dump_json(), encoding="utf-8")


def settings_of(folder: Path) -> ImageSettings:
    return ImageSettings.model_validate_json((folder / _SETTINGS).read_bytes())


def workplace_in(folder: Path, limits: Limits, skills: str | None = None) -> Workplace:
    settings, root = settings_of(folder), folder / ROOT
    if linked := [inside for inside in _APART if not is_plain(root, inside)]:
        raise InputError(f"{linked[0]} must be a folder in an image, and not a link.")
    given = root / skills.strip("/") if skills else None
    if given and not (is_plain(root, f"/{given.relative_to(root)}") and given.is_dir()):
        raise InputError(f"skills: the image has no folder {skills!r:.80}.")
    copies = {"/": (root,), **{inside: (root / inside[1:],) for inside in _APART}}
    # What a CLI keeps in its temporary folder is none of the agent's work.
    env = settings.env | {"HOME": HOME, "TMPDIR": "/var/tmp"}
    return Workplace(limits, copies, settings.workdir, HOME, root, env=env, skills=given)


def changes_to_image(box: Path, place: Workplace) -> list[FileChange]:
    """With paths from the root. The hidden files of the home are the CLI's own, and are left."""
    mounts = {PurePosixPath(inside[1:]) for inside in mount_points(box)}
    above = {str(folder) for mount in mounts for folder in mount.parents}

    def is_skipped(prefix: str, name: str) -> bool:
        return (prefix + name).startswith(f"{HOME[1:]}/.") or PurePosixPath(prefix + name) in mounts

    changes, room = [], place.limits.changes_mb << 20
    for inside in ("/", *_APART):
        prefix = f"{inside}/".lstrip("/")
        skip: Callable[[str], bool] = partial(is_skipped, prefix)
        for change in read_changes(written(box, inside), place.copies[inside][0], room, skip):
            # Those that bubblewrap made would tell where this machine keeps its CLIs.
            if not (change.kind == "folder" and prefix + change.path in above):
                changes.append(change.model_copy(update={"path": prefix + change.path}))
                room -= len(change.content)
    return sorted(changes, key=lambda change: change.path)


def write_to_image(changes: Sequence[FileChange], box: Path) -> None:
    for inside in _APART:
        write_changes(changes_under(inside, changes), written(box, inside))
    rest = [change for change in changes if "/" + change.path.split("/")[0] not in _APART]
    write_changes(rest, written(box, "/"))


def changes_under(folder: str, changes: Sequence[FileChange]) -> list[FileChange]:
    """With paths from that folder."""
    prefix = f"{folder}/".lstrip("/")
    within = (change for change in changes if change.path.startswith(prefix))
    return [change.model_copy(update={"path": change.path[len(prefix) :]}) for change in within]


def is_plain(root: Path, inside: str) -> bool:
    """A link in an image would lead to this machine's files, when it is followed from outside."""
    path = root.resolve() / inside[1:]
    return Path(os.path.realpath(path)) == path and (path.is_dir() or not path.exists())
