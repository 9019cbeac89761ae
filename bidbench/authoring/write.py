"""Writing a new suite: all of it or none, and never over anything."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bidbench.authoring.draft import Draft
from bidbench.errors import InputError


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Create `folder`, or take it if empty. On a failure, leave it as it was."""
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists and is not an empty folder. Name a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for path in list(folder.iterdir()) if existed else [folder]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def write_suite(drafts: Iterable[Draft], folder: Path) -> int:
    """Give the number of cases written."""
    written: set[str] = set()
    with new_folder(folder):
        for draft in drafts:
            if draft.id in written:
                raise InputError(f"{folder}: two cases have the id {draft.id!r}.")
            written.add(draft.id)
            draft.write(folder)
    return len(written)
