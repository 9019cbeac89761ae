"""Loading the private half of a case."""

import hashlib
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from bidbench.errors import InputError
from bidbench.files import CLUTTER, read_json, read_text, read_toml
from bidbench.grading.apply_rules import apply_rules
from bidbench.grading.objects import MAX_DEPTH
from bidbench.grading.pattern import Record, pattern_of
from bidbench.grading.rules import HiddenTests, Rules
from bidbench.grading.scenario import rules as scenario_rules
from bidbench.grading.scenario.fit import rules_for
from bidbench.grading.scenario.plays import PLAYS_FILE
from bidbench.model import validate
from bidbench.suite.case import Case

_FILES = ("expected.json", "rules.toml", "tests.json", "solution.js", "wrong.json")


@dataclass(frozen=True)
class Key:
    """Keys are equal when their files are."""

    folder: Path
    digests: tuple[tuple[str, str], ...]
    # None for a scenario, or a case with hidden tests.
    expected: dict[str, Any] | None = field(compare=False)
    rules: Rules = field(compare=False)
    # `expected` with `rules` applied.
    pattern: Record = field(compare=False)
    tests: HiddenTests | None = field(compare=False)
    solution: str | None = field(compare=False)
    # The name of a mistake to the answer that it leads to.
    wrong: dict[str, Any] = field(compare=False)
    # Goals and invariants. None if only the answer is graded.
    scenario: scenario_rules.Rules | None = field(compare=False, default=None)


def private_folder(suite: Path, case_id: str) -> Path:
    return suite / "graders_private" / case_id


def key_digests(suite: Path, case_id: str) -> dict[str, str]:
    """File name to SHA-256, for every file in the case's private folder or extended from it."""
    folder = private_folder(suite, case_id)
    files = sorted(p for p in folder.rglob("*") if p.is_file() and p.name not in CLUTTER)
    names = [path.relative_to(folder).as_posix() for path in files]
    if scenario_rules.RULES_FILE in names:
        # Loading the key reports the fault. Here it only makes the digests differ.
        with suppress(InputError):
            names += scenario_rules.shared_names(folder)
    return {name: _sha256(folder / name) for name in names}


def load_key(suite: Path, case: Case) -> Key:
    folder = private_folder(suite, case.id)
    digests = key_digests(suite, case.id)
    _check_names(folder, list(digests))
    _check_not_public(suite, case)
    expected, rules, tests, solution, wrong = (
        folder / name if name in digests else None for name in _FILES
    )
    if case.is_scenario and (unread := expected or rules or tests or solution or wrong):
        raise InputError(
            f'{unread}: a scenario has no JSON answer. To grade one, put answer = "json" in '
            "case.toml."
        )
    if not (expected or tests or case.is_scenario):
        raise InputError(
            f"{folder / 'expected.json'}: there is no such file. Put the case's answer in it, "
            "as one JSON object."
        )
    answer = _read_object(expected) if expected else None
    pattern = pattern_of(answer if answer and case.kind == "delivery" else {})
    assert isinstance(pattern, Record)
    key = Key(
        folder=folder,
        digests=tuple(digests.items()),
        expected=answer,
        rules=validate(Rules, read_toml(rules), rules) if rules else Rules(),
        pattern=pattern,
        tests=validate(HiddenTests, _read_object(tests), tests) if tests else None,
        solution=read_text(solution) if solution else None,
        wrong=_read_object(wrong) if wrong else {},
        scenario=rules_for(case, folder),
    )
    _check_kind(case, key)
    if pattern.fields:
        apply_rules(pattern, key.rules, folder / "rules.toml")
    return key


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_names(folder: Path, names: list[str]) -> None:
    """A misnamed rules.toml would otherwise be passed over, and right answers rejected."""
    known = (*_FILES, scenario_rules.RULES_FILE, PLAYS_FILE)
    absent = [name for name in known if name not in names]
    for name in names:
        spelt = name.lower().removesuffix(".txt")
        if re.fullmatch(r"rules\.(?:json|ya?ml|ini)", spelt):
            spelt = "rules.toml"
        near = get_close_matches(spelt, absent, n=1, cutoff=0.88)
        if near and name not in known:
            raise InputError(f"{folder / name}: not a file that is read. Name it {near[0]}.")


def _check_not_public(suite: Path, case: Case) -> None:
    """Rules that are left beside case.toml would be passed over too."""
    stray = suite / "cases" / case.id / "rules.toml"
    if stray.is_file() and read_text(stray) not in case.sources.values():
        raise InputError(f"{stray}: not read here. Move it to {private_folder(suite, case.id)}.")


def _check_kind(case: Case, key: Key) -> None:
    expected, file = key.expected, key.folder / "expected.json"
    if key.tests and (expected is not None or case.kind != "delivery"):
        raise InputError(
            f"{key.folder / 'tests.json'}: only for a delivery case that has no expected.json."
        )
    if expected == {}:
        raise InputError(f"{file}: has no keys, so any answer would pass.")
    says_blocked = expected is not None and expected.get("blocked") is True
    if says_blocked and case.kind != "blocked":
        raise InputError(f'{file}: blocked: is true, so case.toml needs kind = "blocked".')
    if case.kind == "blocked" and not says_blocked:
        raise InputError(f'{file}: blocked: must be true, as case.toml has kind = "blocked".')
    if bare := [name for name, one in key.wrong.items() if not isinstance(one, dict | list | str)]:
        raise InputError(
            f"{key.folder / 'wrong.json'}: {bare[0]}: is not an answer. Put each under the name "
            'of its mistake, such as {"leaves out tax": {"total": 1400}}.'
        )
    applies = {"blocked"} if says_blocked else set()
    if key.pattern.fields:
        applies = set(Rules.model_fields) - {"blocked"}
    if idle := [name for name, value in key.rules if value and name not in applies]:
        raise InputError(f"{key.folder / 'rules.toml'}: {idle[0]}: not for this kind of case.")


def _read_object(file: Path) -> dict[str, Any]:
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
