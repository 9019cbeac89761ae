"""What may cross the wire. A set of rules is one module that defines `RULES`.

Another package adds its own through the `bidbench.rules` entry points.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bidbench.errors import InputError
from bidbench.ledger import events
from bidbench.ledger.outcomes import Outcome
from bidbench.ledger.transcript import Call, Ran, Replied
from bidbench.plugins import kinds
from bidbench.reasons import Reason
from bidbench.replay.api import ParsedRequest, ShownResult
from bidbench.replay.conversations import Conversation, Conversations
from bidbench.replay.exchange import Exchange
from bidbench.replay.meter import Meter
from bidbench.replay.terms import Terms


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: Reason | None = None
    # For `rate_limited`: the wait that the provider asked for.
    reset_s: float | None = None


@dataclass
class SoFar:
    """All that a rule may look at."""

    terms: Terms
    meter: Meter
    conversations: Conversations
    now_s: float = 0

    @property
    def elapsed_s(self) -> float:
        """The agent's own time, which the deadline and the latency count."""
        return self.elapsed_at(self.now_s)

    def elapsed_at(self, now_s: float) -> float:
        return max(0, round(self.conversations.elapsed_s(now_s) - self.meter.waited_s(now_s), 6))


@dataclass(frozen=True)
class NewRequest:
    conversation: Conversation
    parsed: ParsedRequest


@dataclass(frozen=True)
class RequestResult:
    """One tool result in a new request."""

    call: Call
    shown: ShownResult
    # As an earlier request showed it.
    before: ShownResult | None
    # The bridge never saw the call, and the CLI gave this result itself.
    run_by_cli: bool


T = TypeVar("T")
# A rule changes nothing. It returns how the attempt ends, or None if it may go on.
Rule = Callable[[SoFar, T], Ending | None]


@dataclass(frozen=True)
class Rules:
    """A list of rules for each moment. The first that objects ends the attempt."""

    name: str
    on_event: Sequence[Rule[events.Event]]
    # A request is looked at in this order: as it arrives, once read, result by result, and last
    # before it leaves.
    on_arrival: Sequence[Rule[events.Request]]
    on_request: Sequence[Rule[NewRequest]]
    on_shown_result: Sequence[Rule[RequestResult]]
    on_sending: Sequence[Rule[NewRequest]]
    # Whenever a response begins, names its model, fails, stops or closes.
    on_response: Sequence[Rule[Exchange]]
    on_tool_call: Sequence[Rule[events.ToolCall]]
    on_tool_result: Sequence[Rule[Ran]]
    ends_turn: Callable[[Exchange, Replied], bool]
    # Before the meaning that a Stop has under any rules.
    on_stop: Sequence[Rule[events.Stop]] = ()
    # Why a request is answered with an error and not forwarded. The attempt goes on.
    refusal: Callable[[SoFar, ParsedRequest | None], Reason | None] = lambda so_far, parsed: None
    # Whether a response that went wrong is for its sender to deal with. The attempt goes on.
    is_left_to_sender: Callable[[Exchange], bool] = lambda exchange: False
    # The CLI has tools and conversations of its own, and says itself when it has finished.
    cli_leads: bool = False


def find_rules(name: str) -> Rules:
    known: Sequence[Rules] = kinds(__name__, "RULES", "bidbench.rules")
    for rules in known:
        if rules.name == name:
            return rules
    raise InputError(f"rules: none are named {name!r:.80}. Install the package that has them.")
