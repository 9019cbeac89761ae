"""The stand-in provider's Responses API."""

import json
import secrets
from collections.abc import Iterator
from typing import Any

from bidbench.gateway.providers.openai import JOINER, OpenAI
from bidbench.replay.api import ParsedRequest
from bidbench.simulator.dialect import Dialect, Stream, arguments_text, offered_name, pieces
from bidbench.simulator.script import Reply
from bidbench.simulator.shells import SCRIPT_TOOL

# An item as it starts, the kind of its deltas, their text, and what it has gained when done.
_Item = tuple[dict[str, Any], str, str, dict[str, Any]]


class OpenAIDialect(Dialect):
    protocol = OpenAI()
    root = "/v1/responses"

    def position(self, body: Any) -> tuple[int, int]:
        turn, step, last = -1, 0, None
        for item in body["input"] if isinstance(body["input"], list) else ():
            kind = item.get("role") or item["type"]
            if kind == "user":
                turn, step = turn + (last != "user"), 0
            elif kind.endswith("_call_output") and kind != last:
                step += 1
            last = kind
        return turn, step

    def stream(self, reply: Reply, asked: ParsedRequest) -> Stream:
        response = {"id": f"resp_{secrets.token_hex(12)}", "model": reply.model or asked.model}
        blocks = [_block(index, item) for index, item in enumerate(_items(reply, asked))]
        status, ending = _ending(reply)
        failure = {"status": "failed", "error": {"code": "server_error", "message": "Overloaded"}}
        return Stream(
            opening=[_frame("created", response=response | {"status": "in_progress"})],
            blocks=blocks,
            closing=[_frame(status, response=response | {"status": status} | ending)],
            error=_frame("failed", response=response | failure),
        )

    def error_body(self, reply: Reply) -> Any:
        kind = "server_error" if reply.status >= 500 else "invalid_request_error"
        return {"error": {"type": kind, "code": None, "message": reply.text or kind}}


def _frame(name: str, **fields: Any) -> bytes:
    kind = f"response.{name}"
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _block(index: int, item: _Item) -> list[bytes]:
    start, kind, text, gained = item
    start = start | {"id": f"item_{secrets.token_hex(12)}"}
    place = {"item_id": start["id"], "output_index": index, "content_index": 0, "summary_index": 0}
    return [
        _frame("output_item.added", output_index=index, item=start),
        *(_frame(f"{kind}.delta", delta=part, **place) for part in pieces(text)),
        _frame("output_item.done", output_index=index, item=start | gained),
    ]


def _items(reply: Reply, asked: ParsedRequest) -> Iterator[_Item]:
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        gained = {"summary": summary, "encrypted_content": "c2ltdWxhdGVk"}
        yield {"type": "reasoning", "summary": []}, "reasoning_summary_text", reply.thinking, gained
    if reply.text or reply.stop == "refusal":
        kind, key = ("refusal", "refusal") if reply.stop == "refusal" else ("output_text", "text")
        start = {"type": "message", "role": "assistant", "content": []}
        yield start, kind, reply.text, {"content": [{"type": kind, key: reply.text}]}
    for name, arguments in reply.calls:
        namespace, _, name = offered_name(name, asked).rpartition(JOINER)
        text, id = arguments_text(arguments), f"call_{secrets.token_hex(12)}"
        if name == SCRIPT_TOOL:
            call = {"type": "custom_tool_call", "call_id": id, "name": name, "input": ""}
            yield call, "custom_tool_call_input", text, {"input": text}
            continue
        call = {"type": "function_call", "call_id": id, "name": name, "arguments": ""}
        if namespace:
            call["namespace"] = namespace
        yield call, "function_call_arguments", text, {"arguments": text}


def _ending(reply: Reply) -> tuple[str, dict[str, Any]]:
    if reply.stop == "context":
        return "failed", {"error": {"code": "context_length_exceeded", "message": "Too long."}}
    usage = {
        "input_tokens": reply.prompt_tokens,
        "input_tokens_details": {
            "cached_tokens": reply.cache_read_tokens,
            "cache_write_tokens": reply.cache_write_tokens,
        },
        "output_tokens": reply.output_tokens,
        "output_tokens_details": {"reasoning_tokens": reply.thinking_tokens},
        "total_tokens": reply.prompt_tokens + reply.output_tokens,
    }
    if reply.stop == "max_tokens":
        return "incomplete", {"usage": usage, "incomplete_details": {"reason": "max_output_tokens"}}
    return "completed", {"usage": usage}


DIALECT = OpenAIDialect
