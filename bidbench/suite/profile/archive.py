"""A profile's files as one archive, which is the same wherever and whenever it is made."""

import io
import os
import stat
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.clutter import without_clutter
from bidbench.errors import InputError
from bidbench.paths import cache_dir, check_cache
from bidbench.suite.profile import Profile
from bidbench.suite.workspace import walk

MAX_PROFILE_BYTES = 256 << 20


@dataclass(frozen=True)
class ProfileFile:
    data: bytes = b""
    is_program: bool = False
    link: str | None = None


def files_under(path: Path, but: tuple[str, ...] = ()) -> dict[str, os.stat_result]:
    """By their paths from `path`, which may be a link, less those that begin as in `but`."""
    found = {n: s for n, s in walk(path) if not (stat.S_ISDIR(s.st_mode) or n.startswith(but))}
    if any("graders_private" in (path.name, *name.split("/")) for name in found):
        raise InputError(f"{path}: it holds a graders_private/, which no agent may see. Move that.")
    if sum(status.st_size for status in found.values()) > MAX_PROFILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_PROFILE_BYTES >> 20} MB.")
    return {name: found[name] for name in without_clutter(found)}


def member_of(path: Path, folder: Path) -> ProfileFile:
    """A link must stay within `folder`, since nothing else is frozen."""
    try:
        if path.is_symlink() and path != folder:
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(folder.resolve()):
                raise InputError(f"{path}: a link that leads out of {folder}. Put a copy there.")
            return ProfileFile(link=os.path.relpath(target, path.parent.resolve()))
        return ProfileFile(path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def keep_archive(members: Mapping[str, ProfileFile]) -> str:
    """Puts it in the cache, and returns its digest."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, member in sorted(members.items()):
            info = tarfile.TarInfo(name)
            info.size, info.mode = len(member.data), 0o755 if member.is_program else 0o644
            if member.link:
                info.type, info.linkname = tarfile.SYMTYPE, member.link
            archive.addfile(info, io.BytesIO(member.data))
    digest = sha256(buffer.getbuffer()).hexdigest()
    if not (file := _kept(digest)).is_file():
        with _made_whole(file) as scratch:
            scratch.write_bytes(buffer.getbuffer())
    return digest


def kept_archive(digest: str) -> bytes:
    return _kept(digest).read_bytes()


def unpacked(profile: Profile) -> Path:
    """`unpack` must have been called."""
    return _kept(profile.sha256).with_suffix("")


def unpack(profile: Profile, data: bytes) -> None:
    if (folder := unpacked(profile)).is_dir():
        return
    try:
        with _made_whole(folder) as scratch, tarfile.open(fileobj=io.BytesIO(data)) as archive:
            _extract(archive, scratch)
    except tarfile.TarError as error:
        raise InputError(f"The profile {profile.name} can't be unpacked: {error}.") from None


def _extract(archive: tarfile.TarFile, folder: Path) -> None:
    """A run may be anybody's, and tarfile has no filter before Python 3.11.4, as on Debian 12."""
    folder.mkdir()
    for info in archive:
        name = Path(info.name)
        if not (info.isreg() or info.issym()) or name.is_absolute() or ".." in name.parts:
            raise tarfile.TarError(f"{info.name!r} is not a file of its own")
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if info.isreg() and (content := archive.extractfile(info)):
            path.write_bytes(content.read())
            path.chmod(0o755 if info.mode & stat.S_IXUSR else 0o644)
    # Links come last, so that nothing is written through one.
    links = [info for info in archive if info.issym()]
    for info in links:
        (folder / info.name).symlink_to(info.linkname)
    for info in links:
        if not Path(os.path.realpath(folder / info.name)).is_relative_to(folder.resolve()):
            raise tarfile.TarError(f"{info.name!r} is a link that leads out of it")


def _kept(digest: str) -> Path:
    return cache_dir() / "profiles" / f"{digest}.tar"


@contextmanager
def _made_whole(path: Path) -> Iterator[Path]:
    """What is made at the path that this gives takes the name `path` at once."""
    check_cache()
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            yield Path(scratch, "new")
            Path(scratch, "new").rename(path)
    except OSError as error:
        # Another process may have made the same.
        if not path.exists():
            raise InputError(f"{path}: {error.strerror}.") from None
