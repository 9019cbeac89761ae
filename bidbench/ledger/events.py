"""What crosses the wire in an attempt. Outcomes, usage and cost follow from these alone."""

from dataclasses import dataclass
from typing import Any, Literal

from bidbench.ledger.transcript import Lane


@dataclass(frozen=True)
class Prompt:
    """bidbench handed the CLI a user turn."""

    text: str
    # The tools that the bridge offers.
    tools: list[str]


@dataclass(frozen=True)
class Request:
    """The CLI asked the model. It is forwarded unless it ends the attempt."""

    path: str
    body: Any


@dataclass(frozen=True)
class Aside:
    """The CLI asked for something other than inference, which is never forwarded."""

    method: str
    path: str


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]
    # The body, when the status is not 200.
    error: str | None = None


@dataclass(frozen=True)
class Frame:
    """The payload of one event of a response's stream."""

    data: str


@dataclass(frozen=True)
class Hangup:
    """The connection to the provider ended, or was never made."""

    error: str | None = None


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
    """The tables of the case's world, after a turn."""

    tables: dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Stop:
    """Something off the wire ended the attempt."""

    reason: Literal["done", "deadline", "context", "unshowable", "fault"]
    detail: str = ""


Event = Prompt | Request | Aside | Response | Frame | Hangup | ToolCall | ToolResult | State | Stop


@dataclass(frozen=True)
class Entry:
    # Seconds since the attempt began, by a clock that can't be set.
    at_s: float
    lane: Lane
    event: Event
