"""What crosses the wire in an attempt. Outcomes, usage and cost follow from these alone."""

from dataclasses import dataclass, field
from typing import Any

from bidbench.ledger.transcript import MAIN as MAIN
from bidbench.ledger.transcript import Lane
from bidbench.reasons import Fact, Reason


@dataclass(frozen=True)
class Prompt:
    """bidbench handed the CLI a user turn."""

    text: str
    # The tools that the bridge offers.
    tools: list[str]


@dataclass(frozen=True)
class Request:
    """The CLI asked the model. It is forwarded unless it ends the attempt."""

    # Counted from 1 in each lane.
    id: int
    conversation: str
    path: str
    body: Any
    # As it is forwarded.
    size_bytes: int = 0


@dataclass(frozen=True)
class Held:
    """The gateway holds a request back, for the rate limit or for money."""

    request: int


@dataclass(frozen=True)
class Sent:
    """A request leaves that was held, or whose last try failed. Its bytes are the same."""

    request: int


@dataclass(frozen=True)
class Aside:
    """The CLI asked for something other than inference. Only a count of tokens is forwarded."""

    method: str
    path: str


@dataclass(frozen=True)
class Response:
    request: int
    status: int
    headers: dict[str, str]
    # The body, when the status is not 200.
    error: str | None = None


@dataclass(frozen=True)
class Frame:
    """The payload of one event of a response's stream."""

    request: int
    data: str


@dataclass(frozen=True)
class Hangup:
    """The connection to the provider ended, or was never made."""

    request: int
    error: str | None = None
    # False if no byte of the request can have reached the provider.
    connected: bool = True


@dataclass(frozen=True)
class ToolCall:
    id: str


@dataclass(frozen=True)
class ToolResult:
    id: str
    text: str
    is_error: bool
    detail: dict[str, Any]


@dataclass(frozen=True)
class State:
    """What the agent left in one of its environments, such as the tables of a world."""

    environment: str
    left: Any


@dataclass(frozen=True)
class Stop:
    """Something off the wire ended the attempt. The code is one of `reasons.attempts`."""

    code: str
    facts: dict[str, Fact] = field(default_factory=dict)

    @classmethod
    def of(cls, reason: Reason) -> "Stop":
        return cls(reason.code, reason.facts)


Event = (
    Prompt
    | Request
    | Held
    | Sent
    | Aside
    | Response
    | Frame
    | Hangup
    | ToolCall
    | ToolResult
    | State
    | Stop
)


@dataclass(frozen=True)
class Entry:
    # Seconds since the attempt began, by a clock that can't be set.
    at_s: float
    lane: Lane
    event: Event
