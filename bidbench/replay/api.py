"""How to read one provider's requests and streams. `gateway.protocol` adds how to reach it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any, ClassVar, Literal

from bidbench.ledger.transcript import Usage


@dataclass(frozen=True)
class ShownResult:
    """A tool result as a request shows it to the model."""

    call_id: str
    text: str
    # None if the API has no way to say.
    is_error: bool | None


@dataclass(frozen=True)
class ParsedRequest:
    """A request, in the terms that are checked."""

    model: str | None
    effort: str | None
    output_tokens: int | None
    streamed: bool
    tools: tuple[str, ...]
    # Every text in a user's role that is not a tool result.
    said: tuple[str, ...]
    results: tuple[ShownResult, ...]
    # The CLI wants the conversation summarised. One that adds a user's text to ask need not say so.
    summarising: bool = False


@dataclass
class PartialCall:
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
    calls: list[PartialCall] = field(default_factory=list)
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
        """Raises `shapes.MalformedError` for a frame that can't be read."""


class Api(ABC):
    @abstractmethod
    def read_request(self, path: str, body: Any) -> ParsedRequest:
        """Raises `shapes.MalformedError` for a request that can't be read."""

    @abstractmethod
    def reading(self) -> Reading: ...

    @abstractmethod
    def is_context_full(self, status: int, body: str) -> bool: ...

    def plain_name(self, model: str) -> str:
        """A model's name as a response gives it, for a provider that is asked by a longer id."""
        return model

    def is_faithful(self, shown: ShownResult, text: str, is_error: bool) -> bool:
        """Whether this is the bridge's result. An adapter overrides it for a CLI that wraps one."""
        return shown.text == text and shown.is_error in (is_error, None)

    def is_argument_error(self, shown: ShownResult) -> bool:
        """Whether this is the CLI's own refusal of a call's arguments. For an adapter, too."""
        return False

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        """How long a 429 asks us to wait."""
        value = headers.get("retry-after", "")
        with suppress(ValueError):
            return max(0.0, float(value)) if isfinite(float(value)) else None
        return seconds_until(moment, headers) if (moment := _http_date(value)) else None


def seconds_until(moment: datetime, headers: Mapping[str, str]) -> float | None:
    """By the response's own date, so that the evidence gives the same figure on any day."""
    now = _http_date(headers.get("date", ""))
    return max(0.0, (moment - now).total_seconds()) if now else None


def _http_date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else None
    return None


def numbered_id(place: int) -> str:
    return f"call-{place}"


def token_count(value: object) -> int | None:
    """A count as the provider gave it, or None if it gave none that can be true."""
    return value if type(value) is int and 0 <= value < 10**12 else None
