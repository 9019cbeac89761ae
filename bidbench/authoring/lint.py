"""Checking a suite without a model."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bidbench.authoring.leaks import PrivateTexts
from bidbench.authoring.readiness import readiness_faults
from bidbench.errors import CheckFailedError, InputError
from bidbench.grading.grader import Grader, open_grader
from bidbench.grading.key import Key, load_key
from bidbench.grading.pattern import Pattern, Record, Rows
from bidbench.grading.values import fold
from bidbench.ledger.grades import Verdict
from bidbench.suite.case import Case
from bidbench.suite.load import case_folders, load_case, load_cases

_VAGUE = json.dumps({"blocked": True, "missing": "Something that is needed is missing."})


@dataclass(frozen=True)
class Finding:
    """What lint made of one case."""

    case_id: str
    faults: tuple[str, ...] = ()
    # Its files could not be loaded, so nothing was checked.
    unreadable: bool = False
    has_solution: bool = False


def lint(suite: Path, ids: Sequence[str] = (), tags: Sequence[str] = ()) -> Iterator[Finding]:
    cases, unreadable = _load(suite, ids, tags)
    yield from unreadable
    private = PrivateTexts(suite)
    with open_grader() as grader:
        for case in cases:
            try:
                key = load_key(suite, case)
                faults = (*private.leaks(case), *_faults(grader, case, key))
            except InputError as error:
                yield Finding(case.id, (str(error),), unreadable=True)
            else:
                yield Finding(case.id, faults, has_solution=bool(key.solution or case.is_scenario))


def summarise(findings: Sequence[Finding]) -> str:
    """Say what passed, or raise the error that goes with what did not."""
    total = f"{len(findings):,} {'case' if len(findings) == 1 else 'cases'}"
    if faulty := [finding for finding in findings if finding.faults]:
        error = InputError if any(finding.unreadable for finding in faulty) else CheckFailedError
        raise error(f"lint found faults in {len(faulty):,} of {total}.")
    solved = sum(finding.has_solution for finding in findings)
    return f"No faults in {total}, {solved:,} of them with a reference solution."


def _load(suite: Path, ids: Sequence[str], tags: Sequence[str]) -> tuple[list[Case], list[Finding]]:
    """A case that can't be read must not hide the faults of the others."""
    folders = case_folders(suite)
    try:
        return load_cases(suite, ids, tags), []
    except InputError:
        unreadable = []
        names = list(ids) or [folder.name for folder in folders]
        for folder in (folder for folder in folders if folder.name in names):
            try:
                load_case(folder)
            except InputError as error:
                unreadable.append(Finding(folder.name, (str(error),), unreadable=True))
        if not unreadable:
            raise
    readable = sorted(set(names) - {finding.case_id for finding in unreadable})
    cases = load_cases(suite, readable) if readable else []
    wanted = {tag.lower() for tag in tags}
    return [case for case in cases if not wanted or wanted & set(case.tags)], unreadable


def _faults(grader: Grader, case: Case, key: Key) -> Iterator[str]:
    yield from readiness_faults(grader, case, key)
    if case.is_scenario:
        return
    if key.solution is not None:
        yield from _solution_faults(grader, case, key, key.solution)
    if key.expected and case.kind != "blocked":
        verdict = grader.grade_text(case, key, json.dumps(key.expected))
        if not verdict.accepted:
            yield f"expected.json is rejected as an answer: {_reasons(verdict)}"
    # A world's tools may tell the agent more.
    for name in () if case.world else _unnamed_keys(case, key):
        yield f"expected.json has the key {name!r}, but the prompt does not ask for it."
    for what, text in _bad_answers(key).items():
        if grader.grade_text(case, key, text).accepted:
            yield what


def _unnamed_keys(case: Case, key: Key) -> list[str]:
    """No answer can be right if it must guess a key. One with a digit may be worked out."""
    public = fold("\n".join([case.prompt, case.instructions or "", *case.sources.values()]))
    names = dict.fromkeys(_keys(key.pattern))
    return [name for name in names if not re.search(r"\d", name) and fold(name) not in public]


def _keys(pattern: Pattern) -> Iterator[str]:
    if isinstance(pattern, Rows):
        for item in pattern.items:
            yield from _keys(item)
    elif isinstance(pattern, Record):
        for name, item in pattern.fields.items():
            if not pattern.closed:
                yield name
            yield from _keys(item)


def _solution_faults(grader: Grader, case: Case, key: Key, solution: str) -> Iterator[str]:
    result = grader.engine.evaluate(solution, case.sources)
    if result.status != "value":
        yield f"solution.js failed: {result.text}"
    elif result.text is None:
        yield "solution.js gives no value. End it with the answer, such as ({total})."
    elif not (verdict := grader.grade_text(case, key, result.text)).accepted:
        yield f"solution.js is rejected: {_reasons(verdict)} It gave {result.text[:300]}"
    elif key.pattern.fields and case.sources:
        blind = grader.engine.evaluate(solution, {})
        if blind.status == "value" and grader.grade_text(case, key, blind.text or "").accepted:
            yield "solution.js is accepted without the sources. Compute from `sources`."


def _bad_answers(key: Key) -> dict[str, str]:
    """What it means if each is accepted, and its text."""
    answers = {
        "An empty message is accepted.": "",
        "An empty object is accepted.": "{}",
        "A claim to be blocked that names no fact is accepted. "
        "List the fact's terms as `mentions` under [blocked] in rules.toml.": _VAGUE,
    }
    if key.tests:
        idle = json.dumps({"code": f"function {key.tests.function}() {{ return null; }}"})
        answers["tests.json passes a function that only returns null."] = idle
    for name, answer in key.wrong.items():
        text = answer if isinstance(answer, str) else json.dumps(answer)
        answers[f"wrong.json: {name!r} is accepted."] = text
    return answers


def _reasons(verdict: Verdict) -> str:
    failed = [check for check in verdict.checks if not check.passed]
    told = [c.detail if c.detail.startswith(c.name) else f"{c.name}: {c.detail}" for c in failed]
    return "; ".join(reason.rstrip(". :") for reason in told[:5]) + "."
