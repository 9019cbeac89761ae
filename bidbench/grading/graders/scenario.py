"""Holding what an agent did and said to a scenario's goals and invariants."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bidbench.grading.base import Examples, Grader, Trial, Work
from bidbench.grading.scenario.fit import rules_for
from bidbench.grading.scenario.plays import PLAYS_FILE, Play, Plays, load_plays
from bidbench.grading.scenario.rules import RULES_FILE, ScenarioRules, shared_names
from bidbench.grading.scenario.verdict import blame_for_miss, grade_scenario
from bidbench.ledger.grades import Verdict
from bidbench.suite.case import Case


@dataclass
class ScenarioGrader(Grader):
    name = "scenario"
    files = (RULES_FILE, PLAYS_FILE)

    case: Case
    folder: Path
    rules: ScenarioRules

    def __post_init__(self) -> None:
        # Keeping to the rules earns nothing beside a JSON answer, or where there is no goal.
        self.weight = float(self.case.answers_in_text and bool(self.rules.goals))

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        rules = rules_for(case, folder)
        return None if rules is None else cls(case, folder, rules)

    @classmethod
    def why_unused(cls, case: Case, folder: Path) -> str | None:
        file = folder / RULES_FILE
        if not case.answers_in_text:
            return None
        if file.exists():
            return f"{file}: goals: give at least one, or doing nothing would pass."
        if not case.is_scenario:
            return None
        return (
            f"{file}: a scenario needs this file of goals and invariants. To grade a JSON "
            'answer in its place, put answer = "json" in case.toml.'
        )

    @classmethod
    def shared_files(cls, folder: Path) -> Iterable[str]:
        return shared_names(folder) if (folder / RULES_FILE).is_file() else ()

    def grade(self, work: Work) -> Verdict:
        return grade_scenario(self.case, self.rules, work.transcript)

    def grade_incomplete(self, work: Work) -> Verdict:
        """It reaches no goal, but it can have broken an invariant."""
        checks = tuple(check for check in self.grade(work).checks if check.invariant)
        return Verdict(accepted=False, checks=checks)

    def blame(self, work: Work) -> str | None:
        return blame_for_miss(self.case, self.rules, work.transcript)

    def examples(self) -> Examples:
        idle = Plays(careful=Play()) if self.weight else None
        return Examples(plays=load_plays(self.folder) or idle)

    def faults(self, trial: Trial) -> Iterable[str]:
        # It brings in the agent's tools, which grading has no need of.
        from bidbench.grading.scenario.readiness import readiness_faults

        plays = load_plays(self.folder)
        return readiness_faults(self.case, self.rules, plays, trial, needs_play=bool(self.weight))


GRADER = ScenarioGrader
