"""Loading the private half of a case."""

import hashlib
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from bidbench.clutter import without_clutter
from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.answer_files import EXPECTED, RULES, read_object
from bidbench.grading.base import Grader, grader_kinds
from bidbench.grading.weights import apply_weights
from bidbench.suite.case import Case


@dataclass(frozen=True)
class Key:
    """A case's private files, and the graders that read them. Equal when their files are."""

    folder: Path
    digests: tuple[tuple[str, str], ...]
    graders: tuple[Grader, ...] = field(compare=False)

    @property
    def plugins(self) -> dict[str, int]:
        """The versions of the graders that come from other packages."""
        others = (one for one in self.graders if not type(one).__module__.startswith("bidbench."))
        return {grader.name: grader.version for grader in others}

    @property
    def expected(self) -> dict[str, Any] | None:
        """For showing to the suite's owner."""
        return read_object(self.folder / EXPECTED) if EXPECTED in dict(self.digests) else None


def private_folder(suite: Path, case_id: str) -> Path:
    return suite / "graders_private" / case_id


def key_digests(suite: Path, case_id: str) -> dict[str, str]:
    """File name to SHA-256, for every file in the case's private folder or extended from it."""
    folder = private_folder(suite, case_id)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    names = without_clutter([path.relative_to(folder).as_posix() for path in files])
    for kind in grader_kinds():
        # Loading the key reports the fault. Here it only makes the digests differ.
        with suppress(InputError):
            names += kind.shared_files(folder)
    return {name: _sha256(folder / name) for name in names}


def load_key(suite: Path, case: Case) -> Key:
    folder = private_folder(suite, case.id)
    digests = key_digests(suite, case.id)
    _check_names(folder, list(digests))
    _check_not_public(suite, case)
    graders = tuple(filter(None, (kind.load(case, folder) for kind in grader_kinds())))
    _check_used(case, folder, digests, graders)
    if RULES in digests:
        apply_weights(folder, graders)
    return Key(folder, tuple(digests.items()), graders)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_names(folder: Path, names: list[str]) -> None:
    """A misnamed rules.toml would otherwise be passed over, and right answers rejected."""
    known = dict.fromkeys(name for kind in grader_kinds() for name in kind.files)
    absent = [name for name in known if name not in names]
    for name in names:
        spelt = name.lower().removesuffix(".txt")
        if re.fullmatch(r"rules\.(?:json|ya?ml|ini)", spelt):
            spelt = "rules.toml"
        near = [
            match
            for form in (spelt, name.lower())
            for match in get_close_matches(form, absent, n=1, cutoff=0.88)
        ]
        if near and name not in known:
            raise InputError(f"{folder / name}: not a file that is read. Name it {near[0]}.")


def _check_not_public(suite: Path, case: Case) -> None:
    """Rules that are left beside case.toml would be passed over too."""
    stray = suite / "cases" / case.id / "rules.toml"
    if stray.is_file() and read_text(stray) not in case.sources.values():
        raise InputError(f"{stray}: not read here. Move it to {private_folder(suite, case.id)}.")


def _check_used(
    case: Case, folder: Path, names: Collection[str], graders: Sequence[Grader]
) -> None:
    """A grader's file must not be passed over, and something must give the case a score."""
    read = {name for grader in graders for name in grader.files}
    known = [name for kind in grader_kinds() for name in kind.files]
    if unread := [name for name in known if name in names and name not in read]:
        asked = [kind for kind in grader_kinds() if unread[0] in kind.files]
        fault = f"{folder / unread[0]}: not for this kind of case."
    elif not any(grader.weight for grader in graders):
        asked, fault = list(grader_kinds()), f"{folder}: it has nothing to grade the case by."
    else:
        return
    raise InputError(next(filter(None, (kind.why_unused(case, folder) for kind in asked)), fault))
