"""What grading leaves in a run. None of it may give a private answer away."""

from typing import Annotated, Literal

from pydantic import Field

from bidbench.model import Frozen
from bidbench.reasons import Reason

# The reason of a check that a clock ended, which a faster or slower machine may not repeat.
BY_CLOCK = "code_out_of_time"
# The code of a failed check that changes no score, and that a reader should look into.
FLAGGED = "test_setup_changed"


class Check(Frozen):
    # Text is a name from the case or the answer, such as a rule's or a key's.
    label: str | Reason
    passed: bool
    # What the agent gave and how it is wrong. Never what was expected.
    reason: Reason | None = None
    # A rule that must always hold, as opposed to a goal that can be missed.
    invariant: bool = False

    @property
    def name(self) -> str:
        return str(self.label)

    @property
    def detail(self) -> str:
        return str(self.reason or "")


def check(label: str | Reason, fault: Reason | None, invariant: bool = False) -> Check:
    """A check that passes unless there is a fault."""
    return Check(label=label, passed=fault is None, reason=fault, invariant=invariant)


class Verdict(Frozen):
    # For a forecast: the output is valid, whatever its error.
    accepted: bool
    # Without partial credit, 1 if accepted and else 0.
    score: Annotated[float, Field(ge=0, le=1)] = Field(
        default_factory=lambda fields: float(fields.get("accepted", False))
    )
    checks: tuple[Check, ...]
    # Forecasts: `error` if valid and `baseline_error`; for bidders also `covered` and `actual`.
    metrics: dict[str, float] = {}
    # Who failed, where the record shows it: agent, caller, case or infrastructure.
    blame: str | None = None
    # Why the work could not be graded, through no fault of the agent's. The attempt is then lost:
    # neither a pass nor the model's failure. `not_graded` makes such a verdict.
    ungraded: Reason | None = None
    # A model decided it, in whole or in part.
    model_judged: bool = False

    @property
    def met_a_clock(self) -> bool:
        why = self.ungraded
        while why and why.cause:
            why = why.cause
        if why and why.code in ("check_too_slow", "time_limit"):
            return True
        timed = (BY_CLOCK, "tests_stopped")
        return any(one.reason and one.reason.code in timed for one in self.checks)

    @property
    def flagged(self) -> bool:
        return any(one.reason and one.reason.code == FLAGGED for one in self.checks)

    @property
    def broke_invariant(self) -> bool:
        return any(one.invariant and not one.passed for one in self.checks)


def not_graded(why: Reason, blame: Literal["case", "infrastructure"] = "case") -> Verdict:
    """For a grader whose own check could not run."""
    return Verdict(accepted=False, checks=(), blame=blame, ungraded=why)


class Grades(Frozen):
    """One pass of the grader over every finished attempt."""

    # Of the file as it is stored. The checks of format 1 are quoted sentences.
    format: Literal[1, 2] = 2
    grader_version: str
    # Case id to private file name to digest, for the graders that this pass used.
    graders: dict[str, dict[str, str]]
    # Case id to name to version, for the graders that came from other packages.
    plugins: dict[str, dict[str, int]] = {}
    verdicts: dict[str, Verdict]
