"""The private files that every grader of a JSON answer shares."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bidbench.errors import InputError
from bidbench.files import read_json, read_text, read_toml
from bidbench.grading.objects import MAX_DEPTH
from bidbench.grading.rules import AnswerRules, MessageRules
from bidbench.model import validate
from bidbench.suite.case import Case

EXPECTED = "expected.json"
TESTS = "tests.json"
RULES = "rules.toml"
WRONG = "wrong.json"
SHARED = (RULES, "solution.js", WRONG)


@dataclass(frozen=True)
class AnswerFiles:
    folder: Path
    rules: AnswerRules
    solution: str | None
    # The name of a mistake to the message that it leads to.
    wrong: dict[str, str]


def read_rules(folder: Path) -> AnswerRules:
    file = folder / RULES
    return validate(AnswerRules, read_toml(file), file) if file.is_file() else _no_rules()


@cache
def _no_rules() -> AnswerRules:
    return AnswerRules()


def load_answer_files(folder: Path, rules_that_apply: Collection[str] = ()) -> AnswerFiles:
    rules_file, solution, wrong_file = (folder / name for name in SHARED)
    rules, used = read_rules(folder), {*rules_that_apply, *MessageRules.model_fields}
    if idle := [name for name, value in rules if value and name not in used]:
        raise InputError(f"{rules_file}: {idle[0]}: not for this kind of case.")
    wrong = read_object(wrong_file) if wrong_file.is_file() else {}
    if bare := [name for name, one in wrong.items() if not isinstance(one, dict | list | str)]:
        raise InputError(
            f"{wrong_file}: {bare[0]}: is not an answer. Put each under the name "
            'of its mistake, such as {"leaves out tax": {"total": 1400}}.'
        )
    texts = {name: one if isinstance(one, str) else json.dumps(one) for name, one in wrong.items()}
    return AnswerFiles(folder, rules, read_text(solution) if solution.is_file() else None, texts)


def read_expected(case: Case, folder: Path, *kinds: str) -> dict[str, Any] | None:
    """None unless the case is of one of `kinds`, and has a JSON answer to compare."""
    file = folder / EXPECTED
    if case.kind not in kinds or case.answers_in_text or not file.is_file():
        return None
    if not (expected := read_object(file)):
        raise InputError(f"{file}: has no keys, so any answer would pass.")
    says_blocked = expected.get("blocked") is True
    if says_blocked and case.kind != "blocked":
        raise InputError(f'{file}: blocked: is true, so case.toml needs kind = "blocked".')
    if case.kind == "blocked" and not says_blocked:
        raise InputError(f'{file}: blocked: must be true, as case.toml has kind = "blocked".')
    return expected


def read_object(file: Path) -> dict[str, Any]:
    value = read_json(file, object_pairs_hook=_without_repeats)
    if not isinstance(value, dict):
        raise InputError(f'{file}: must hold one JSON object, such as {{"total": 1450.5}}.')
    _check_values(value, file, ())
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value: dict[str, Any] = {}
    for name, item in pairs:
        if name in value:
            raise ValueError(f"the key {name!r} is given twice")
        value[name] = item
    return value


def _check_values(value: object, file: Path, path: tuple[object, ...]) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{file}: {'.'.join(map(str, path))}: must be a finite number.")
    if isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH // 2:
            raise InputError(f"{file}: nested more than {MAX_DEPTH // 2} deep.")
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_values(item, file, (*path, step))
