"""Anthropic's Messages API."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from bidbench.gateway.protocol import (
    MALFORMED,
    Asked,
    Asking,
    Protocol,
    Reading,
    Shown,
    seconds_until,
    text_of,
    token_count,
)
from bidbench.ledger.transcript import Usage
from bidbench.suite.config import Subject

_STOPS: dict[str, Literal["end", "max_tokens", "refusal", "context"]] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "end",
    "max_tokens": "max_tokens",
    "refusal": "refusal",
    "model_context_window_exceeded": "context",
}
_RATE_LIMITS = ("rate_limit_error", "throttlingException")
# No API has a code for this but llama.cpp's: it is an invalid request with these words.
_CONTEXT_FULL = re.compile(
    r"prompt is too long|input is too long|exceed context limit|exceed_context_size_error", re.I
)


class Anthropic(Protocol):
    name = "anthropic"

    def default_url(self, subject: Subject) -> str:
        return "https://api.anthropic.com"

    def is_inference(self, path: str) -> bool:
        return path.partition("?")[0] == "/v1/messages"

    def read_request(self, path: str, body: Any) -> Asked:
        messages = body["messages"]
        blocks = [b for m in messages if m["role"] == "user" for b in _blocks(m["content"])]
        # A message can set the effort of its own turn, so all must agree.
        efforts = {(part.get("output_config") or {}).get("effort") for part in [body, *messages]}
        return Asked(
            model=body.get("model"),
            effort=" and ".join(sorted(filter(None, efforts))) or None,
            output_tokens=body.get("max_tokens"),
            streamed=body.get("stream") is True,
            tools=tuple(text_of(tool["name"]) for tool in body.get("tools") or ()),
            said=tuple(_text(block) for block in blocks if block["type"] != "tool_result"),
            results=tuple(
                Shown(
                    text_of(block["tool_use_id"]),
                    "".join(map(_text, _blocks(block.get("content", "")))),
                    block.get("is_error") is True,
                )
                for block in blocks
                if block["type"] == "tool_result"
            ),
        )

    def reading(self) -> Reading:
        return _Message()

    def is_context_full(self, status: int, body: str) -> bool:
        return status == 413 or (status == 400 and _CONTEXT_FULL.search(body) is not None)

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        if (asked := super().reset_s(headers, body)) is not None:
            return asked
        try:
            # A subscription's allowance.
            reset = datetime.fromtimestamp(int(headers["anthropic-ratelimit-unified-reset"]), UTC)
            return seconds_until(reset, headers)
        except (*MALFORMED, OverflowError, OSError):
            return None


def _blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(block: Any) -> str:
    return text_of(block["text"]) if block["type"] == "text" else f"[{block['type']}]"


@dataclass
class _Message(Reading):
    _counts: dict[str, int] = field(default_factory=dict)
    _open_calls: dict[int, Asking] = field(default_factory=dict)

    def feed(self, frame: str) -> None:
        event = json.loads(frame)
        match event["type"]:
            case "content_block_delta":
                self._delta(event["index"], event["delta"])
            case "content_block_start":
                self._start(event["index"], event["content_block"])
            case "message_start":
                self.model = text_of(event["message"]["model"])
                # Its output count is a placeholder.
                self._count((event["message"].get("usage") or {}) | {"output_tokens": None})
            case "message_delta":
                self._count(event.get("usage") or {})
                if reason := event["delta"].get("stop_reason"):
                    self.stop = _STOPS.get(reason, "other")
            case "message_stop":
                self.whole = True
            case "error":
                self._fail(event.get("error"))

    def _fail(self, error: Any) -> None:
        if _CONTEXT_FULL.search(said := json.dumps(error)):
            self.stop = "context"
        else:
            self.error = said
            self.throttled = isinstance(error, dict) and error.get("type") in _RATE_LIMITS

    def _start(self, index: int, block: Any) -> None:
        if block["type"] == "tool_use":
            call = self._open_calls[index] = Asking(text_of(block["id"]), text_of(block["name"]))
            self.calls.append(call)
            if block.get("input"):
                call.json_parts.append(json.dumps(block["input"]))
        elif block["type"] == "text":
            self.text_parts.append(text_of(block.get("text", "")))

    def _delta(self, index: int, delta: Any) -> None:
        match delta["type"]:
            case "text_delta":
                self.text_parts.append(text_of(delta["text"]))
            case "thinking_delta":
                self.thinking_parts.append(text_of(delta["thinking"]))
            case "input_json_delta" if index in self._open_calls:
                self._open_calls[index].json_parts.append(text_of(delta["partial_json"]))

    def _count(self, usage: Any) -> None:
        """Counts are running totals: a later one replaces an earlier one, and a null does not."""
        for name, value in (usage | (usage.get("cache_creation") or {})).items():
            if (count := token_count(value)) is not None:
                # The input can't shrink, though some endpoints close with zeros for it.
                self._counts[name] = count or self._counts.get(name, 0)
        counts = self._counts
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
