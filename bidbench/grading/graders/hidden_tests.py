"""Running submitted code against hidden tests. Expected values never leave this process."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from bidbench.errors import InputError
from bidbench.grading.answer import Fit, FoundAnswer
from bidbench.grading.answer_files import (
    EXPECTED,
    SHARED,
    TESTS,
    AnswerFiles,
    load_answer_files,
    read_object,
)
from bidbench.grading.base import Trial, Work
from bidbench.grading.json_grader import JsonGrader, settled_verdict, wrongly_blocked
from bidbench.grading.rules import HiddenTest, HiddenTests
from bidbench.grading.scenario.plays import PLAYS_FILE
from bidbench.isolation.js import BlockingEngine, Evaluation
from bidbench.ledger.grades import BY_CLOCK, Check, Verdict, check
from bidbench.model import validate
from bidbench.reasons import because
from bidbench.suite.case import Case
from bidbench.values.words import fold

RELATIVE_TOLERANCE = 1e-9
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_LIMITS = {"cpu_limit": "code_out_of_cpu", "memory_limit": "code_out_of_memory"}
# An error's own message could quote the test's input.
_THREW = "code_threw"


class HiddenTestsGrader(JsonGrader):
    name = "hidden tests"
    files = (TESTS, *SHARED, PLAYS_FILE)
    reasons_repeat = False

    def __init__(self, case: Case, given: AnswerFiles, tests: HiddenTests) -> None:
        super().__init__(case, given, None)
        self.tests = tests
        self._tested: dict[str, list[Check]] = {}

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        file = folder / TESTS
        if case.answers_in_text or not file.is_file():
            return None
        tests = validate(HiddenTests, read_object(file), file)
        if case.kind != "delivery" or (folder / EXPECTED).is_file():
            raise InputError(f"{file}: only for a delivery case that has no expected.json.")
        return cls(case, load_answer_files(folder), tests)

    def fit(self, value: dict[str, Any]) -> Fit:
        return Fit.WHOLE if "code" in map(fold, value) else Fit.NONE

    def judge(self, found: FoundAnswer, work: Work) -> Verdict:
        return settled_verdict(found, lambda one: wrongly_blocked(one) or self._check(one, work))

    def same_answer(self, one: dict[str, Any], other: dict[str, Any], work: Work) -> bool:
        """Two functions agree if they fail the same tests, by returning the same values."""
        checks = self._check(one, work)
        failed = [(n, c.reason.code) for n, c in enumerate(checks) if c.reason]
        if {code for _, code in failed} != {"code_wrong_value"}:
            return False
        if checks != self._check(other, work):
            return False

        def returned(answer: dict[str, Any], test: HiddenTest) -> object:
            result = work.engine.call(submitted_code(answer) or "", self.tests.function, test.args)
            return json.loads(result.text or "null", parse_int=float)

        tests = (self.tests.tests[n] for n, _ in failed)
        return all(_same_json(returned(one, test), returned(other, test)) for test in tests)

    def _check(self, answer: dict[str, Any], work: Work) -> list[Check]:
        if (code := submitted_code(answer)) is None:
            return [check("code", because("code_not_text"))]
        if code not in self._tested:
            self._tested[code] = run_hidden_tests(work.engine, self.tests, code)
        return self._tested[code]

    def faults(self, trial: Trial) -> Iterator[str]:
        yield from super().faults(trial)
        idle = f"function {self.tests.function}() {{ return null; }}"
        if self.accepts(json.dumps({"code": idle}), trial):
            yield "tests.json passes a function that only returns null."


GRADER = HiddenTestsGrader


def submitted_code(answer: dict[str, Any]) -> str | None:
    given = [value for name, value in answer.items() if fold(name) == "code"]
    if not given or not all(isinstance(code, str) and code == given[0] for code in given):
        return None
    fenced = _FENCED.fullmatch(given[0].strip())
    return str(fenced[1] if fenced else given[0])


def run_hidden_tests(engine: BlockingEngine, tests: HiddenTests, code: str) -> list[Check]:
    """Each test has a fresh process. Running stops at the first that hits a limit."""
    checks: list[Check] = []
    stopped = False
    for number, test in enumerate(tests.tests, 1):
        fault = "code_not_run" if stopped else _fault(engine, tests, test, code)
        stopped = stopped or fault in (*_LIMITS.values(), BY_CLOCK)
        label = because("check_hidden_test", number=number)
        checks.append(check(label, because(fault) if fault else None))
    return checks


def running_fault(evaluation: Evaluation) -> str:
    """The code of the reason why a call gave no value, or nothing."""
    if evaluation.by_clock:
        return BY_CLOCK
    if evaluation.status != "value" or evaluation.text is None:
        return _LIMITS.get(evaluation.status, _THREW)
    return ""


def _fault(engine: BlockingEngine, tests: HiddenTests, test: HiddenTest, code: str) -> str:
    """The code of a reason, or nothing if the test passes."""
    evaluation = engine.call(code, tests.function, test.args)
    if fault := running_fault(evaluation):
        return fault
    try:
        inputs_kept, returned = json.loads(evaluation.text or "", parse_int=float)
    except RecursionError:
        return _THREW
    if not _same_json(test.expected, returned):
        return "code_wrong_value"
    return "code_changed_inputs" if tests.keep_inputs and not inputs_kept else ""


def _same_json(expected: object, given: object) -> bool:
    if isinstance(expected, dict) and isinstance(given, dict):
        return expected.keys() == given.keys() and all(
            _same_json(item, given[name]) for name, item in expected.items()
        )
    if isinstance(expected, list) and isinstance(given, list):
        return len(expected) == len(given) and all(map(_same_json, expected, given))
    if isinstance(expected, int | float) and not isinstance(expected, bool):
        if not isinstance(given, float):
            return False
        # In whole cents, a relative tolerance would forgive an error of a cent on a large bid.
        if given.is_integer() and float(expected).is_integer():
            return given == float(expected)
        return math.isclose(given, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-12)
    return type(expected) is type(given) and expected == given
