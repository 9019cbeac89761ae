"""Comparing a short answer with expected.txt."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.base import Trial, Work
from bidbench.grading.text.finding import MAX_SHORT_LENGTH, short_answer
from bidbench.grading.text.grader import OPTIONAL_FILES, MessageGrader
from bidbench.grading.text.matching import agree, letter_of, listed_choices, matches
from bidbench.ledger.grades import Verdict, check
from bidbench.reasons import because
from bidbench.suite.case import Case

EXPECTED_TEXT = "expected.txt"


class ShortTextGrader(MessageGrader):
    name = "text"
    files = (EXPECTED_TEXT, *OPTIONAL_FILES)

    def __init__(self, case: Case, folder: Path, spellings: list[str]) -> None:
        super().__init__(case, folder)
        self.spellings = spellings
        self._choices = listed_choices(case.prompt)

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        if not (file := folder / EXPECTED_TEXT).is_file() or case.kind != "delivery":
            return None
        lines = [line.strip() for line in read_text(file).splitlines() if line.strip()]
        if not lines:
            raise InputError(f"{file}: it is empty. Write the answer in it.")
        if max(map(len, lines)) > MAX_SHORT_LENGTH:
            raise InputError(
                f"{file}: a short answer has at most {MAX_SHORT_LENGTH} characters. "
                "To grade a long one, use rubric.md or check.py."
            )
        return cls(case, folder, lines)

    @classmethod
    def why_unused(cls, case: Case, folder: Path) -> str | None:
        if case.is_scenario or not case.answers_in_text:
            return None
        return (
            f"{folder}: it has nothing to grade the answer by. Add {EXPECTED_TEXT}, check.py, "
            "rubric.md, or `contains` in rules.toml."
        )

    def grade(self, work: Work) -> Verdict:
        if (given := short_answer(work.answer)) is None:
            fault = because("short_answer_absent")
        elif any(matches(given, expected, self._choices) for expected in self.spellings):
            fault = None
        else:
            fault = because("short_answer_wrong", given=given)
        return Verdict(accepted=not fault, checks=(check(because("check_short_answer"), fault),))

    def same_mistake(self, one: Work, other: Work) -> bool:
        ours, theirs = short_answer(one.answer), short_answer(other.answer)
        if ours is None or theirs is None or self.grade(one).accepted:
            return False
        return agree(ours, theirs, self._choices)

    def sketch(self) -> str:
        first = self.spellings[0]
        return f"Answer: {first}" if self.case.answers_in_text else json.dumps({"answer": first})

    def faults(self, trial: Trial) -> Iterator[str]:
        for expected in self.spellings:
            letter = letter_of(expected)
            if letter and self._choices and letter not in self._choices:
                yield f"{EXPECTED_TEXT} has {letter}, and the prompt lists no such choice."
            elif not self.grade(trial.work(f"Answer: {expected}")).accepted:
                yield f"{EXPECTED_TEXT} has {expected!r}, which is rejected as an answer."


GRADER = ShortTextGrader
