"""Checking a suite without a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bidbench.authoring.leaks import PrivateTexts
from bidbench.authoring.unused import UnusedFiles
from bidbench.errors import CheckFailedError, InputError
from bidbench.grading.base import Examples, Grader, Trial
from bidbench.grading.key import Key, load_key
from bidbench.grading.runner import GraderRunner, open_grader
from bidbench.grading.text.grader import MessageGrader
from bidbench.grading.unread import NOTES
from bidbench.ledger.grades import Verdict
from bidbench.suite.case import Case
from bidbench.suite.choosing import named
from bidbench.suite.load import case_folders, load_case, load_cases
from bidbench.text import count


@dataclass(frozen=True)
class LintResult:
    """What lint made of one case."""

    # Empty for what lies outside every case.
    case_id: str
    faults: tuple[str, ...] = ()
    # Its files could not be loaded, so nothing was checked.
    unreadable: bool = False
    has_solution: bool = False
    # A sentence for each file that nothing uses. These are no faults.
    unused: tuple[str, ...] = ()


def lint(suite: Path, ids: Sequence[str] = (), tags: Sequence[str] = ()) -> Iterator[LintResult]:
    cases, unreadable = _load(suite, ids, tags)
    yield from unreadable
    private, files = PrivateTexts(suite), UnusedFiles(suite)
    is_whole = not (ids or tags or unreadable)
    with open_grader() as runner:
        for case in cases:
            try:
                key = load_key(suite, case)
                examples = [grader.examples() for grader in key.graders]
                faults = (
                    *private.leaks(case),
                    *dict.fromkeys(_faults(runner, case, key, examples)),
                )
            except InputError as error:
                is_whole = False
                yield LintResult(case.id, (str(error),), unreadable=True)
            else:
                solved = any(one.script or one.plays or one.command for one in examples)
                unused = tuple(files.of_case(case.id, key))
                yield LintResult(case.id, faults, has_solution=solved, unused=unused)
    if is_whole and (unused := tuple(files.of_suite(case.id for case in cases))):
        yield LintResult("", unused=unused)


def summarise(findings: Sequence[LintResult]) -> str:
    """Say what passed, or raise the error that goes with what did not."""
    total = count(sum(bool(finding.case_id) for finding in findings), "case")
    if faulty := [finding for finding in findings if finding.faults]:
        error = InputError if any(finding.unreadable for finding in faulty) else CheckFailedError
        raise error(f"lint found faults in {len(faulty):,} of {total}.")
    told = f"No faults in {total}."
    if solved := sum(finding.has_solution for finding in findings):
        told = f"No faults in {total}, {solved:,} of them with a reference solution."
    if unused := sum(len(finding.unused) for finding in findings):
        told += (
            f" {count(unused, 'file is', 'files are')} not used. Put a source under [sources] in "
            f"case.toml, and what is only for people in a folder named {NOTES}/."
        )
    return told


def _load(
    suite: Path, ids: Sequence[str], tags: Sequence[str]
) -> tuple[list[Case], list[LintResult]]:
    """A case that can't be read must not hide the faults of the others."""
    folders = case_folders(suite)
    try:
        return load_cases(suite, ids, tags), []
    except InputError:
        unreadable = []
        names = named({folder.name for folder in folders}, ids, suite / "cases")
        for folder in (folder for folder in folders if folder.name in names):
            try:
                load_case(folder)
            except InputError as error:
                unreadable.append(LintResult(folder.name, (str(error),), unreadable=True))
        if not unreadable:
            raise
    readable = sorted(names - {finding.case_id for finding in unreadable})
    cases = load_cases(suite, readable) if readable else []
    wanted = {tag.lower() for tag in tags}
    return [case for case in cases if not wanted or wanted & set(case.tags)], unreadable


def _faults(
    runner: GraderRunner, case: Case, key: Key, examples: Sequence[Examples]
) -> Iterator[str]:
    offline = replace(key, graders=tuple(one for one in key.graders if not one.asks_a_model))
    trial = Trial(runner.engine, partial(runner.grade, offline), runner.python)
    beside = [grader for grader in key.graders if isinstance(grader, MessageGrader)]
    for grader, own in zip(key.graders, examples, strict=True):
        if not grader.asks_a_model:
            yield from _example_faults(case, grader, beside, own, trial)
        yield from grader.faults(trial)
    if runner.grade_text(key, "").accepted:
        yield "An empty message is accepted."


def _example_faults(
    case: Case, grader: Grader, beside: Sequence[Grader], examples: Examples, trial: Trial
) -> Iterator[str]:
    """A wrong answer need only be rejected by `grader` or by one of those `beside` it."""

    def verdict_on(text: str) -> Verdict:
        return grader.grade(trial.work(text))

    if examples.script is not None:
        result = trial.engine.evaluate(examples.script, case.sources)
        if result.status != "value":
            yield f"solution.js failed: {result.text}"
        elif result.text is None:
            yield "solution.js gives no value. End it with the answer, such as ({total})."
        elif not (verdict := verdict_on(result.text)).accepted:
            yield f"solution.js is rejected: {_reasons(verdict)} It gave {result.text[:300]}"
    answer, name = examples.answer, examples.answer_name
    if answer is not None and name and not (verdict := verdict_on(answer)).accepted:
        yield f"{name} is rejected as an answer: {_reasons(verdict)}"
    for name, text in examples.wrong.items():
        if all(one.grade(trial.work(text)).accepted for one in (grader, *beside)):
            yield f"{name} is accepted."


def _reasons(verdict: Verdict) -> str:
    failed = [check for check in verdict.checks if not check.passed]
    told = [f"{check.name}: {check.detail}" for check in failed]
    told += [str(verdict.ungraded)] if verdict.ungraded else []
    return "; ".join(reason.rstrip(". :") for reason in told[:5]) + "."
