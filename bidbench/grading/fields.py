"""Checking an answer's fields against the expected ones."""

import re
from functools import lru_cache
from typing import Any

from bidbench.grading.pattern import Mismatch, ObjectPattern
from bidbench.ledger.grades import Check, check
from bidbench.reasons import Fact, Reason, because
from bidbench.values.words import fold

MAX_CHECKS = 40
_NAME_LENGTH = 60


def check_fields(pattern: ObjectPattern, answer: dict[str, Any], prompt: str) -> list[Check]:
    """One check per expected key. Keys can be data, so only those the agent knew are named."""
    spellings, _ = pattern.sort_keys(answer)
    checks = []
    for number, (name, found) in enumerate(pattern.by_field(answer), 1):
        label: str | Reason
        if name is None:
            label = because("check_other_keys")
        elif spellings[name] or in_prompt(name, prompt):
            label = _short(name if in_prompt(name, prompt) else spellings[name][0])
        else:
            label = because("check_key", number=number)
        checks.append(check(label, _reason(found, prompt) if found else None))
    if len(checks) <= MAX_CHECKS:
        return checks
    rest = checks[MAX_CHECKS - 1 :]
    failed = (because("field_within", one.reason, path=one.name) for one in rest if not one.passed)
    fault = next(failed, None)
    return [*checks[: MAX_CHECKS - 1], check(because("check_remaining_keys"), fault)]


def in_prompt(key: str, prompt: str) -> bool:
    return fold(key) in _words(prompt)


@lru_cache(maxsize=256)
def _words(prompt: str) -> frozenset[str]:
    quoted = re.findall(r'(?=["`]([^"`\n]{1,60})["`])', prompt)
    return frozenset(map(fold, re.findall(r"\w+", prompt) + quoted))


def _reason(found: Mismatch, prompt: str) -> Reason:
    """A check is named for its key, so the reason says only where within that the fault is."""
    code, path, facts = found.code, found.path, dict[str, Fact]()
    if found.missing_key is not None and in_prompt(found.missing_key, prompt):
        facts["key"] = _short(found.missing_key)
    elif found.missing_key is not None:
        code = "field_lacks_key"
    elif code == "field_unexpected":
        path, facts["key"] = path[:-1], _short(str(path[-1]))
    if found.items is not None:
        facts["items"] = found.items
    reason = because(code, found.given, **facts)
    if len(path) < 2:
        return reason
    steps = (f"item {step + 1}" if isinstance(step, int) else _short(step) for step in path[1:])
    return because("field_within", reason, path=", ".join(steps))


def _short(name: str) -> str:
    return name[:_NAME_LENGTH].encode("ascii", "backslashreplace").decode()
