"""How the verdicts of a case's graders become one."""

from pathlib import Path

import pytest

from bidbench.grading.base import Grader
from bidbench.grading.key import Key
from bidbench.grading.runner import GraderRunner
from bidbench.ledger.grades import Check, Verdict, not_graded
from bidbench.reasons import quoted


class Fixed(Grader):
    load = None

    def __init__(self, weight, score, invariant=False):
        self.weight = weight
        check = Check(label="rule", passed=score == 1, invariant=invariant)
        self.verdict = Verdict(accepted=score == 1, score=score, checks=(check,))

    def grade(self, work):
        return self.verdict


@pytest.mark.parametrize(
    ("graders", "score"),
    [
        ([Fixed(0.1, 1), Fixed(0.2, 1), Fixed(0, 1)], 1),
        ([Fixed(3, 1), Fixed(1, 0.2)], 0.8),
        ([Fixed(1, 0), Fixed(0, 1)], 0),
        ([Fixed(1, 1), Fixed(0, 0.9)], 0),
        ([Fixed(1, 1), Fixed(1, 0.9, invariant=True)], 0),
    ],
)
def test_the_score_is_a_weighted_mean_unless_a_condition_or_an_invariant_fails(graders, score):
    verdict = GraderRunner(None).grade_text(Key(Path(), (), tuple(graders)), "")
    assert (verdict.score, verdict.accepted) == (pytest.approx(score), score == 1)
    assert len(verdict.checks) == len(graders)


@pytest.mark.parametrize("weight", [0, 1])
def test_a_check_that_could_not_run_leaves_the_attempt_ungraded_unless_it_is_void(weight):
    broken = Fixed(weight, 0)
    broken.verdict = not_graded(quoted("It crashed."))

    def beside(other):
        return GraderRunner(None).grade_text(Key(Path(), (), (other, broken)), "")

    assert beside(Fixed(1, 1)) == beside(Fixed(1, 0)) == broken.verdict
    void = beside(Fixed(1, 0, invariant=True))
    assert (void.ungraded, void.blame, void.score) == (None, None, 0)
