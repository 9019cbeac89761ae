"""OpenAI's Responses API."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from bidbench.gateway.protocol import (
    MALFORMED,
    Asked,
    Asking,
    Protocol,
    Reading,
    Shown,
    text_of,
    token_count,
)
from bidbench.ledger.transcript import Usage
from bidbench.suite.config import Subject

# A tool in a namespace is known here by both names, joined with this.
JOINER = "__"
_DEFAULT_NAMESPACE = "functions"
_CONTEXT_FULL = "context_length_exceeded"
# The reasons of an incomplete response, and the codes of errors that are no fault of the provider.
_STOPS: dict[object, Literal["max_tokens", "refusal", "context"]] = {
    "max_output_tokens": "max_tokens",
    "content_filter": "refusal",
    "invalid_prompt": "refusal",
    _CONTEXT_FULL: "context",
}


class OpenAI(Protocol):
    name = "openai"

    def default_url(self, subject: Subject) -> str:
        return "https://api.openai.com"

    def is_inference(self, path: str) -> bool:
        return path.partition("?")[0] == "/v1/responses"

    def read_request(self, path: str, body: Any) -> Asked:
        items = body["input"]
        lists = [body, *(item for item in items if item.get("type") == "additional_tools")]
        # An item can change the effort from there on, so all must agree.
        efforts: set[Any] = {(part.get("reasoning") or {}).get("effort") for part in [body, *items]}
        return Asked(
            model=body.get("model"),
            effort=" and ".join(sorted(efforts - {None})) or None,
            output_tokens=body.get("max_output_tokens"),
            streamed=body.get("stream") is True,
            tools=tuple(name for part in lists for name in _names(part.get("tools") or (), None)),
            said=tuple(
                text
                for item in items
                if item.get("role") == "user"
                for text in _texts(item["content"])
            ),
            results=tuple(
                Shown(text_of(item["call_id"]), "\n".join(_texts(item["output"])), None)
                for item in items
                if item.get("type") == "function_call_output"
            ),
        )

    def with_output_limit(self, body: Any, tokens: int) -> Any:
        return body | {"max_output_tokens": body.get("max_output_tokens") or tokens}

    def reading(self) -> Reading:
        return _Response()

    def is_context_full(self, status: int, body: str) -> bool:
        try:
            return status == 413 or json.loads(body)["error"]["code"] == _CONTEXT_FULL
        except MALFORMED:
            return False


def _full_name(name: object, namespace: object) -> str:
    if namespace in (None, _DEFAULT_NAMESPACE):
        return text_of(name)
    return text_of(namespace) + JOINER + text_of(name)


def _names(tools: Any, namespace: object) -> Iterator[str]:
    for tool in tools:
        if tool["type"] == "namespace":
            yield from _names(tool["tools"], tool["name"])
        else:
            # A tool that the provider runs, such as web search, has only a type.
            yield _full_name(tool.get("name", tool["type"]), namespace)


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [text_of(part["text"]) if "text" in part else f"[{part['type']}]" for part in content]


@dataclass
class _Response(Reading):
    # How many of the text parts belong to finished messages.
    _settled: int = 0
    _refused: bool = False

    def feed(self, frame: str) -> None:
        event = json.loads(frame)
        response = event.get("response") or {}
        if response.get("model") is not None:
            self.model = text_of(response["model"])
        if response.get("usage"):
            self.usage = _usage(response["usage"])
        match event["type"]:
            case "response.output_text.delta" | "response.refusal.delta":
                self.text_parts.append(text_of(event["delta"]))
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self.thinking_parts.append(text_of(event["delta"]))
            case "response.output_item.done":
                self._item(event["item"])
            case "response.completed":
                self.stop = "refusal" if self._refused else "end"
                self.whole = True
            case "response.incomplete":
                reason = (response.get("incomplete_details") or {}).get("reason")
                self.stop = _STOPS.get(reason) or "other"
                self.whole = True
            case "response.failed":
                self._fail(response.get("error") or {})
            case "error":
                self._fail(event.get("error") or event)

    def _item(self, item: Any) -> None:
        """A finished item is what a CLI acts on, so it replaces its deltas."""
        if item["type"] == "function_call":
            name = _full_name(item["name"], item.get("namespace"))
            self.calls.append(Asking(text_of(item["call_id"]), name, [text_of(item["arguments"])]))
        elif item["type"] == "message":
            parts = item["content"]
            self._refused |= any(part["type"] == "refusal" for part in parts)
            texts = [text_of(part.get("text", part.get("refusal"))) for part in parts]
            self.text_parts[self._settled :] = texts
            self._settled = len(self.text_parts)

    def _fail(self, error: Any) -> None:
        if stop := _STOPS.get(error.get("code")):
            self.stop = stop
        else:
            self.error = json.dumps(error)
            self.throttled = error.get("code") == "rate_limit_exceeded"


def _usage(usage: Any) -> Usage:
    """The input count includes the cache, and the output count includes reasoning."""
    prompt, cache = token_count(usage.get("input_tokens")), usage.get("input_tokens_details") or {}
    read = min(prompt or 0, token_count(cache.get("cached_tokens")) or 0)
    write = min((prompt or 0) - read, token_count(cache.get("cache_write_tokens")) or 0)
    return Usage(prompt, read, write, output=token_count(usage.get("output_tokens")))
