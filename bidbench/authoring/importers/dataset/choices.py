"""The choices of each row, and which of them its answer names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase as LETTERS

from bidbench.authoring.importers.dataset.cells import texts_in, unpacked
from bidbench.authoring.importers.dataset.rows import DataRow
from bidbench.errors import InputError
from bidbench.grading.text.matching import letter_of
from bidbench.values.words import plain


@dataclass(frozen=True)
class Options:
    texts: list[str]
    # What the data set calls each. The prompt always letters them.
    labels: Sequence[str]

    @property
    def listed(self) -> str:
        return "\n".join(f"{LETTERS[n]}) {text}" for n, text in enumerate(self.texts))

    def letters_like(self, position: int) -> list[str]:
        """Where a data set has one choice twice, both are right."""
        return [LETTERS[n] for n, text in enumerate(self.texts) if text == self.texts[position]]


def _by_letter(answer: str, options: Options) -> int | None:
    label = letter_of(answer) or answer
    return options.labels.index(label) if label in options.labels else None


def _by_text(answer: str, options: Options) -> int | None:
    if answer in options.texts:
        return options.texts.index(answer)
    return next((n for n, text in enumerate(options.texts) if plain(text) == plain(answer)), None)


def _by_letter_or_text(answer: str, options: Options) -> int | None:
    """A table that people typed may have some of each."""
    named = {_by_letter(answer, options), _by_text(answer, options)} - {None}
    return named.pop() if len(named) == 1 else None


def _counted_from(first: int) -> Callable[[str, Options], int | None]:
    def read(answer: str, options: Options) -> int | None:
        found = re.fullmatch(r"([0-9]{1,2})(?:\.0)?", answer)
        position = int(found[1]) - first if found else -1
        return position if 0 <= position < len(options.texts) else None

    return read


READINGS = {
    "letter": _by_letter,
    "text": _by_text,
    "from-0": _counted_from(0),
    "from-1": _counted_from(1),
    "letter-or-text": _by_letter_or_text,
}


def options_in(row: DataRow, columns: Sequence[str]) -> Options:
    """From a column for each choice, or from one that lists them."""
    origin, labels = f"{row.origin}: {', '.join(columns)}", None
    given = (
        [row.values[name] for name in columns] if columns[1:] else unpacked(row.values[columns[0]])
    )
    if isinstance(given, dict):
        is_paired = given.keys() == {"text", "label"}
        labels, given = (
            (given["label"], given["text"]) if is_paired else (list(given), [*given.values()])
        )
    texts = texts_in(given, "\n|;", origin)
    while texts and not texts[-1]:
        texts.pop()
    if not 2 <= len(texts) <= len(LETTERS) or not all(texts):
        raise InputError(
            f"{origin}: give 2 to {len(LETTERS)} choices with none left empty, as a JSON list, "
            "with | between them, or in a column each."
        )
    marks = [re.match(rf"\(?{LETTERS[n]}[).:] *(?=\S)", text) for n, text in enumerate(texts)]
    if all(marks):
        texts = [text[mark.end() :] for text, mark in zip(texts, marks, strict=True) if mark]
    named = [label.upper() for label in texts_in(labels, "", origin)][: len(texts)]
    return Options(texts, named or list(LETTERS[: len(texts)]))


def right_letters(
    answers: Sequence[tuple[str, str, Options]], reading: str | None
) -> list[list[str]]:
    """Each answer comes with its origin. One way of reading them must fit every row."""
    found = {
        name: [read(answer, options) for _, answer, options in answers]
        for name, read in READINGS.items()
        if reading in (None, name)
    }
    best = min(found, key=lambda name: found[name].count(None))
    if None in found[best]:
        origin, answer, _ = answers[found[best].index(None)]
        raise InputError(
            f"{origin}: {answer!r:.60} is not one of the row's choices, with answers read as "
            f"--answer-is {best}."
        )
    _require_one(found, best, answers[0][0])
    rows = zip(answers, found[best], strict=True)
    return [options.letters_like(position or 0) for (*_, options), position in rows]


def _require_one(found: dict[str, list[int | None]], best: str, origin: str) -> None:
    # Of the readings that agree, the first stands for them all.
    fitting = {tuple(rows): name for name, rows in reversed(found.items()) if None not in rows}
    if others := [name for name in found if name != best and name in fitting.values()]:
        raise InputError(
            f"{origin}: the answers could name their choices in more than one way. "
            f"Say which, with --answer-is {' or '.join([best, *others])}."
        )
