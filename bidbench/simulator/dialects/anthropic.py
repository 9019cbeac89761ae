"""The stand-in provider's Messages API."""

import json
import secrets
from collections.abc import Iterator
from typing import Any

from bidbench.gateway.providers.anthropic import Anthropic
from bidbench.replay.api import ParsedRequest
from bidbench.simulator.dialect import Dialect, Stream, arguments_text, offered_name, pieces
from bidbench.simulator.script import Reply

_STOPS = {"end": "end_turn", "context": "model_context_window_exceeded"}
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
# A block's start and its deltas.
_Block = tuple[dict[str, Any], list[dict[str, Any]]]


class AnthropicDialect(Dialect):
    protocol = Anthropic()
    root = "/v1/messages"

    def position(self, body: Any) -> tuple[int, int]:
        turn = step = 0
        for message in body["messages"]:
            if message["role"] == "assistant":
                content = message["content"]
                calls = isinstance(content, list) and any(b["type"] == "tool_use" for b in content)
                turn, step = (turn, step + 1) if calls else (turn + 1, 0)
        return turn, step

    def stream(self, reply: Reply, asked: ParsedRequest) -> Stream:
        cached = reply.cache_read_tokens + reply.cache_write_tokens
        message: dict[str, Any] = {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": reply.model or asked.model,
            "content": [],
            "stop_reason": None,
            "usage": {
                "input_tokens": reply.prompt_tokens - cached,
                "cache_read_input_tokens": reply.cache_read_tokens,
                "cache_creation_input_tokens": reply.cache_write_tokens,
                "output_tokens": 1,
            },
        }
        blocks = [
            [
                self.frame("content_block_start", index=index, content_block=start),
                *(self.frame("content_block_delta", index=index, delta=d) for d in deltas),
                self.frame("content_block_stop", index=index),
            ]
            for index, (start, deltas) in enumerate(_blocks(reply, asked))
        ]
        for_tools = reply.calls and reply.stop == "end"
        stop = {"stop_reason": "tool_use" if for_tools else _STOPS.get(reply.stop, reply.stop)}
        return Stream(
            opening=[self.frame("message_start", message=message), self.frame("ping")],
            blocks=blocks,
            closing=[
                self.frame(
                    "message_delta", delta=stop, usage={"output_tokens": reply.output_tokens}
                ),
                self.frame("message_stop"),
            ],
            error=self.frame("error", error={"type": "overloaded_error", "message": "Overloaded"}),
        )

    def error_body(self, reply: Reply) -> Any:
        kind = _ERRORS.get(reply.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": reply.text or kind}}

    def frame(self, kind: str, **fields: Any) -> bytes:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _blocks(reply: Reply, asked: ParsedRequest) -> Iterator[_Block]:
    if reply.thinking:
        deltas = [{"type": "thinking_delta", "thinking": part} for part in pieces(reply.thinking)]
        signature = {"type": "signature_delta", "signature": "c2ltdWxhdGVk"}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signature]
    if reply.text:
        deltas = [{"type": "text_delta", "text": part} for part in pieces(reply.text)]
        yield {"type": "text", "text": ""}, deltas
    for name, arguments in reply.calls:
        id, parts = f"toolu_{secrets.token_hex(12)}", pieces(arguments_text(arguments))
        start = {"type": "tool_use", "id": id, "name": offered_name(name, asked), "input": {}}
        yield start, [{"type": "input_json_delta", "partial_json": part} for part in parts]


DIALECT = AnthropicDialect
