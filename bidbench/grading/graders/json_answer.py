"""Comparing a JSON answer with the expected one."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from bidbench.grading.alike import alike, say_the_same
from bidbench.grading.answer import Fit, FoundAnswer
from bidbench.grading.answer_files import AnswerFiles, load_answer_files, read_expected
from bidbench.grading.apply_rules import apply_rules
from bidbench.grading.base import Trial, Work
from bidbench.grading.fields import check_fields
from bidbench.grading.json_grader import JsonGrader, settled_verdict, wrongly_blocked
from bidbench.grading.pattern import ListPattern, ObjectPattern, Pattern, pattern_of
from bidbench.grading.rules import AnswerRules
from bidbench.ledger.grades import Check, Verdict
from bidbench.suite.case import Case
from bidbench.values.words import fold


class JsonAnswerGrader(JsonGrader):
    name = "json"

    def __init__(self, case: Case, given: AnswerFiles, expected: dict[str, Any]) -> None:
        super().__init__(case, given, expected)
        self.pattern = ObjectPattern({key: pattern_of(one, key) for key, one in expected.items()})
        apply_rules(self.pattern, given.rules, given.folder / "rules.toml")

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        if (expected := read_expected(case, folder, "delivery")) is None:
            return None
        rules = AnswerRules.model_fields.keys() - {"blocked"}
        return cls(case, load_answer_files(folder, rules), expected)

    def fit(self, value: dict[str, Any]) -> Fit:
        found = len(self.pattern.sort_keys(value)[0])
        return Fit.WHOLE if found == len(self.pattern.fields) else Fit(min(found, Fit.PART))

    def judge(self, found: FoundAnswer, work: Work) -> Verdict:
        return settled_verdict(found, self._check)

    def same_answer(self, one: dict[str, Any], other: dict[str, Any], work: Work) -> bool:
        if not (self.fit(one) and self.fit(other)):
            return say_the_same(one, other)
        return alike(self.pattern, one, other)

    def _check(self, answer: dict[str, Any]) -> list[Check]:
        if "blocked" not in self.pattern.fields and (failed := wrongly_blocked(answer)):
            return failed
        return check_fields(self.pattern, answer, self.case.prompt)

    def faults(self, trial: Trial) -> Iterator[str]:
        if self.given.solution is not None and self.case.sources:
            blind = trial.engine.evaluate(self.given.solution, {})
            if blind.status == "value" and self.accepts(blind.text or "", trial):
                yield "solution.js is accepted without the sources. Compute from `sources`."
        # A world's tools may tell the agent more.
        for name in () if self.case.world else self._unnamed_keys():
            yield f"expected.json has the key {name!r}, but the prompt does not ask for it."
        yield from super().faults(trial)

    def _unnamed_keys(self) -> list[str]:
        """No answer can be right if it must guess a key. One with a digit may be worked out."""
        case = self.case
        public = fold("\n".join([case.prompt, case.instructions or "", *case.sources.values()]))
        names = dict.fromkeys(_keys(self.pattern))
        return [name for name in names if not re.search(r"\d", name) and fold(name) not in public]


def _keys(pattern: Pattern) -> Iterator[str]:
    if isinstance(pattern, ListPattern):
        for item in pattern.items:
            yield from _keys(item)
    elif isinstance(pattern, ObjectPattern):
        for name, item in pattern.fields.items():
            if not pattern.closed:
                yield name
            yield from _keys(item)


GRADER = JsonAnswerGrader
