"""What a message must and must not contain, by the phrases and patterns of rules.toml."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Self

from pydantic_core import SchemaError, SchemaValidator, core_schema

from bidbench.errors import InputError
from bidbench.grading.answer_files import RULES, read_rules
from bidbench.grading.base import Work
from bidbench.grading.objects import MAX_ANSWER_LENGTH
from bidbench.grading.rules import AnswerRules
from bidbench.grading.text.grader import OPTIONAL_FILES, MessageGrader
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.reasons import because
from bidbench.suite.case import Case
from bidbench.text import well_formed
from bidbench.values.words import plain

Search = Callable[[str], bool]


class ContainsGrader(MessageGrader):
    name = "contains"
    files = OPTIONAL_FILES

    def __init__(self, case: Case, folder: Path, rules: AnswerRules) -> None:
        super().__init__(case, folder)
        self._phrases = rules.contains
        pattern = partial(_pattern, folder / RULES)
        self._wanted: dict[str, list[Search]] = {
            "contains": [partial(_has_phrase, phrase) for phrase in rules.contains],
            "matches": [pattern("matches", text) for text in rules.matches],
        }
        self._barred: dict[str, list[Search]] = {
            "not_contains": [partial(_has_phrase, phrase) for phrase in rules.not_contains],
            "not_matches": [pattern("not_matches", text) for text in rules.not_matches],
        }

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        rules = read_rules(folder)
        if rules.contains or rules.not_contains or rules.matches or rules.not_matches:
            return cls(case, folder, rules)
        return None

    def grade(self, work: Work) -> Verdict:
        text = well_formed(work.answer).strip()
        if not 0 < len(text) <= MAX_ANSWER_LENGTH:
            too_long = because("message_too_long", limit=MAX_ANSWER_LENGTH)
            fault = too_long if text else because("message_empty")
            return Verdict(accepted=False, checks=(check(because("check_one_answer"), fault),))
        wanted, barred = _checks(self._wanted, text, True), _checks(self._barred, text, False)
        share = sum(one.passed for one in wanted) / len(wanted) if wanted else 1
        score = share if all(one.passed for one in barred) else 0
        return Verdict(accepted=score == 1, score=score, checks=(*wanted, *barred))

    def sketch(self) -> str | None:
        return ", ".join(self._phrases) if self.case.answers_in_text else None


def _checks(searches: dict[str, list[Search]], text: str, wanted: bool) -> list[Check]:
    """A rule is named by its number, since its words may give the answer away."""
    fault = because("phrase_absent" if wanted else "phrase_present")
    return [
        check(
            because("check_phrase", rule=rule, number=n), None if found(text) == wanted else fault
        )
        for rule, listed in searches.items()
        for n, found in enumerate(listed, 1)
    ]


def _has_phrase(phrase: str, text: str) -> bool:
    """As whole words and whole numbers: `no` is not in `nothing`, nor `42` in `42.5`."""
    wanted = plain(phrase)
    before = _edge(wanted[:1], r"(?<![a-z\d])", r"(?<!\d[.,])")
    after = _edge(wanted[-1:], r"(?![a-z\d])", r"(?![.,]\d)")
    return re.search(before + re.escape(wanted) + after, plain(text)) is not None


def _edge(character: str, of_word: str, of_number: str) -> str:
    is_latin = character.isascii() and character.isalnum()
    return (of_word if is_latin else "") + (of_number if character.isdigit() else "")


def _pattern(file: Path, field: str, pattern: str) -> Search:
    try:
        return _compiled(pattern).isinstance_python
    except SchemaError as error:
        why = str(error).strip().splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
        raise InputError(f"{file}: {field}: {pattern!r:.80} can't be used: {why}.") from None


@cache
def _compiled(pattern: str) -> SchemaValidator:
    """Rust's engine never backtracks, so its time grows only in step with the message's length."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))


GRADER = ContainsGrader
