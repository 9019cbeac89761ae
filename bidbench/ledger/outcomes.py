"""The one table of how an attempt can end, why, and what dispatch does next."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Outcome = Literal[
    "completed",
    "refusal",
    "deadline",
    "response_limit",
    "output_limit",
    "tool_limit",
    "cost_limit",
    "sandbox_limit",
    "client_limit",
    "connection_failed",
    "provider_error",
    "rate_limited",
    "account_failed",
    "machine_failed",
    "interrupted",
    "violation",
    "unclassified",
]
Cause = Literal["model", "budget", "infrastructure", "harness", "unknown"]
STRIKES_TO_STOP = 3


class Meaning(NamedTuple):
    cause: Cause | None
    dispatch: Literal["go", "strike", "pause", "stop", "alarm"]


OUTCOMES: dict[Outcome, Meaning] = {
    "completed": Meaning(None, "go"),
    "refusal": Meaning("model", "go"),
    "deadline": Meaning("budget", "go"),
    "response_limit": Meaning("budget", "go"),
    "output_limit": Meaning("budget", "go"),
    "tool_limit": Meaning("budget", "go"),
    "cost_limit": Meaning("budget", "go"),
    "sandbox_limit": Meaning("budget", "go"),
    "client_limit": Meaning("budget", "go"),
    "connection_failed": Meaning("infrastructure", "strike"),
    "provider_error": Meaning("infrastructure", "strike"),
    "rate_limited": Meaning("infrastructure", "pause"),
    "account_failed": Meaning("infrastructure", "stop"),
    "machine_failed": Meaning("infrastructure", "stop"),
    "interrupted": Meaning("infrastructure", "go"),
    "violation": Meaning("harness", "alarm"),
    "unclassified": Meaning("unknown", "alarm"),
}


def outcome_word(outcome: Outcome) -> str:
    """A reader takes "completed" for "passed", and the answer may be wrong."""
    return "answered" if outcome == "completed" else outcome


def tally(counts: Iterable[tuple[Outcome, int]]) -> str:
    return ", ".join(f"{count:,} {outcome_word(outcome)}" for outcome, count in counts)
