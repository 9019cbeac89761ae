"""OpenAI's Responses API."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bidbench.gateway.protocol import Protocol, Reading
from bidbench.ledger.transcript import Usage
from bidbench.replay.api import (
    FailureKind,
    ParsedRequest,
    PartialCall,
    ShownResult,
    StopKind,
    token_count,
)
from bidbench.shapes import MalformedError, field, objects, optional, parse, shaped
from bidbench.suite.config import Subject

# A tool in a namespace is known here by both names, joined with this.
JOINER = "__"
_DEFAULT_NAMESPACE = "functions"
# The types of tools that the client runs, and of the search among its own tools.
_OWN_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch", "tool_search")
_CONTEXT_FULL = "context_length_exceeded"
# The reasons of an incomplete response, and two codes with which one fails through its request.
_STOPS: dict[str, StopKind] = {
    **dict.fromkeys(("max_output_tokens", "max_messages"), "max_tokens"),
    **dict.fromkeys(("content_filter", "invalid_prompt"), "refusal"),
    "reasoning_deadline_exceeded": "fault",
    _CONTEXT_FULL: "context",
}
_POLICIES = ("invalid_prompt", "cyber_policy", "bio_policy", "misalignment_policy_violation")
# By an error's code, or else its type.
_FAILURES: dict[str, FailureKind] = {
    **dict.fromkeys(_POLICIES, "refusal"),
    **dict.fromkeys(("insufficient_quota", "usage_not_included", "invalid_api_key"), "account"),
    **dict.fromkeys(("rate_limit_exceeded", "slow_down"), "rate_limit"),
}
_TRY_AGAIN = re.compile(r"try again in ((?:\d{1,6}(?:\.\d+)? ?(?:ms|s|m|h))+)", re.I)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class OpenAI(Protocol):
    name = "openai"
    title = "OpenAI's Responses API"
    address_variables = ("OPENAI_BASE_URL",)

    def default_url(self, subject: Subject) -> str:
        return "https://api.openai.com"

    def base_of(self, url: str) -> str:
        return url.removesuffix("/v1")

    def is_inference(self, path: str) -> bool:
        return path.partition("?")[0] == "/v1/responses"

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        if isinstance(text := shaped(body, dict).get("input"), str):
            body = body | {"input": [{"role": "user", "content": text}]}
        items = [shaped(item, dict) for item in field(body, "input", list)]
        lists = [body, *(item for item in items if item.get("type") == "additional_tools")]
        # An item can change the effort from there on, so all must agree.
        efforts = {optional(optional(p, "reasoning", dict), "effort", str) for p in [body, *items]}
        return ParsedRequest(
            model=body.get("model"),
            effort=" and ".join(sorted(filter(None, efforts))) or None,
            output_tokens=body.get("max_output_tokens"),
            streamed=body.get("stream") is True,
            tools=tuple(name for part in lists for name in _names(part, "")),
            said=tuple(
                text
                for item in items
                if item.get("role") == "user"
                for text in texts(item, "content")
            ),
            results=tuple(
                ShownResult(field(item, "call_id", str), "\n".join(texts(item, "output")), None)
                for item in items
                if item.get("type") in ("function_call_output", "custom_tool_call_output")
            ),
            provider_tools=tuple(kind for part in lists for kind in _provider_tools(part)),
        )

    def with_output_limit(self, body: Any, tokens: int) -> Any:
        return body | {"max_output_tokens": optional(body, "max_output_tokens", int) or tokens}

    def reading(self) -> Reading:
        return _ResponseReading()

    def is_context_full(self, status: int, body: str) -> bool:
        with suppress(MalformedError):
            return status == 413 or field(parse(body), "error", dict).get("code") == _CONTEXT_FULL
        return False

    def failure_kind(self, status: int, body: str) -> FailureKind | None:
        # vLLM has no code for this.
        if "maximum context length is" in body:
            return "context"
        with suppress(MalformedError):
            error = optional(whole := parse(body), "error", dict) or whole
            for word in (error.get("code"), error.get("type")):
                if kind := _FAILURES.get(str(word)):
                    return kind
        return super().failure_kind(status, body)

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        """In a stream, the wait is only in the message, as in "try again in 1m2.5s"."""
        asked = super().reset_s(headers, body)
        if asked is None and (found := _TRY_AGAIN.search(body)):
            parts = re.findall(r"([\d.]+) ?(ms|s|m|h)", found[1].lower())
            return sum(float(amount) * _SECONDS[unit] for amount, unit in parts)
        return asked


def _full_name(name: str, namespace: str) -> str:
    return name if namespace in ("", _DEFAULT_NAMESPACE) else namespace + JOINER + name


def _names(holder: dict[str, Any], namespace: str) -> Iterator[str]:
    for tool in objects(holder, "tools"):
        if (kind := field(tool, "type", str)) == "namespace":
            yield from _names(tool, field(tool, "name", str))
        else:
            # A tool that the provider runs, such as web search, has only a type.
            yield _full_name(optional(tool, "name", str) or kind, namespace)


def _provider_tools(holder: dict[str, Any]) -> Iterator[str]:
    for tool in objects(holder, "tools"):
        yield from _provider_tools(tool)
        if (kind := field(tool, "type", str)) not in _OWN_TOOLS:
            yield kind


def texts(item: dict[str, Any], key: str) -> list[str]:
    if isinstance(content := item.get(key), str):
        return [content]
    return [
        field(part, "text", str) if "text" in part else f"[{field(part, 'type', str)}]"
        for part in objects(item, key)
    ]


@dataclass
class _ResponseReading(Reading):
    # How many of the text parts belong to finished messages.
    _settled: int = 0
    _refused: bool = False

    def feed(self, frame: str) -> None:
        if (event := shaped(parse(frame), dict)).get("object") == "response":
            # A response that was not streamed.
            for item in objects(event, "output"):
                self._item(item)
            event = {"type": f"response.{field(event, 'status', str)}", "response": event}
        self._take(event)

    def _take(self, event: dict[str, Any]) -> None:
        response = optional(event, "response", dict)
        if response.get("model") is not None:
            self.model = field(response, "model", str)
        if usage := optional(response, "usage", dict):
            counted = included_usage(usage, "input_tokens", "output_tokens")
            # An endpoint that does not count gives zeros, which can't be true.
            self.usage = Usage() if counted.prompt == 0 and self.format > 1 else counted
        match field(event, "type", str):
            case "response.output_text.delta" | "response.refusal.delta":
                self.text_parts.append(field(event, "delta", str))
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.thinking_parts.append(field(event, "delta", str))
            case "response.output_item.added":
                self.began = True
            case "response.output_item.done":
                self._item(field(event, "item", dict))
            case "response.completed":
                goes_on = response.get("end_turn") is False and self.format > 1 and not self.calls
                self.stop = "refusal" if self._refused else "goes_on" if goes_on else "end"
                self.whole = True
            case "response.incomplete":
                reason = optional(optional(response, "incomplete_details", dict), "reason", str)
                self.stopped(reason, _STOPS)
                self.whole = True
            case "response.failed":
                self._fail(optional(response, "error", dict))
            case "error":
                self._fail(optional(event, "error", dict) or event)

    def _item(self, item: dict[str, Any]) -> None:
        """A finished item is what a CLI acts on, so it replaces its deltas."""
        match field(item, "type", str):
            case "function_call":
                name = _full_name(field(item, "name", str), optional(item, "namespace", str))
                arguments = field(item, "arguments", str)
                self.calls.append(PartialCall(field(item, "call_id", str), name, [arguments]))
            case "custom_tool_call":
                name = _full_name(field(item, "name", str), optional(item, "namespace", str))
                arguments = json.dumps({"input": field(item, "input", str)})
                self.calls.append(PartialCall(field(item, "call_id", str), name, [arguments]))
            case "message":
                parts = objects(item, "content")
                self._refused |= any(part.get("type") == "refusal" for part in parts)
                said = [shaped(part.get("text", part.get("refusal")), str) for part in parts]
                self.text_parts[self._settled :] = said
                self._settled = len(self.text_parts)
                if item.get("phase") == "final_answer":
                    self.final_parts = [*(self.final_parts or ()), *said]
            case "web_search_call" | "image_generation_call" | "file_search_call":
                self.used_paid_tools = self.format > 1

    def _fail(self, error: dict[str, Any]) -> None:
        if stop := _STOPS.get(str(error.get("code"))):
            self.stop = stop
        else:
            self.error = json.dumps(error)
            self.throttled = error.get("code") == "rate_limit_exceeded"


def included_usage(usage: dict[str, Any], input_key: str, output_key: str) -> Usage:
    """The input count includes the cache, and the output count includes reasoning."""
    prompt = token_count(usage.get(input_key))
    cache = optional(usage, f"{input_key}_details", dict)
    read = min(prompt or 0, token_count(cache.get("cached_tokens")) or 0)
    write = min((prompt or 0) - read, token_count(cache.get("cache_write_tokens")) or 0)
    return Usage(prompt, read, write, output=token_count(usage.get(output_key)))


PROVIDER = OpenAI
