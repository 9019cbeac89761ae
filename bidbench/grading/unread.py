"""Private files that no grader of the case reads. One that looks like a check is refused."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.base import Grader, grader_kinds
from bidbench.suite.case import Case
from bidbench.values.words import key_words

# A folder of this name is for people, in either half of a case.
NOTES = "notes"
_CHECKING = re.compile(
    r"(?:check|test|grade|judge|score|assert|answer)(?:s|r|er|ion|ions)?"
    r"|(?:verif|validat|evaluat)\w+|eval|golden|criteria"
)
_PROGRAMS = (".py", ".js", ".mjs", ".ts", ".sh", ".rb")
_ASSERTS = re.compile(r"\bassert|\b(?:def|function) +(?:check|test|grade|score|verify)")


def unread_names(folder: Path, names: Iterable[str], graders: Sequence[Grader]) -> list[str]:
    read = {name for grader in graders for name in grader.shared_files(folder)}
    return [
        name
        for name in names
        if name not in read
        and not name.startswith(f"{NOTES}/")
        and not any(grader.reads(name) for grader in graders)
    ]


def refuse_checks(case: Case, folder: Path, unread: Iterable[str], names: Collection[str]) -> None:
    """A check that is passed over lets wrong answers through, and the score would not show it."""
    known = [name for kind in grader_kinds() for name in kind.files]
    for name in unread:
        file = folder / name
        if name in known:
            reasons = (
                kind.why_unused(case, folder) for kind in grader_kinds() if name in kind.files
            )
            raise InputError(next(filter(None, reasons), f"{file}: not for this kind of case."))
        if meant := _meant(name, [one for one in known if one not in names]):
            raise InputError(f"{file}: not a file that is read. Name it {meant}.")
        if _looks_like_a_check(file, name, known):
            raise InputError(
                f"{file}: it looks like a check, and no grader would apply it. Graders read "
                f"{', '.join(sorted({*known}))}. If it is only for people, move it to {NOTES}/."
            )


def _meant(name: str, absent: Sequence[str]) -> str | None:
    spelt = re.sub(r"^rules\.(?:json|ya?ml|ini)$", "rules.toml", name.lower().removesuffix(".txt"))
    near = (get_close_matches(form, absent, n=1, cutoff=0.88) for form in (spelt, name.lower()))
    return next((matches[0] for matches in near if matches), None)


def _looks_like_a_check(file: Path, name: str, known: Iterable[str]) -> bool:
    """By its name, or for a program by what it does. A solution checks nothing."""
    stems = {PurePosixPath(one).stem for one in known if not one.startswith("sol")}
    if any(word in stems or _CHECKING.fullmatch(word) for word in key_words(name)):
        return True
    with suppress(InputError):
        return file.suffix.lower() in _PROGRAMS and bool(_ASSERTS.search(read_text(file)))
    return False
