"""Anthropic's Messages API."""

import dataclasses
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Self

from bidbench.errors import InputError
from bidbench.gateway.endpoint import Endpoint, endpoint_with_secret, read_variable
from bidbench.gateway.protocol import Protocol, Reading
from bidbench.ledger.transcript import Usage
from bidbench.replay.api import (
    FailureKind,
    ParsedRequest,
    PartialCall,
    ShownResult,
    StopKind,
    seconds_until,
    token_count,
)
from bidbench.shapes import field, objects, optional, parse, shaped
from bidbench.suite.config import Subject

_GATEWAY_TOKEN = "ANTHROPIC_AUTH_TOKEN"
_PLAN_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
_STOPS: dict[str, StopKind] = {
    **dict.fromkeys(("end_turn", "stop_sequence", "tool_use"), "end"),
    **dict.fromkeys(("pause_turn", "compaction"), "goes_on"),
    **dict.fromkeys(("server_timeout", "schema_enforcement_failed"), "fault"),
    "max_tokens": "max_tokens",
    "refusal": "refusal",
    "model_context_window_exceeded": "context",
}
# The API has no code for the first three: they are invalid requests, in these words.
_FAILURES: dict[FailureKind, re.Pattern[str]] = {
    "refusal": re.compile("blocked by content filtering policy", re.I),
    "context": re.compile("maximum context length is"),
    "account": re.compile(
        r"credit balance is too low|reached your specified (\w+ )?API usage limits"
        r'|"(authentication|billing|permission)_error"',
        re.I,
    ),
}
# How the types begin of tools that the client runs, and of the search among its own tools.
_OWN_TOOLS = ("custom", "bash_", "text_editor_", "computer_", "memory_", "tool_search_")
_RATE_LIMITS = ("rate_limit_error", "throttlingException")
# No API has a code for this but llama.cpp's: it is an invalid request with these words.
_CONTEXT_FULL = re.compile(
    r"prompt is too long|input is too long|exceed context limit|exceed_context_size_error", re.I
)
# Bedrock's ids, which a gateway in front of it takes too.
_LONG_ID = re.compile(r"(?:arn:.*/)?(?:[a-z-]+\.)?anthropic\.(.+?)(?:-v\d+(?::\w+)*)?")


class Anthropic(Protocol):
    name = "anthropic"
    title = "Anthropic's Messages API"
    address_variables: Sequence[str] = ("ANTHROPIC_BASE_URL",)
    secret_prefixes: Sequence[str] = ("ANTHROPIC_", "CLAUDE_")

    @classmethod
    def for_subject(cls, subject: Subject) -> Self:
        if subject.region:
            raise ValueError('region: only Bedrock has one. Add provider = "bedrock".')
        return cls()

    def default_url(self, subject: Subject) -> str:
        return "https://api.anthropic.com"

    def endpoint(
        self, subject: Subject, url: str, usual: str | None, agent_variables: Sequence[str]
    ) -> Endpoint:
        known = self.credential_variables or agent_variables
        variables = [name for name in known if name != _GATEWAY_TOKEN]
        if _GATEWAY_TOKEN in known and (url == usual or url != self.default_url(subject)):
            # Where the token belongs, it comes first, so that the maker's key stays at home.
            variables.insert(0 if usual in (None, url) else len(variables), _GATEWAY_TOKEN)
        elif next(filter(read_variable, [*variables, *known]), None) == _GATEWAY_TOKEN:
            raise InputError(
                f"{_GATEWAY_TOKEN}: it is for a gateway, so it is not sent to {url}. "
                "Give the gateway's address with --base-url or ANTHROPIC_BASE_URL."
            )
        hint = f"With a Claude subscription, `claude setup-token` prints a {_PLAN_TOKEN}."
        return endpoint_with_secret(subject, url, variables, hint * (_PLAN_TOKEN in variables))

    def is_inference(self, path: str) -> bool:
        return path.partition("?")[0] == "/v1/messages"

    def is_token_count(self, path: str) -> bool:
        return path.partition("?")[0] == "/v1/messages/count_tokens"

    def plain_name(self, model: str) -> str:
        return found[1] if (found := _LONG_ID.fullmatch(model)) else model

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        messages = [shaped(message, dict) for message in field(body, "messages", list)]
        blocks = [block for m in messages if m.get("role") == "user" for block in _blocks(m)]
        # A message can set the effort of its own turn, so all must agree.
        configs = (optional(part, "output_config", dict) for part in [body, *messages])
        efforts = {optional(config, "effort", str) for config in configs}
        return ParsedRequest(
            model=body.get("model"),
            effort=" and ".join(sorted(filter(None, efforts))) or None,
            output_tokens=body.get("max_tokens"),
            streamed=body.get("stream") is True,
            tools=tuple(field(tool, "name", str) for tool in objects(body, "tools")),
            said=tuple(_text(block) for block in blocks if block.get("type") != "tool_result"),
            results=tuple(
                ShownResult(
                    field(block, "tool_use_id", str),
                    "".join(map(_text, _blocks(block))),
                    block.get("is_error") is True,
                )
                for block in blocks
                if block.get("type") == "tool_result"
            ),
            features=frozenset(_features(body, messages)),
            provider_tools=tuple(_provider_tools(body)),
        )

    def reading(self) -> Reading:
        return _MessageReading()

    def is_context_full(self, status: int, body: str) -> bool:
        return status == 413 or (status == 400 and _CONTEXT_FULL.search(body) is not None)

    def failure_kind(self, status: int, body: str) -> FailureKind | None:
        found = (kind for kind, words in _FAILURES.items() if words.search(body))
        return next(found, None) or super().failure_kind(status, body)

    def base_of(self, url: str) -> str:
        return url.removesuffix("/v1")

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        if (asked := super().reset_s(headers, body)) is not None:
            return asked
        # A subscription's allowance.
        with suppress(ValueError, OverflowError, OSError):
            reset = int(headers.get("anthropic-ratelimit-unified-reset", ""))
            return seconds_until(datetime.fromtimestamp(reset, UTC), headers)
        return None


def _provider_tools(body: dict[str, Any]) -> Iterator[str]:
    kinds = (optional(tool, "type", str) or "custom" for tool in objects(body, "tools"))
    yield from (kind for kind in kinds if not kind.startswith(_OWN_TOOLS))
    if body.get("mcp_servers"):
        yield "mcp_servers"


def _features(body: dict[str, Any], messages: list[dict[str, Any]]) -> Iterator[str]:
    if "display" in optional(body, "thinking", dict):
        yield "thinking.display"
    for message in (message for message in messages if message.get("role") == "system"):
        yield from (f"system message: {key}" for key in message)
        yield from (
            "system message: cache_control" for b in _blocks(message) if "cache_control" in b
        )


def _blocks(holder: dict[str, Any]) -> list[dict[str, Any]]:
    if isinstance(content := holder.get("content"), str):
        return [{"type": "text", "text": content}]
    return objects(holder, "content")


def _text(block: dict[str, Any]) -> str:
    kind = field(block, "type", str)
    return field(block, "text", str) if kind == "text" else f"[{kind}]"


@dataclasses.dataclass
class _MessageReading(Reading):
    _counts: dict[str, int] = dataclasses.field(default_factory=dict)
    _open_calls: dict[int, PartialCall] = dataclasses.field(default_factory=dict)

    def feed(self, frame: str) -> None:
        event = parse(frame)
        match field(event, "type", str):
            case "content_block_delta":
                self._delta(field(event, "index", int), field(event, "delta", dict))
            case "content_block_start":
                self._start(field(event, "index", int), field(event, "content_block", dict))
            case "message_start":
                message = field(event, "message", dict)
                self.model = field(message, "model", str)
                # Its output count is a placeholder.
                self._count(optional(message, "usage", dict) | {"output_tokens": None})
            case "message_delta":
                self._count(optional(event, "usage", dict))
                if reason := field(event, "delta", dict).get("stop_reason"):
                    self.stopped(str(reason), _STOPS)
            case "message":
                # A response that was not streamed.
                self.model = field(event, "model", str)
                for index, block in enumerate(objects(event, "content")):
                    self._start(index, block)
                self._count(optional(event, "usage", dict))
                self.stopped(optional(event, "stop_reason", str), _STOPS)
                self.whole = True
            case "message_stop":
                self.whole = True
            case "ping":
                self.pings += 1
            case "error":
                self._fail(event.get("error"))

    def _fail(self, error: Any) -> None:
        if _CONTEXT_FULL.search(said := json.dumps(error)):
            self.stop = "context"
        else:
            self.error = said
            self.throttled = isinstance(error, dict) and error.get("type") in _RATE_LIMITS

    def _start(self, index: int, block: dict[str, Any]) -> None:
        self.began = True
        match field(block, "type", str):
            case "fallback":
                self.model = field(field(block, "to", dict), "model", str)
            case "tool_use":
                call = PartialCall(field(block, "id", str), field(block, "name", str))
                self._open_calls[index] = call
                self.calls.append(call)
                if block.get("input"):
                    call.json_parts.append(json.dumps(block["input"]))
            case "text":
                self.text_parts.append(optional(block, "text", str))

    def _delta(self, index: int, delta: dict[str, Any]) -> None:
        match field(delta, "type", str):
            case "text_delta":
                self.text_parts.append(field(delta, "text", str))
            case "thinking_delta":
                self.thinking_parts.append(field(delta, "thinking", str))
            case "input_json_delta" if index in self._open_calls:
                self._open_calls[index].json_parts.append(field(delta, "partial_json", str))

    def _count(self, usage: dict[str, Any]) -> None:
        """Counts are running totals: a later one replaces an earlier one, and a null does not."""
        for name, value in (usage | optional(usage, "cache_creation", dict)).items():
            if (count := token_count(value)) is not None:
                # The input can't shrink, though some endpoints close with zeros for it.
                self._counts[name] = count or self._counts.get(name, 0)
        # Compaction and an advisor are billed too, and are counted only in the iterations.
        iterations = objects(usage, "iterations")
        counts = self._counts = self._counts | _summed(iterations)
        for iteration in iterations:
            if iteration.get("type") == "fallback_message":
                self.model = field(iteration, "model", str)
        searches = optional(usage, "server_tool_use", dict).get("web_search_requests")
        self.used_paid_tools |= bool(searches) and self.format > 1
        read = counts.get("cache_read_input_tokens", 0)
        write = counts.get("cache_creation_input_tokens", 0)
        prompt = counts["input_tokens"] + read + write if "input_tokens" in counts else None
        output = counts.get("output_tokens")
        wrote = self.calls or any(self.text_parts) or any(self.thinking_parts)
        # An endpoint that does not count gives zeros, which can't be true.
        self.usage = Usage(
            prompt=prompt or None,
            cache_read=read,
            cache_write=write,
            cache_write_1h=min(write, counts.get("ephemeral_1h_input_tokens", 0)),
            output=None if wrote and output == 0 else output,
        )


def _summed(iterations: list[dict[str, Any]]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for iteration in iterations:
        for name, value in (iteration | optional(iteration, "cache_creation", dict)).items():
            if (count := token_count(value)) is not None:
                totals[name] = totals.get(name, 0) + count
    return totals


PROVIDER = Anthropic
