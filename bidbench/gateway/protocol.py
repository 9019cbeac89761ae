"""What the gateway needs to know of a provider's API. Each API is one subclass."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any, ClassVar, Literal

from bidbench.ledger.transcript import Usage
from bidbench.suite.config import Subject

# What reading a body of the wrong shape raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Shown:
    """A tool result as a request shows it to the model."""

    call_id: str
    text: str
    # None if the API has no way to say.
    is_error: bool | None


@dataclass(frozen=True)
class Asked:
    """A request, in the terms that are checked."""

    model: str | None
    effort: str | None
    output_tokens: int | None
    streamed: bool
    tools: tuple[str, ...]
    # Every text in a user's role that is not a tool result.
    said: tuple[str, ...]
    results: tuple[Shown, ...]
    # The CLI wants the conversation summarised. One that adds a user's text to ask need not say so.
    summarising: bool = False


@dataclass
class Asking:
    """A tool call as it streams in."""

    # None if the API gives none. It is then the `numbered_id` of its place in the conversation.
    id: str | None
    name: str
    json_parts: list[str] = field(default_factory=list)


@dataclass
class Reading(ABC):
    """One response so far. A subclass fills it in from the frames of the stream."""

    model: str | None = None
    usage: Usage = field(default_factory=Usage)
    text_parts: list[str] = field(default_factory=list)
    thinking_parts: list[str] = field(default_factory=list)
    calls: list[Asking] = field(default_factory=list)
    # `end` also covers a stop for tools. `other` is a reason that the method has no place for.
    stop: Literal["end", "max_tokens", "refusal", "context", "other"] | None = None
    # The stream's last frame has come.
    whole: bool = False
    # What an error frame said.
    error: str | None = None
    # That error is a rate limit.
    throttled: bool = False
    # The API has no last frame: a stream that closes in good order after a stop reason is whole.
    ends_by_closing: ClassVar[bool] = False

    @abstractmethod
    def feed(self, frame: str) -> None:
        """May raise any of MALFORMED."""


class Protocol(ABC):
    name: str

    @abstractmethod
    def default_url(self, subject: Subject) -> str: ...

    @abstractmethod
    def is_inference(self, path: str) -> bool: ...

    @abstractmethod
    def read_request(self, path: str, body: Any) -> Asked:
        """May raise any of MALFORMED."""

    @abstractmethod
    def reading(self) -> Reading: ...

    @abstractmethod
    def is_context_full(self, status: int, body: str) -> bool: ...

    def is_faithful(self, shown: Shown, text: str, is_error: bool) -> bool:
        """Whether this is the bridge's result. An adapter overrides it for a CLI that wraps one."""
        return shown.text == text and shown.is_error in (is_error, None)

    def is_argument_error(self, shown: Shown) -> bool:
        """Whether this is the CLI's own refusal of a call's arguments. For an adapter, too."""
        return False

    def with_output_limit(self, body: Any, tokens: int) -> Any:
        """The request with this limit, unless it has one. For `Traits.needs_output_limit`."""
        return body

    async def frames(self, chunks: AsyncIterator[bytes], max_bytes: int) -> AsyncGenerator[str]:
        """The payload of each event of a stream. Raises ValueError for one that can't be split."""
        # Imported here because the audit, which reads recorded frames, has no use for it.
        import httpx2

        headers = {"content-type": "text/event-stream; charset=utf-8"}
        request = httpx2.Request("POST", "http://gateway")
        source = httpx2.Response(200, headers=headers, content=chunks, request=request)
        try:
            async for event in httpx2.EventSource(source, max_event_size=max_bytes):
                if event.data:
                    yield event.data
        except httpx2.SSEError as error:
            raise ValueError(str(error)) from None

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        """How long a 429 asks us to wait."""
        value = headers.get("retry-after", "")
        try:
            return max(0.0, float(value)) if isfinite(float(value)) else None
        except ValueError:
            pass
        try:
            return seconds_until(parsedate_to_datetime(value), headers)
        except MALFORMED:
            return None


def seconds_until(moment: datetime, headers: Mapping[str, str]) -> float:
    """By the response's own date, so that the evidence gives the same figure on any day."""
    return max(0.0, (moment - parsedate_to_datetime(headers["date"])).total_seconds())


def numbered_id(place: int) -> str:
    return f"call-{place}"


def token_count(value: object) -> int | None:
    """A count as the provider gave it, or None if it gave none that can be true."""
    return value if type(value) is int and 0 <= value < 10**12 else None


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, not {type(value).__name__}")
    return value
