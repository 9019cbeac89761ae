"""The stand-in provider's Chat Completions API."""

import json
import secrets
from collections.abc import Iterator
from typing import Any

from bidbench.gateway.providers.chat_completions import LAST_FRAME, PATH, ChatCompletions
from bidbench.replay.api import ParsedRequest
from bidbench.simulator.dialect import Dialect, Stream, arguments_text, offered_name, pieces
from bidbench.simulator.script import Reply

# This API has no other word for a context that fills up during a response.
_STOPS = {"max_tokens": "length", "refusal": "content_filter", "context": "length"}


class ChatCompletionsDialect(Dialect):
    protocol = ChatCompletions()
    root = PATH

    def position(self, body: Any) -> tuple[int, int]:
        roles = [message["role"] for message in body["messages"]]
        return roles.count("user") - 1, roles[::-1][: roles[::-1].index("user")].count("assistant")

    def stream(self, reply: Reply, asked: ParsedRequest) -> Stream:
        head = {"object": "chat.completion.chunk", "model": reply.model or asked.model}

        def chunk(delta: dict[str, Any], finish: str | None = None) -> bytes:
            return _frame(**head, choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

        usage = {
            "prompt_tokens": reply.prompt_tokens,
            "prompt_tokens_details": {
                "cached_tokens": reply.cache_read_tokens,
                "cache_write_tokens": reply.cache_write_tokens,
            },
            "completion_tokens": reply.output_tokens,
            "completion_tokens_details": {"reasoning_tokens": reply.thinking_tokens},
            "total_tokens": reply.prompt_tokens + reply.output_tokens,
        }
        return Stream(
            opening=[chunk({"role": "assistant", "content": ""})],
            # A block has no frames that start and end it.
            blocks=[[b"", *map(chunk, deltas), b""] for deltas in _blocks(reply, asked)],
            closing=[
                chunk({}, _STOPS.get(reply.stop, "tool_calls" if reply.calls else "stop")),
                _frame(**head, choices=[], usage=usage),
                f"data: {LAST_FRAME}\n\n".encode(),
            ],
            error=_frame(**self.error_body(Reply("Overloaded", status=503))),
        )

    def error_body(self, reply: Reply) -> Any:
        return {"error": {"code": reply.status, "message": reply.text or "Failed"}}


def _frame(**fields: Any) -> bytes:
    return f"data: {json.dumps(fields)}\n\n".encode()


def _blocks(reply: Reply, asked: ParsedRequest) -> Iterator[list[dict[str, Any]]]:
    if reply.thinking:
        yield [{"reasoning_content": part} for part in pieces(reply.thinking)]
    if reply.text:
        yield [{"content": part} for part in pieces(reply.text)]
    for index, (name, arguments) in enumerate(reply.calls):
        function = {"name": offered_name(name, asked), "arguments": ""}
        first: dict[str, Any] = {
            "id": secrets.token_hex(16),
            "type": "function",
            "function": function,
        }
        rest = ({"function": {"arguments": part}} for part in pieces(arguments_text(arguments)))
        yield [{"tool_calls": [{"index": index, **piece}]} for piece in (first, *rest)]


DIALECT = ChatCompletionsDialect
