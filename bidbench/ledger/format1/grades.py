"""Grades of format 1, which stored sentences and had no score."""

from bidbench.ledger.grades import Check, Grades, Verdict
from bidbench.model import Frozen
from bidbench.reasons import quoted

# The private files that its graders read.
FILES_OF_FORMAT_1 = (
    "expected.json",
    "tests.json",
    "rules.toml",
    "solution.js",
    "wrong.json",
    "scenario.toml",
    "plays.toml",
)


class CheckV1(Frozen):
    name: str
    passed: bool
    detail: str = ""
    invariant: bool = False


class VerdictV1(Frozen):
    accepted: bool
    checks: tuple[CheckV1, ...]
    metrics: dict[str, float] = {}
    blame: str | None = None


class GradesV1(Frozen):
    grader_version: str
    graders: dict[str, dict[str, str]]
    verdicts: dict[str, VerdictV1]


def upgrade_grades(old: GradesV1) -> Grades:
    verdicts = {
        attempt: Verdict(
            accepted=verdict.accepted,
            checks=tuple(map(upgrade_check, verdict.checks)),
            metrics=verdict.metrics,
            blame=verdict.blame,
        )
        for attempt, verdict in old.verdicts.items()
    }
    return Grades(
        format=1, grader_version=old.grader_version, graders=old.graders, verdicts=verdicts
    )


def upgrade_check(old: CheckV1) -> Check:
    reason = quoted(old.detail) if old.detail else None
    return Check(label=quoted(old.name), passed=old.passed, reason=reason, invariant=old.invariant)
