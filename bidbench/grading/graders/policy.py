"""Working out exactly what a submitted policy is worth, with the case's own JavaScript.

The policy first runs beside that script, only to have its decisions written down. The script then
values them in a process of its own, where the policy can't tamper with the result.
"""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import FiniteFloat

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.answer import Fit, FoundAnswer
from bidbench.grading.answer_files import SHARED, AnswerFiles, load_answer_files, read_object
from bidbench.grading.base import Work
from bidbench.grading.graders.hidden_tests import running_fault, submitted_code
from bidbench.grading.json_grader import JsonGrader, settled_verdict, wrongly_blocked
from bidbench.grading.rules import FunctionName
from bidbench.isolation.js import BlockingEngine
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.model import Frozen, validate
from bidbench.reasons import Reason, because
from bidbench.suite.case import Case
from bidbench.values.words import fold

SCRIPT, TARGET = "policy.js", "policy.json"

_RECORD = """{code}
;function bidbenchDecisions() {{
  const decisions = [];
  (() => {{ {script}\n; return worth; }})()((...situation) => {{
    decisions.push(JSON.stringify({function}(...situation) ?? null));
    return JSON.parse(decisions.at(-1));
  }});
  return decisions;
}}"""
_REPLAY = """{script}
;function bidbenchWorth(decisions) {{
  let next = 0;
  return worth(() => JSON.parse(decisions[next++]));
}}"""


class PolicyTarget(Frozen):
    """policy.json."""

    function: FunctionName
    at_least: FiniteFloat


class PolicyGrader(JsonGrader):
    name = "policy"
    files = (SCRIPT, TARGET, *SHARED)
    reasons_repeat = False

    def __init__(self, case: Case, given: AnswerFiles, target: PolicyTarget, script: str) -> None:
        super().__init__(case, given, None)
        self.target = target
        self.script = script

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        absent = [name for name in (SCRIPT, TARGET) if not (folder / name).is_file()]
        if case.answers_in_text or case.kind != "delivery" or len(absent) == 2:
            return None
        if absent:
            raise InputError(f"{folder / absent[0]}: a policy needs both {SCRIPT} and {TARGET}.")
        target = validate(PolicyTarget, read_object(folder / TARGET), folder / TARGET)
        return cls(case, load_answer_files(folder), target, read_text(folder / SCRIPT))

    def fit(self, value: dict[str, Any]) -> Fit:
        return Fit.WHOLE if "code" in map(fold, value) else Fit.NONE

    def judge(self, found: FoundAnswer, work: Work) -> Verdict:
        def checks(answer: dict[str, Any]) -> list[Check]:
            return [check(because("check_policy"), self._fault(answer, work.engine))]

        return settled_verdict(found, lambda one: wrongly_blocked(one) or checks(one))

    def _fault(self, answer: dict[str, Any], engine: BlockingEngine) -> Reason | None:
        if (code := submitted_code(answer)) is None:
            return because("code_not_text")
        record = _RECORD.format(code=code, script=self.script, function=self.target.function)
        played = engine.call(record, "bidbenchDecisions", [])
        if fault := running_fault(played):
            return because(fault)
        decisions = json.loads(played.text or "")[1]
        valued = engine.call(_REPLAY.format(script=self.script), "bidbenchWorth", [decisions])
        if fault := running_fault(valued):
            return because(fault)
        if not isinstance(worth := json.loads(valued.text or "")[1], int | float):
            return because("policy_breaks_rules")
        return because("policy_falls_short") if worth < self.target.at_least else None


GRADER = PolicyGrader
