"""Applying rules.toml to an expected answer. A rule that would do nothing is an error."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bidbench.errors import InputError
from bidbench.grading.pattern import ListPattern, ObjectPattern, Pattern, Scalar
from bidbench.grading.rules import AnswerRules
from bidbench.values.words import fold


def apply_rules(pattern: ObjectPattern, rules: AnswerRules, file: Path) -> None:
    for path in rules.unordered:
        for rows in _targets(pattern, path, ListPattern, f"{file}: unordered"):
            assert isinstance(rows, ListPattern)
            rows.unordered = True
    for path in rules.closed:
        for record in _targets(pattern, path, ObjectPattern, f"{file}: closed"):
            assert isinstance(record, ObjectPattern)
            record.closed = True
    for path in _most_specific_last(rules.tolerance):
        for scalar in _scalars(pattern, path, (int, float), f"{file}: tolerance"):
            scalar.tolerance = rules.tolerance[path]
    for path in _most_specific_last(rules.units):
        for scalar in _scalars(pattern, path, (int, float), f"{file}: units"):
            scalar.unit = rules.units[path]
    _apply_aliases(pattern, rules, file)


def _most_specific_last(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: (path.count("."), -path.count("*")))


def _apply_aliases(pattern: ObjectPattern, rules: AnswerRules, file: Path) -> None:
    for path, table in rules.aliases.items():
        spellings = {fold(value): others for value, others in table.items()}
        scalars = _scalars(pattern, path, (str,), f"{file}: aliases")
        for scalar in scalars:
            scalar.aliases += spellings.get(fold(str(scalar.value)), ())
        if table and scalars and not any(fold(str(s.value)) in spellings for s in scalars):
            raise InputError(
                f"{file}: aliases.{path}: no entry is for a value in expected.json. Write the "
                "expected value on the left, and its other spellings on the right."
            )


def _scalars(root: ObjectPattern, path: str, types: tuple[type, ...], where: str) -> list[Scalar]:
    found = [leaf for target in _found(root, path, where) for leaf in _leaves(target)]
    fitting = [leaf for leaf in found if type(leaf.value) in types]
    if not fitting and not all(map(_is_empty, found)):
        kind = "text" if str in types else "number"
        raise InputError(f"{where}: {path!r} leads to no {kind} in expected.json.")
    return fitting


def _targets(root: ObjectPattern, path: str, kind: type[Pattern], where: str) -> list[Pattern]:
    found = [target for target in _found(root, path, where) if not _is_empty(target)]
    if not all(isinstance(target, kind) for target in found):
        name = "a list" if kind is ListPattern else "an object"
        raise InputError(f"{where}: {path!r} is not {name} in expected.json.")
    return found


def _found(root: ObjectPattern, path: str, where: str) -> list[Pattern]:
    if found := list(_select(root, path)):
        return found
    raise InputError(
        f"{where}: {path!r} matches nothing in expected.json. A path is keys joined by dots, "
        "with * for every item of a list, such as rows.*.amount."
    )


def _select(pattern: Pattern, path: str) -> Iterator[Pattern]:
    # Nothing can be said of a path into a list that this answer leaves empty.
    if not path or _is_empty(pattern):
        yield pattern
        return
    for name, child in _children(pattern):
        for step in {name, "*"}:
            if path == step or path.startswith(f"{step}."):
                yield from _select(child, path[len(step) + 1 :])


def _children(pattern: Pattern) -> list[tuple[str, Pattern]]:
    if isinstance(pattern, ListPattern):
        return [(str(index), item) for index, item in enumerate(pattern.items)]
    return list(pattern.fields.items()) if isinstance(pattern, ObjectPattern) else []


def _leaves(pattern: Pattern) -> Iterator[Scalar]:
    if isinstance(pattern, Scalar):
        yield pattern
    for _, child in _children(pattern):
        yield from _leaves(child)


def _is_empty(pattern: Pattern) -> bool:
    return pattern.value is None if isinstance(pattern, Scalar) else not _children(pattern)
