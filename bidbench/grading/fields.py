"""Checking an answer's fields against the expected ones."""

import re
from functools import lru_cache
from typing import Any

from bidbench.grading.pattern import Difference, Record
from bidbench.grading.values import fold
from bidbench.ledger.grades import Check

MAX_CHECKS = 40
_NAME_LENGTH = 60


def check_fields(pattern: Record, answer: dict[str, Any], prompt: str) -> list[Check]:
    """One check per expected key. Keys can be data, so only those the agent knew are named."""
    spellings, _ = pattern.sort_keys(answer)
    checks = []
    for number, (name, found) in enumerate(pattern.by_field(answer), 1):
        if name is None:
            label = "other keys"
        elif spellings[name] or in_prompt(name, prompt):
            label = _short(name if in_prompt(name, prompt) else spellings[name][0])
        else:
            label = f"key {number}"
        checks.append(Check(name=label, passed=not found, detail=_detail(found, prompt)))
    if len(checks) <= MAX_CHECKS:
        return checks
    rest = checks[MAX_CHECKS - 1 :]
    first = next((check for check in rest if not check.passed), rest[0])
    return [*checks[: MAX_CHECKS - 1], first.model_copy(update={"name": "remaining keys"})]


def in_prompt(key: str, prompt: str) -> bool:
    return fold(key) in _words(prompt)


@lru_cache(maxsize=256)
def _words(prompt: str) -> frozenset[str]:
    quoted = re.findall(r'(?=["`]([^"`\n]{1,60})["`])', prompt)
    return frozenset(map(fold, re.findall(r"\w+", prompt) + quoted))


def _detail(found: Difference | None, prompt: str) -> str:
    if not found:
        return ""
    path = found.path
    if found.missing_key is not None:
        path += (found.missing_key if in_prompt(found.missing_key, prompt) else "(a key)",)
    return f"{'.'.join(_short(str(step)) for step in path)}: {found.problem}"


def _short(name: str) -> str:
    return name[:_NAME_LENGTH].encode("ascii", "backslashreplace").decode()
