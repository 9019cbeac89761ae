"""Checking an answer's fields against the expected ones."""

import re
from functools import lru_cache
from typing import Any

from bidbench.grading.pattern import Mismatch, ObjectPattern
from bidbench.ledger.grades import Check, check
from bidbench.reasons import Reason, because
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
    fault = next((one.reason for one in rest if not one.passed), None)
    return [*checks[: MAX_CHECKS - 1], check(because("check_remaining_keys"), fault)]


def in_prompt(key: str, prompt: str) -> bool:
    return fold(key) in _words(prompt)


@lru_cache(maxsize=256)
def _words(prompt: str) -> frozenset[str]:
    quoted = re.findall(r'(?=["`]([^"`\n]{1,60})["`])', prompt)
    return frozenset(map(fold, re.findall(r"\w+", prompt) + quoted))


def _reason(found: Mismatch, prompt: str) -> Reason:
    code, path = found.code, found.path
    if found.missing_key is not None:
        if in_prompt(found.missing_key, prompt):
            path += (found.missing_key,)
        else:
            code = "field_lacks_key" if path else "answer_lacks_key"
    facts = {} if found.items is None else {"items": found.items}
    return because(code, found.given, path=".".join(_short(str(step)) for step in path), **facts)


def _short(name: str) -> str:
    return name[:_NAME_LENGTH].encode("ascii", "backslashreplace").decode()
