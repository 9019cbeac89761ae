"""The stand-in provider's Gemini API."""

import json
from collections.abc import Iterator
from typing import Any

from bidbench.gateway.providers.google import Google
from bidbench.replay.api import ParsedRequest
from bidbench.simulator.dialect import Dialect, Stream, arguments_text, offered_name, pieces
from bidbench.simulator.script import Reply

# This API tells of a full context only by an HTTP error, so the nearest stop stands in for it.
_STOPS = {"end": "STOP", "max_tokens": "MAX_TOKENS", "refusal": "SAFETY", "context": "MAX_TOKENS"}
_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


class GoogleDialect(Dialect):
    protocol = Google()
    root = "/v1beta/models/"

    def position(self, body: Any) -> tuple[int, int]:
        turn = step = 0
        for content in body["contents"]:
            if content["role"] == "model":
                calls = any("functionCall" in part for part in content["parts"])
                turn, step = (turn, step + 1) if calls else (turn + 1, 0)
        return turn, step

    def stream(self, reply: Reply, asked: ParsedRequest) -> Stream:
        def chunk(parts: list[dict[str, Any]], counts: dict[str, int], **rest: str) -> bytes:
            candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **rest}
            usage = {"promptTokenCount": reply.prompt_tokens} | counts
            return _frame(
                candidates=[candidate],
                usageMetadata={name: count for name, count in usage.items() if count},
                modelVersion=reply.model or asked.model,
            )

        totals = {
            "cachedContentTokenCount": reply.cache_read_tokens,
            "candidatesTokenCount": reply.output_tokens - reply.thinking_tokens,
            "thoughtsTokenCount": reply.thinking_tokens,
            "totalTokenCount": reply.prompt_tokens + reply.output_tokens,
        }
        return Stream(
            opening=[],
            # A block has no frames that start and end it.
            blocks=[
                [b"", *(chunk([p], {}) for p in parts), b""] for parts in _blocks(reply, asked)
            ],
            closing=[chunk([{"text": ""}], totals, finishReason=_STOPS[reply.stop])],
            error=_frame(**self.error_body(Reply("Overloaded", status=503))),
        )

    def error_body(self, reply: Reply) -> Any:
        status = _STATUSES.get(reply.status, "UNAVAILABLE")
        return {"error": {"code": reply.status, "message": reply.text or status, "status": status}}


def _frame(**fields: Any) -> bytes:
    return f"data: {json.dumps(fields)}\r\n\r\n".encode()


def _blocks(reply: Reply, asked: ParsedRequest) -> Iterator[list[dict[str, Any]]]:
    if reply.thinking:
        yield [{"text": part, "thought": True} for part in pieces(reply.thinking)]
    if reply.text:
        yield [{"text": part} for part in pieces(reply.text)]
    for name, arguments in reply.calls:
        call = {"name": offered_name(name, asked), "args": _object(arguments_text(arguments))}
        yield [{"functionCall": call, "thoughtSignature": "c2ltdWxhdGVk"}]


def _object(text: str) -> dict[str, Any]:
    """This API can carry no arguments but an object."""
    try:
        return {**json.loads(text)}
    except ValueError:
        return {}


DIALECT = GoogleDialect
