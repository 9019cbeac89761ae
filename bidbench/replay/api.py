"""How to read one provider's requests and streams. `gateway.protocol` adds how to reach it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any, ClassVar, Literal

from bidbench.ledger.format1.records import STOP_WORDS
from bidbench.ledger.manifest import FORMAT
from bidbench.ledger.transcript import Usage

# Why a try failed. `account` is a key or credit that ran out, and `quota` a limit that no short
# wait lifts. `provider` is a fault that it owned up to, and `broken` one of connection or stream.
FailureKind = Literal[
    "rate_limit", "quota", "account", "provider", "broken", "context", "refusal", "unknown"
]
# `end` also covers a stop for tools. With `goes_on` the turn is not over. `fault` and `account` are
# the provider's, and `other` is a reason that bidbench does not know.
StopKind = Literal[
    "end", "goes_on", "max_tokens", "refusal", "context", "fault", "account", "other"
]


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
    # What it uses that the CLI can do without, and drops if a provider refuses it.
    features: frozenset[str] = frozenset()
    # The kinds of tool that it asks the provider itself to run, such as web search.
    provider_tools: tuple[str, ...] = ()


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
    stop: StopKind | None = None
    # The provider's own word for the stop.
    stop_word: str = ""
    # The messages that it marked as the answer, apart from commentary.
    final_parts: list[str] | None = None
    # Output has begun that is in none of the parts above, such as hidden thinking.
    began: bool = False
    # Frames that only keep the connection open.
    pings: int = 0
    # The provider ran a tool that it bills apart from tokens.
    used_paid_tools: bool = False
    # The format that the run began in. It must replay to what it recorded then.
    format: int = FORMAT
    # The stream's last frame has come.
    whole: bool = False
    # What an error frame said.
    error: str | None = None
    # That error is a rate limit.
    throttled: bool = False
    # The API has no last frame: a stream that closes in good order after a stop reason is whole.
    ends_by_closing: ClassVar[bool] = False

    @property
    def has_output(self) -> bool:
        wrote = self.calls or any(self.text_parts) or any(self.thinking_parts)
        return bool(self.began or self.stop or wrote)

    def stopped(self, word: str, kinds: Mapping[str, StopKind]) -> None:
        known = self.format > 1 or word in STOP_WORDS
        self.stop_word, self.stop = word, kinds.get(word, "other") if known else "other"

    @abstractmethod
    def feed(self, frame: str) -> None:
        """Raises `shapes.MalformedError` for a frame that can't be read."""


class Api(ABC):
    # How long its rate limits usually last, if it names no time.
    usual_reset_s: float | None = None

    @abstractmethod
    def read_request(self, path: str, body: Any) -> ParsedRequest:
        """Raises `shapes.MalformedError` for a request that can't be read."""

    @abstractmethod
    def reading(self) -> Reading: ...

    @abstractmethod
    def is_context_full(self, status: int, body: str) -> bool: ...

    def failure_kind(self, status: int, body: str) -> FailureKind | None:
        """What an error means, if its status does not say it all. One in a stream has 200."""
        # The providers' SDKs ask again after a 409, and 499 is Google's "cancelled".
        if status in (409, 499):
            return "provider"
        return "account" if status in (401, 402, 403) else None

    def plain_name(self, model: str) -> str:
        """A model's name as a response gives it, for a provider that is asked by a longer id."""
        return model

    def is_faithful(self, shown: ShownResult, text: str, is_error: bool) -> bool:
        """Whether this is the bridge's result. An adapter overrides it for a CLI that wraps one."""
        return shown.text == text and shown.is_error in (is_error, None)

    def is_argument_error(self, shown: ShownResult) -> bool:
        """Whether this is the CLI's own refusal of a call's arguments. For an adapter, too."""
        return False

    def listed_by_name(self, body: Any) -> list[str]:
        """Skills and tools that a request names for the model to look up. For an adapter, too."""
        return []

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        """How long an error asks us to wait."""
        if re.fullmatch(r"\d{1,12}(\.\d+)?", milliseconds := headers.get("retry-after-ms", "")):
            return float(milliseconds) / 1000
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
