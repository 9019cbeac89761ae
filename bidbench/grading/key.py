"""Loading the private half of a case."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bidbench.clutter import without_clutter
from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.answer_files import EXPECTED, RULES, read_object
from bidbench.grading.base import Grader, grader_kinds
from bidbench.grading.unread import refuse_checks, unread_names
from bidbench.grading.weights import apply_weights
from bidbench.ledger.format1.grades import FILES_OF_FORMAT_1
from bidbench.ledger.manifest import Manifest
from bidbench.suite.case import Case


@dataclass(frozen=True)
class Key:
    """A case's private files, and the graders that read them. Equal when their files are."""

    folder: Path
    digests: tuple[tuple[str, str], ...]
    graders: tuple[Grader, ...] = field(compare=False)
    # The files that none of them reads.
    unread: tuple[str, ...] = field(default=(), compare=False)

    @property
    def plugins(self) -> dict[str, int]:
        """The versions of the graders that come from other packages."""
        others = (one for one in self.graders if not type(one).__module__.startswith("bidbench."))
        return {grader.name: grader.version for grader in others}

    @property
    def runs_programs(self) -> bool:
        return any(grader.runs_programs for grader in self.graders)

    @property
    def expected(self) -> dict[str, Any] | None:
        """For showing to the suite's owner."""
        return read_object(self.folder / EXPECTED) if EXPECTED in dict(self.digests) else None


def private_folder(suite: Path, case_id: str) -> Path:
    return suite / "graders_private" / case_id


def key_digests(suite: Path, case_id: str) -> dict[str, str]:
    """File name to SHA-256, for every file in the case's private folder or extended from it."""
    folder = private_folder(suite, case_id)
    names = without_clutter(list(_file_names(folder)))
    for kind in grader_kinds():
        # Loading the key reports the fault. Here it only makes the digests differ.
        with suppress(InputError):
            names += kind.shared_files(folder)
    return {name: _sha256(folder / name) for name in names}


def _file_names(folder: Path) -> Iterator[str]:
    """In order, and without following a link to a folder. `rglob` takes several times as long."""
    with (
        suppress(FileNotFoundError, NotADirectoryError, PermissionError),
        os.scandir(folder) as found,
    ):
        for entry in sorted(found, key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                yield from (f"{entry.name}/{name}" for name in _file_names(folder / entry.name))
            elif entry.is_file():
                yield entry.name


def load_key(suite: Path, case: Case, run: Manifest | None = None) -> Key:
    """A file that `run` began with is never refused, so that the run can always be graded."""
    folder = private_folder(suite, case.id)
    digests = key_digests(suite, case.id)
    frozen = run.graders[case.id] if run else {}
    if run is None:
        _check_not_public(suite, case)
    kinds = [
        kind for kind in grader_kinds() if not (run and _is_too_new(kind, run, frozen, digests))
    ]
    graders = tuple(filter(None, (kind.load(case, folder) for kind in kinds)))
    unread = unread_names(folder, digests, graders)
    refuse_checks(case, folder, [name for name in unread if name not in frozen], digests)
    if not any(grader.weight for grader in graders):
        reasons = filter(None, (kind.why_unused(case, folder) for kind in kinds))
        raise InputError(next(reasons, f"{folder}: it has nothing to grade the case by."))
    if RULES in digests:
        apply_weights(folder, graders)
    return Key(folder, tuple(digests.items()), graders, tuple(unread))


def _is_too_new(
    kind: type[Grader], run: Manifest, frozen: Mapping[str, str], digests: Mapping[str, str]
) -> bool:
    """To a run of format 1, a file such as rubric.md was only a note, unless it is edited since."""
    return run.format == 1 and any(
        name in frozen and name not in FILES_OF_FORMAT_1 and frozen[name] == digests.get(name)
        for name in kind.files[:1]
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_not_public(suite: Path, case: Case) -> None:
    """Rules that are left beside case.toml would be passed over too."""
    stray = suite / "cases" / case.id / "rules.toml"
    if stray.is_file() and read_text(stray) not in case.sources.values():
        raise InputError(f"{stray}: not read here. Move it to {private_folder(suite, case.id)}.")
