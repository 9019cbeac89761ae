"""What a run shows about its suite: cases that separate no settings, and keys that look wrong."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from bidbench.grading.base import Work
from bidbench.isolation.js import BlockingEngine
from bidbench.report.audited import Audited
from bidbench.report.expected import graded_key
from bidbench.stats.forecasts import FORECAST_KINDS
from bidbench.stats.rows import Row, replay_of
from bidbench.text import count

# After any other cause of failure, an attempt says nothing of its case.
_TELLING = (None, "wrong_answer", "model", "budget")
Attempt = tuple[Audited, Row]


@dataclass(frozen=True)
class Agreement:
    """It holds no answer, since one that most attempts agree on may well be the right one."""

    case: str
    agreeing: int
    attempts: int
    # One of the attempts that agree.
    run: str
    attempt: str


@dataclass(frozen=True)
class SuiteHealth:
    """Cases by id."""

    always_passed: list[str] = field(default_factory=list)
    always_failed: list[str] = field(default_factory=list)
    same_wrong_answer: list[Agreement] = field(default_factory=list)
    # Most attempts were wrong, but the graders that would compare them were not found.
    not_compared: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CaseGroup:
    """One of the lists, as every output words it."""

    # Its name among the grid's filters.
    flag: str
    title: str
    advice: str
    # Case id to a remark.
    cases: dict[str, str]


def health_of(runs: Sequence[Audited]) -> SuiteHealth:
    """Runs that had different cases or graders under one id say nothing of that id."""
    health = SuiteHealth()
    with closing(BlockingEngine()) as engine:
        for case, attempts in sorted(_by_case(runs).items()):
            telling = [a for a in attempts if a[1].accepted is not None and a[1].cause in _TELLING]
            results = {row.accepted for _, row in telling}
            # A setting that was dropped has no attempt at the cases that it never saw.
            everyone = {(run.name, s.name) for run, _ in attempts for s in run.settings}
            if len(results) == 1 and _settings(telling) == everyone:
                (health.always_passed if True in results else health.always_failed).append(case)
            wrong = [(run, row) for run, row in telling if row.cause == "wrong_answer"]
            most = max(2, len(telling) // 2 + 1)
            agreeing = _agreeing(wrong, most, engine) if len(wrong) >= most else []
            if agreeing is None:
                health.not_compared.append(case)
            elif agreeing:
                run, row = agreeing[0]
                health.same_wrong_answer.append(
                    Agreement(case, len(agreeing), len(telling), run.name, row.attempt)
                )
    return health


def case_groups(health: SuiteHealth) -> list[CaseGroup]:
    """Those that hold any case, the most urgent first."""
    groups = [
        CaseGroup(
            "agreed",
            "Most attempts give the same wrong answer",
            "The expected answer may be wrong, or the question may allow theirs.",
            {
                one.case: f"{one.agreeing:,} of {count(one.attempts, 'attempt')}"
                for one in health.same_wrong_answer
            },
        ),
        CaseGroup(
            "uncompared",
            "Most attempts are wrong, and their answers were not compared",
            "That needs the graders. Give --suite.",
            dict.fromkeys(health.not_compared, ""),
        ),
        CaseGroup(
            "never",
            "Every setting fails",
            "They are too hard for these settings or their budgets, unclear, or wrongly graded.",
            dict.fromkeys(health.always_failed, ""),
        ),
        CaseGroup(
            "always",
            "Every setting passes",
            "They can catch a regression, but they don't tell these settings apart.",
            dict.fromkeys(health.always_passed, ""),
        ),
    ]
    return [group for group in groups if group.cases]


def _by_case(runs: Sequence[Audited]) -> dict[str, list[Attempt]]:
    cases: dict[str, list[Attempt]] = {}
    versions: dict[str, set[tuple[str, str] | None]] = {}
    for run in runs:
        for case in run.folder.cases:
            versions.setdefault(case, set()).add(run.version_of(case) if runs[1:] else None)
        for row in run.rows:
            # A forecast passes by being well formed.
            if row.kind not in FORECAST_KINDS:
                cases.setdefault(row.case, []).append((run, row))
    return {case: attempts for case, attempts in cases.items() if len(versions[case]) == 1}


def _settings(attempts: Sequence[Attempt]) -> set[tuple[str, str]]:
    return {(run.name, row.setting) for run, row in attempts}


def _agreeing(wrong: Sequence[Attempt], most: int, engine: BlockingEngine) -> list[Attempt] | None:
    """At least `most` attempts that make one mistake, or none. None if that can't be told."""
    run, row = wrong[0]
    key = graded_key(run.folder, run.suite, run.folder.cases[row.case])
    if key is None:
        return None
    works = [Work(replay_of(run.folder, row).transcript, engine) for run, row in wrong]
    groups = _groups(works, lambda a, b: any(g.same_mistake(a, b) for g in key.graders), most)
    return next(([wrong[n] for n in group] for group in groups if len(group) >= most), [])


def _groups(
    works: Sequence[Work], same: Callable[[Work, Work], bool], least: int
) -> Iterator[list[int]]:
    """Indexes of works that are like a first one, while enough are left to make up `least`."""
    left = list(range(len(works)))
    while len(left) >= least:
        first, *others = left
        alike = [n for n in others if same(works[first], works[n])]
        yield [first, *alike]
        left = sorted({*others} - {*alike})
