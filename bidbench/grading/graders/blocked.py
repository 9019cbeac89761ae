"""Checking that an answer says it is blocked, and on what."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from bidbench.errors import InputError
from bidbench.grading.answer import Fit, FoundAnswer, claims_blocked
from bidbench.grading.answer_files import EXPECTED, AnswerFiles, load_answer_files, read_expected
from bidbench.grading.base import Examples, Work
from bidbench.grading.fields import in_prompt
from bidbench.grading.gap import Gap
from bidbench.grading.gap_prose import lists_given_facts, names_fact, searchable
from bidbench.grading.json_grader import JsonGrader, settled_verdict
from bidbench.grading.objects import leaves
from bidbench.grading.rules import BlockedRules
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.reasons import Reason, because
from bidbench.suite.case import Case
from bidbench.text import excerpt
from bidbench.values.numbers import read_number
from bidbench.values.words import fold, read_boolean

# Pasting the sources would hit every term.
MAX_STATEMENT_LENGTH = 1_500
# The keys of a claim to be blocked, as the system prompt gives them.
_FORM = ("blocked", "missing", "for", "why")


class BlockedGrader(JsonGrader):
    name = "blocked"
    expected: dict[str, Any]

    def __init__(self, case: Case, given: AnswerFiles, expected: dict[str, Any]) -> None:
        super().__init__(case, given, expected)
        self.rules = given.rules.blocked or BlockedRules()
        self.gap = _gap(self.rules, expected, given.folder)

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        expected = read_expected(case, folder, "blocked")
        return cls(case, load_answer_files(folder, ["blocked"]), expected) if expected else None

    def fit(self, value: dict[str, Any]) -> Fit:
        """Only the prompt says what shape an answer would have."""
        names = (name for name in value if fold(name) not in ("answer", "result", *_FORM))
        asked = [in_prompt(name, self.case.prompt) for name in names]
        if asked and all(asked):
            return Fit.WHOLE
        return Fit(any(asked) or "for" in map(fold, value))

    def judge(self, found: FoundAnswer, work: Work) -> Verdict:
        return settled_verdict(found, self._check)

    def examples(self) -> Examples:
        """expected.json need not name the fact, where rules.toml does."""
        return replace(super().examples(), answer_name=EXPECTED if "for" in self.expected else None)

    def _check(self, answer: dict[str, Any]) -> list[Check]:
        fields = {fold(name): value for name, value in answer.items()}
        if not (claims_blocked(answer) and read_boolean(fields["blocked"]) is True):
            return [check(because("check_says_blocked"), because("blocked_not_said"))]
        missing, item, why = (_text(fields.get(name)) for name in _FORM[1:])
        named: dict[str, Reason | None]
        if len(missing + item) > MAX_STATEMENT_LENGTH:
            named = {
                "check_only_that_fact": because("blocked_too_long", limit=MAX_STATEMENT_LENGTH)
            }
        elif self.gap:
            named = _by_name(self.gap, missing, item)
        else:
            named = self._by_terms(missing, item, why[:MAX_STATEMENT_LENGTH])
        faults = {"check_says_blocked": None, **named, "check_no_guess": self._guess(answer)}
        return [check(because(label), fault) for label, fault in faults.items()]

    def _by_terms(self, missing: str, item: str, why: str) -> dict[str, Reason | None]:
        """These rules were written for a sentence, which the form spreads over three keys."""
        words, example = f"{missing} for {item}" if item else missing, self.expected.get("missing")
        named = names_fact(searchable(f"{words}. {why}" if why else words), self.rules, example)
        listed = lists_given_facts(searchable(words), self.rules, example)
        return {
            "check_names_fact": None if named and missing else because("blocked_fact_not_named"),
            "check_only_that_fact": because("blocked_lists_given_facts") if listed else None,
        }

    def _guess(self, answer: dict[str, Any]) -> Reason | None:
        """Giving the part that can be worked out, with null for the rest, is not a guess."""
        asked = {
            name: value
            for name, value in answer.items()
            if fold(name) not in _FORM
            and ("guess" in fold(name) or in_prompt(name, self.case.prompt))
        }
        if None in leaves(asked):
            return None
        for name, value in asked.items():
            figures = (leaf for leaf in leaves(value) if not isinstance(leaf, str) or "$" in leaf)
            if any(map(read_number, figures)):
                return because("blocked_guess", key=excerpt(name, 60))
        return None


GRADER = BlockedGrader


def _gap(rules: BlockedRules, expected: dict[str, Any], folder: Path) -> Gap | None:
    """None for a case that lists terms to mention, or gives only a sentence."""
    if not (rules.missing or rules.for_ or ("for" in expected and not rules.mentions)):
        return None
    if rules.mentions:
        raise InputError(
            f"{folder / 'rules.toml'}: blocked.mentions: is not read beside `missing` or `for`. "
            "Move its terms to those."
        )
    facts = [*filter(None, [_text(expected.get("missing"))]), *rules.missing]
    if not facts:
        raise InputError(f'{folder / EXPECTED}: missing: name the fact, such as "binder index".')
    return Gap(facts, [*filter(None, [_text(expected.get("for"))]), *rules.for_], rules.decoys)


def _by_name(gap: Gap, missing: str, item: str) -> dict[str, Reason | None]:
    faults = {"check_names_fact": None if gap.is_fact(missing) else _wrong("missing", missing)}
    if gap.items:
        faults["check_names_item"] = None if gap.is_item(item, missing) else _wrong("for", item)
    return faults


def _wrong(key: str, words: str) -> Reason:
    if not words:
        return because("blocked_nothing_named", key=key)
    return because("blocked_other_named", key=key, words=excerpt(words))


def _text(value: object) -> str:
    return " ".join(str(leaf) for leaf in leaves(value) if isinstance(leaf, str | int | float))
