"""What grading leaves in a run. None of it may give a private answer away."""

from bidbench.model import Frozen


class Check(Frozen):
    name: str
    passed: bool
    # What the agent gave and how it is wrong. Never what was expected.
    detail: str = ""
    # A rule that must always hold, as opposed to a goal that can be missed.
    invariant: bool = False


class Verdict(Frozen):
    # For a forecast: the output is valid, whatever its error.
    accepted: bool
    checks: tuple[Check, ...]
    # Forecasts: `error` if valid and `baseline_error`; for bidders also `covered` and `actual`.
    metrics: dict[str, float] = {}
    # Who failed, where the record shows it: agent, caller, case or infrastructure.
    blame: str | None = None

    @property
    def score(self) -> float:
        return float(self.accepted)


class Grades(Frozen):
    """One pass of the grader over every finished attempt."""

    grader_version: str
    # Case id to private file name to SHA-256, for the graders that this pass used.
    graders: dict[str, dict[str, str]]
    verdicts: dict[str, Verdict]
