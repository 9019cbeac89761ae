"""Between the upper folder of an overlay and a list of changes, in both directions."""

import os
import stat
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from bidbench.ledger.file_changes import FileChange
from bidbench.suite.workspace import PASSED_OVER
from bidbench.text import well_formed

_MAX_SHOWN_BYTES = 1 << 20
# What an entry takes in the evidence, so that empty files count too.
_ENTRY_BYTES = 512
_MAX_PATH_BYTES = 2048


def read_changes(
    upper: Path, lower: Path, max_bytes: int, skip: Callable[[str], bool] = lambda name: False
) -> list[FileChange]:
    """No process may still be writing. If not everything fits, the smallest files are kept."""
    changes, room = [], max_bytes
    found = sorted(_entries(upper, lower, skip), key=lambda entry: (_size(entry[1]), entry[0]))
    for name, new, old in found:
        room -= _ENTRY_BYTES
        path = well_formed(name)
        if room < _size(new) or path != name or len(os.fsencode(name)) > _MAX_PATH_BYTES:
            changes.append(FileChange(path=path, kind="left_out", existed=old is not None))
            if room < 0:
                break
        elif change := _change(name, upper / name, new, lower / name, old):
            changes.append(change)
            room -= _size(new) + len(change.before or "")
    return sorted(changes, key=lambda change: change.path)


def write_changes(changes: Sequence[FileChange], upper: Path) -> None:
    """Every folder is made before any link, so that nothing is written through one."""
    kept = [change for change in changes if change.kind != "left_out"]
    for change in kept:
        path = upper / change.path
        (path if change.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
    for change in kept:
        path = upper / change.path
        if change.kind == "link":
            path.symlink_to(change.text or "")
        elif change.kind == "deleted":
            # Overlayfs takes this device, which anyone may make, for a file that is gone.
            os.mknod(path, stat.S_IFCHR, 0)
        elif change.kind == "file":
            with path.open("xb") as file:
                file.write(change.content)
            os.utime(path, (change.modified_s, change.modified_s))
            path.chmod(change.mode)
    for change in reversed(kept):
        if change.kind == "folder":
            (upper / change.path).chmod(change.mode)


_Status = os.stat_result | None


def _entries(
    upper: Path, lower: Path, skip: Callable[[str], bool]
) -> Iterator[tuple[str, _Status, _Status]]:
    """Each name with what it is now and what it was. None is nothing."""
    # A folder, whether the workspace had it, and whether what it had there is hidden.
    todo = [("", True, False)]
    while todo:
        above, existed, is_replaced = todo.pop()
        (upper / above).chmod(0o700)
        is_replaced = is_replaced or _is_opaque(upper / above)
        names = {path.name for path in (upper / above).iterdir()}
        if existed and is_replaced:
            names |= {path.name for path in (lower / above).iterdir()}
        for name in filterfalse(skip, (above + each for each in names.difference(PASSED_OVER))):
            new, old = _status(upper / name), _status(lower / name) if existed else None
            if new and stat.S_ISDIR(new.st_mode) and len(os.fsencode(name)) <= _MAX_PATH_BYTES:
                todo.append((f"{name}/", bool(old and stat.S_ISDIR(old.st_mode)), is_replaced))
            if new or old:
                yield name, new, old


def _status(path: Path) -> _Status:
    """A socket or a pipe is nothing without its process, and a device marks what was deleted."""
    with suppress(FileNotFoundError):
        status = path.lstat()
        if stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            return status
    return None


def _is_opaque(folder: Path) -> bool:
    with suppress(OSError):
        return os.getxattr(folder, "user.overlay.opaque") == b"y"
    return False


def _size(status: _Status) -> int:
    return status.st_size if status and stat.S_ISREG(status.st_mode) else 0


def _change(name: str, now: Path, new: _Status, then: Path, old: _Status) -> FileChange | None:
    """None if it is as it was."""
    was_shown = old and stat.S_ISREG(old.st_mode) and old.st_size <= _MAX_SHOWN_BYTES
    before = _text(then.read_bytes()) if was_shown else None
    change = FileChange(path=name, kind="deleted", existed=old is not None, before=before)
    if new is None:
        return change
    same_kind = old is not None and old.st_mode == new.st_mode
    fields: dict[str, object] = {"mode": new.st_mode & 0o777}
    if stat.S_ISDIR(new.st_mode):
        return None if same_kind else change.model_copy(update=fields | {"kind": "folder"})
    if stat.S_ISLNK(new.st_mode):
        target = well_formed(str(now.readlink()))
        return change.model_copy(update={"kind": "link", "text": target})
    now.chmod(0o600)
    data = now.read_bytes()
    if same_kind and _size(old) == len(data) and then.read_bytes() == data:
        return None
    text = _text(data)
    fields |= {"text": text} if text is not None else {"base64": b64encode(data).decode()}
    modified_s = min(max(0.0, new.st_mtime), 1 << 33)
    return change.model_copy(update=fields | {"kind": "file", "modified_s": modified_s})


def _text(data: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        return None if b"\0" in data else data.decode()
    return None
