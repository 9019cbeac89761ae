"""How an attempt went and which cases failed, in the words that every output shares."""

from collections import Counter
from collections.abc import Iterable

from bidbench.ledger.grades import Check
from bidbench.report.words import percent, spaced
from bidbench.stats.figures import broke_invariant
from bidbench.stats.measures import grouped
from bidbench.stats.rows import Row
from bidbench.suite.case import Case
from bidbench.text import count, some


def result_of(row: Row, case: Case) -> str:
    """Such as `passed`, `wrong answer` or `deadline`."""
    result = _result(row, case)
    if row.model_judged:
        result += " (model-judged)"
    if row.verdict and row.verdict.flagged:
        result += " (flagged)"
    return result


def _result(row: Row, case: Case) -> str:
    if row.accepted is None:
        return "running" if row.running else "ungraded" if row.outcome else "never started"
    if broke_invariant(row):
        return "broke an invariant"
    if row.outcome != "completed":
        return spaced(str(row.outcome))
    if row.grader_failed:
        return "could not be graded"
    if row.kind.endswith("forecast"):
        return "valid" if row.accepted else "invalid"
    credit = "" if row.score == row.accepted else f", scoring {percent(row.score)}"
    if row.accepted:
        return f"passed{credit}"
    return ("missed a goal" if case.is_scenario else "wrong answer") + credit


def findings(row: Row) -> list[Check]:
    """The failed checks, invariants first. How an attempt ended is not the grader's finding."""
    checks = row.verdict.checks if row.verdict else ()
    failed = (c for c in checks if not c.passed and (c.invariant or row.outcome == "completed"))
    return sorted(failed, key=lambda check: not check.invariant)


def finding_text(check: Check) -> str:
    # A finding about a field begins with the field's name.
    if check.detail.startswith((f"{check.name}:", f"{check.name}.")):
        return check.detail
    return ": ".join(filter(None, (check.name, check.detail)))


def failure_mark(check: Check) -> str:
    """What stands beside the step that a finding points to."""
    return f"{'Broke the invariant' if check.invariant else 'Missed the goal'}: {check.name}"


def ending_of(row: Row) -> str:
    """Why an attempt did not complete or could not be graded, or nothing."""
    if row.cause in (None, "wrong_answer"):
        return ""
    if row.outcome == "completed":
        return f"It could not be graded: {row.detail}"
    return f"It ended as {row.outcome}{f': {row.detail}' if row.detail else ''}"


def replacement_note(row: Row) -> str:
    return f"It replaces {count(len(row.replaces), 'lost attempt')}: {some(row.replaces)}."


def failed_cases(rows: Iterable[Row]) -> dict[str, Counter[str]]:
    """Each case's failed attempts by setting, with the case that has most of them first."""
    cases = grouped((row for row in rows if row.accepted is False), lambda row: row.case)
    ranked = sorted(cases.items(), key=lambda item: -len(item[1]))
    return {case: Counter(row.setting for row in failed) for case, failed in ranked}
