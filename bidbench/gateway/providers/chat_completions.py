"""The Chat Completions API, as vLLM, Ollama, llama.cpp and OpenRouter serve it."""

import dataclasses
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from bidbench.gateway.endpoint import Endpoint, endpoint_with_secret, read_variable
from bidbench.gateway.protocol import Protocol, Reading
from bidbench.gateway.providers.openai import OpenAI, included_usage, texts
from bidbench.ledger.transcript import Usage
from bidbench.replay.api import FailureKind, ParsedRequest, PartialCall, ShownResult, StopKind
from bidbench.shapes import MalformedError, field, objects, optional, parse, shaped
from bidbench.suite.config import Subject

PATH = "/chat/completions"
LAST_FRAME = "[DONE]"
KEY_VARIABLE = "CHAT_COMPLETIONS_API_KEY"
_OPENROUTER_VARIABLE = "OPENROUTER_API_KEY"
_STOPS: dict[str, StopKind] = {
    **dict.fromkeys(("stop", "tool_calls"), "end"),
    # vLLM can be set to stop a model that repeats itself, short of the limit.
    **dict.fromkeys(("length", "repetition"), "max_tokens"),
    **dict.fromkeys(("error", "abort"), "fault"),
    "content_filter": "refusal",
}
# An error inside a stream has the status that it would have had as its code. vLLM gives 400
# for any fault there, so that one says nothing.
_CODES: dict[int, FailureKind] = {401: "account", 402: "account", 429: "rate_limit"}
# These choose how OpenRouter routes a request, and a response may name the model without them.
_ROUTING = re.compile(r":(free|nitro|floor|exacto)$")
# Errors have the same shape as on OpenAI's other API.
_OPENAI = OpenAI()


class ChatCompletions(Protocol):
    name = "chat-completions"
    title = "the Chat Completions API"
    credential_variables = (KEY_VARIABLE, _OPENROUTER_VARIABLE)

    def default_url(self, subject: Subject) -> str:
        return ""

    def base_of(self, url: str) -> str:
        url = url.removesuffix(PATH)
        return url if not url or re.search(r"/v\d", urlsplit(url).path) else f"{url}/v1"

    def endpoint(
        self, subject: Subject, url: str, usual: str | None, agent_variables: Sequence[str]
    ) -> Endpoint:
        """A key goes only where it is meant for, and a server of the user's own may need none."""
        if urlsplit(url).hostname == "openrouter.ai":
            return endpoint_with_secret(subject, url, [_OPENROUTER_VARIABLE])
        if read_variable(KEY_VARIABLE):
            return endpoint_with_secret(subject, url, [KEY_VARIABLE])
        return Endpoint(url, KEY_VARIABLE, "no-key-was-given")

    def is_inference(self, path: str) -> bool:
        return path.partition("?")[0] == PATH

    def plain_name(self, model: str) -> str:
        return _ROUTING.sub("", model)

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        messages = [shaped(message, dict) for message in field(body, "messages", list)]
        tools = (field(tool, "function", dict) for tool in objects(body, "tools"))
        return ParsedRequest(
            model=body.get("model"),
            effort=optional(body, "reasoning_effort", str) or None,
            output_tokens=body.get("max_completion_tokens", body.get("max_tokens")),
            streamed=body.get("stream") is True,
            tools=tuple(field(tool, "name", str) for tool in tools),
            said=tuple(t for m in messages if m.get("role") == "user" for t in texts(m, "content")),
            results=tuple(
                ShownResult(field(m, "tool_call_id", str), "".join(texts(m, "content")), None)
                for m in messages
                if m.get("role") == "tool"
            ),
        )

    def reading(self) -> Reading:
        return _ChatReading(begin_call=self.call_as_run)

    def call_as_run(self, id: str, name: str) -> PartialCall:
        """An adapter overrides this for a CLI that rewrites a call's id or name."""
        return PartialCall(id, name)

    def is_context_full(self, status: int, body: str) -> bool:
        return _OPENAI.is_context_full(status, body)

    def failure_kind(self, status: int, body: str) -> FailureKind | None:
        error: dict[str, Any] = {}
        details: dict[str, Any] = {}
        with suppress(MalformedError):
            error = field(parse(body), "error", dict)
            details = optional(error, "metadata", dict)
        if error.get("type") == "exceed_context_size_error":
            return "context"
        # OpenRouter's 403 for a flagged prompt, and its 402 for too many requests under way.
        if "flagged_input" in details:
            return "refusal"
        if details.get("limit_source") == "openrouter_in_flight_budget":
            return "rate_limit"
        code = error.get("code") if status == 200 else None
        return _OPENAI.failure_kind(status, body) or (
            _CODES.get(code) if type(code) is int else None
        )

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        return _OPENAI.reset_s(headers, body)


@dataclasses.dataclass
class _ChatReading(Reading):
    begin_call: Callable[[str, str], PartialCall] = PartialCall
    # Usage comes after the finish reason, so the stop is held back until the last frame.
    _finish: str = ""
    _refused: bool = False
    # By a call's index: the call, or the pieces that came before its name.
    _named: dict[int, PartialCall] = dataclasses.field(default_factory=dict)
    _unnamed: dict[int, PartialCall] = dataclasses.field(default_factory=dict)

    def feed(self, frame: str) -> None:
        if frame.strip() == LAST_FRAME:
            return self._end()
        chunk = shaped(parse(frame), dict)
        # Ollama leaves the name empty in a chunk that stands for an error.
        self.model = optional(chunk, "model", str) or self.model
        if usage := optional(chunk, "usage", dict):
            counted = included_usage(usage, "prompt_tokens", "completion_tokens")
            self.usage = counted if counted.prompt != 0 else Usage()
        choice = next(iter(objects(chunk, "choices")), {})
        if error := chunk.get("error") or choice.get("error"):
            self.error = json.dumps({"error": error})
        elif choice:
            self._take(optional(choice, "delta", dict))
            self._finish = optional(choice, "finish_reason", str) or self._finish
            self.began |= _STOPS.get(self._finish) != "fault" and bool(self._finish)
        return None

    def _take(self, delta: dict[str, Any]) -> None:
        # A server may give both, with the same text.
        if thought := optional(delta, "reasoning_content", str) or optional(
            delta, "reasoning", str
        ):
            self.thinking_parts.append(thought)
        refusal = optional(delta, "refusal", str)
        self._refused |= bool(refusal)
        if text := optional(delta, "content", str) + refusal:
            self.text_parts.append(text)
        for piece in objects(delta, "tool_calls"):
            self._take_call(piece)
        self.began |= bool(delta.get("reasoning_details") or self._unnamed)

    def _take_call(self, piece: dict[str, Any]) -> None:
        """A piece with no index is a whole call."""
        index = len(self.calls) if piece.get("index") is None else field(piece, "index", int)
        function = optional(piece, "function", dict)
        call = self._named.get(index) or self._unnamed.setdefault(index, PartialCall(None, ""))
        call.json_parts.append(optional(function, "arguments", str))
        if index in self._named:
            return
        call.id = call.id or optional(piece, "id", str)
        if function.get("name") is not None:
            if not call.id:
                raise MalformedError("a tool call has no id")
            self._named[index] = self.begin_call(call.id, field(function, "name", str))
            self._named[index].json_parts = self._unnamed.pop(index).json_parts
            self.calls.append(self._named[index])

    def _end(self) -> None:
        self.whole = True
        if self._finish:
            self.stopped(self._finish, _STOPS)
        if self.stop == "end" and self._refused:
            self.stop = "refusal"
        if self.stop == "end" and self._unnamed:
            raise MalformedError("a tool call has no name")


PROVIDER = ChatCompletions
