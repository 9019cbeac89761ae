"""OpenAI's Responses API."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from bidbench.gateway.protocol import Protocol, Reading
from bidbench.ledger.transcript import Usage
from bidbench.replay.api import ParsedRequest, PartialCall, ShownResult, token_count
from bidbench.shapes import MalformedError, field, objects, optional, parse, shaped
from bidbench.suite.config import Subject

# A tool in a namespace is known here by both names, joined with this.
JOINER = "__"
_DEFAULT_NAMESPACE = "functions"
_CONTEXT_FULL = "context_length_exceeded"
# The reasons of an incomplete response, and the codes of errors that are no fault of the provider.
_STOPS: dict[str, Literal["max_tokens", "refusal", "context"]] = {
    "max_output_tokens": "max_tokens",
    "content_filter": "refusal",
    "invalid_prompt": "refusal",
    _CONTEXT_FULL: "context",
}


class OpenAI(Protocol):
    name = "openai"
    address_variables = ("OPENAI_BASE_URL",)

    def default_url(self, subject: Subject) -> str:
        return "https://api.openai.com"

    def base_of(self, url: str) -> str:
        return url.removesuffix("/v1")

    def is_inference(self, path: str) -> bool:
        return path.partition("?")[0] == "/v1/responses"

    def read_request(self, path: str, body: Any) -> ParsedRequest:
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
                for text in _texts(item, "content")
            ),
            results=tuple(
                ShownResult(field(item, "call_id", str), "\n".join(_texts(item, "output")), None)
                for item in items
                if item.get("type") == "function_call_output"
            ),
        )

    def with_output_limit(self, body: Any, tokens: int) -> Any:
        return body | {"max_output_tokens": optional(body, "max_output_tokens", int) or tokens}

    def reading(self) -> Reading:
        return _ResponseReading()

    def is_context_full(self, status: int, body: str) -> bool:
        with suppress(MalformedError):
            return status == 413 or field(parse(body), "error", dict).get("code") == _CONTEXT_FULL
        return False


def _full_name(name: str, namespace: str) -> str:
    return name if namespace in ("", _DEFAULT_NAMESPACE) else namespace + JOINER + name


def _names(holder: dict[str, Any], namespace: str) -> Iterator[str]:
    for tool in objects(holder, "tools"):
        if (kind := field(tool, "type", str)) == "namespace":
            yield from _names(tool, field(tool, "name", str))
        else:
            # A tool that the provider runs, such as web search, has only a type.
            yield _full_name(optional(tool, "name", str) or kind, namespace)


def _texts(item: dict[str, Any], key: str) -> list[str]:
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
        event = parse(frame)
        response = optional(event, "response", dict)
        if response.get("model") is not None:
            self.model = field(response, "model", str)
        if usage := optional(response, "usage", dict):
            self.usage = _usage(usage)
        match field(event, "type", str):
            case "response.output_text.delta" | "response.refusal.delta":
                self.text_parts.append(field(event, "delta", str))
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.thinking_parts.append(field(event, "delta", str))
            case "response.output_item.done":
                self._item(field(event, "item", dict))
            case "response.completed":
                self.stop = "refusal" if self._refused else "end"
                self.whole = True
            case "response.incomplete":
                reason = optional(optional(response, "incomplete_details", dict), "reason", str)
                self.stop = _STOPS.get(reason) or "other"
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
            case "message":
                parts = objects(item, "content")
                self._refused |= any(part.get("type") == "refusal" for part in parts)
                texts = [shaped(part.get("text", part.get("refusal")), str) for part in parts]
                self.text_parts[self._settled :] = texts
                self._settled = len(self.text_parts)

    def _fail(self, error: dict[str, Any]) -> None:
        if stop := _STOPS.get(str(error.get("code"))):
            self.stop = stop
        else:
            self.error = json.dumps(error)
            self.throttled = error.get("code") == "rate_limit_exceeded"


def _usage(usage: dict[str, Any]) -> Usage:
    """The input count includes the cache, and the output count includes reasoning."""
    prompt = token_count(usage.get("input_tokens"))
    cache = optional(usage, "input_tokens_details", dict)
    read = min(prompt or 0, token_count(cache.get("cached_tokens")) or 0)
    write = min((prompt or 0) - read, token_count(cache.get("cache_write_tokens")) or 0)
    return Usage(prompt, read, write, output=token_count(usage.get("output_tokens")))


PROVIDER = OpenAI
