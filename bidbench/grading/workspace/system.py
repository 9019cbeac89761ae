"""The part of an image that tests rely on, and that an agent therefore can't change for them."""

import os
from collections.abc import Sequence
from pathlib import PurePosixPath

from bidbench.isolation.workplace import Workplace
from bidbench.ledger.file_changes import FileChange

SYSTEM_FOLDERS = ("bin", "etc", "lib", "lib32", "lib64", "libx32", "opt", "sbin", "usr")


def system_changes(
    changes: Sequence[FileChange], place: Workplace, reserved: Sequence[str]
) -> list[FileChange]:
    """Those to its programs, libraries and settings, or in the way of the tests' own folders."""
    assert place.root is not None
    is_system = {PurePosixPath("/", name): True for name in SYSTEM_FOLDERS}
    for searched in map(PurePosixPath, place.environment["PATH"].split(":")):
        # Python runs what lies beside the programs of a virtual environment, or of conda.
        beside = (f"{place.root}{searched.parent}/{name}" for name in ("pyvenv.cfg", "conda-meta"))
        is_system[searched.parent if any(map(os.path.lexists, beside)) else searched] = True
    is_system[PurePosixPath(place.folder)] = False
    is_system |= dict.fromkeys(map(PurePosixPath, reserved), True)

    def counts(change: FileChange) -> bool:
        path = PurePosixPath("/", change.path)
        if change.kind != "folder" and any(PurePosixPath(m).is_relative_to(path) for m in reserved):
            return True
        # Test runners look for their settings in each folder above the tests.
        at_the_top = len(path.parts) == 2 and change.kind != "folder"
        # The innermost folder decides.
        named = (is_system[each] for each in (path, *path.parents) if each in is_system)
        return next(named, at_the_top)

    return list(filter(counts, changes))
