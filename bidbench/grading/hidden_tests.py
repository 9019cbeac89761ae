"""Running submitted code against hidden tests. Expected values never leave this process."""

import json
import math
import re
from typing import Any

from bidbench.grading.rules import HiddenTest, HiddenTests
from bidbench.grading.values import fold
from bidbench.isolation.js import BlockingEngine
from bidbench.ledger.grades import Check, check
from bidbench.reasons import because

RELATIVE_TOLERANCE = 1e-9
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_LIMITS = {"cpu_limit": "code_out_of_cpu", "memory_limit": "code_out_of_memory"}
# An error's own message could quote the test's input.
_THREW = "code_threw"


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
        stopped = stopped or fault in _LIMITS.values()
        label = because("check_hidden_test", number=number)
        checks.append(check(label, because(fault) if fault else None))
    return checks


def _fault(engine: BlockingEngine, tests: HiddenTests, test: HiddenTest, code: str) -> str:
    """The code of a reason, or nothing if the test passes."""
    evaluation = engine.call(code, tests.function, test.args)
    if evaluation.status != "value" or evaluation.text is None:
        return _LIMITS.get(evaluation.status, _THREW)
    try:
        inputs_kept, returned = json.loads(evaluation.text, parse_int=float)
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
