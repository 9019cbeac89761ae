"""Google's Gemini API."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from bidbench.gateway.protocol import Protocol, Reading
from bidbench.ledger.transcript import Usage
from bidbench.replay.api import (
    FailureKind,
    ParsedRequest,
    PartialCall,
    ShownResult,
    StopKind,
    numbered_id,
    token_count,
)
from bidbench.shapes import MalformedError, field, objects, optional, parse, shaped
from bidbench.suite.config import Subject

_PATH = re.compile(r"/v1beta/models/([^/:?]+):(streamGenerateContent\?alt=sse|generateContent)")
_FUNCTIONS = "functionDeclarations"
_REFUSALS = """SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR
    IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION"""
_FAULTS = "OTHER IMAGE_OTHER MALFORMED_RESPONSE MISSING_THOUGHT_SIGNATURE FINISH_REASON_UNSPECIFIED"
# The model botched its calls, or gave nothing. Its turn is over, with no answer.
_BOTCHED = "MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS NO_IMAGE"
# Every `FinishReason` of the google-genai package.
_STOPS: dict[str, StopKind] = {
    **dict.fromkeys(["STOP", *_BOTCHED.split()], "end"),
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), "max_tokens"),
    **dict.fromkeys(_REFUSALS.split(), "refusal"),
    **dict.fromkeys(_FAULTS.split(), "fault"),
    "PUP_LIMITED_DISABLED": "account",
}
# An error that ends a stream is bare JSON, outside any event.
_BARE_ERROR = re.compile(rb'(?:\A|\n)(\{\s*"error"\s*:.*\})\s*\Z', re.DOTALL)
_LONGEST_ERROR = 16 << 10


class Google(Protocol):
    name = "google"
    title = "Google's Gemini API"
    address_variables = ("GOOGLE_GEMINI_BASE_URL",)

    def default_url(self, subject: Subject) -> str:
        return "https://generativelanguage.googleapis.com"

    def is_inference(self, path: str) -> bool:
        return _PATH.fullmatch(path) is not None

    def is_token_count(self, path: str) -> bool:
        return re.fullmatch(r"/v1beta/models/[\w.-]+:countTokens", path) is not None

    def with_output_limit(self, body: Any, tokens: int) -> Any:
        config = optional(body, "generationConfig", dict)
        limited = body | {"generationConfig": config | {"maxOutputTokens": tokens}}
        return body if "maxOutputTokens" in config else limited

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        if (route := _PATH.fullmatch(path)) is None:
            raise MalformedError("the path names no model")
        config = optional(body, "generationConfig", dict)
        contents = [shaped(turn, dict) for turn in field(body, "contents", list)]
        level = optional(optional(config, "thinkingConfig", dict), "thinkingLevel", str)
        parts = [part for t in contents if t.get("role") == "user" for part in objects(t, "parts")]
        streamed = route[2] != "generateContent"
        return ParsedRequest(
            model=route[1],
            effort=level.lower() or None,
            output_tokens=config.get("maxOutputTokens"),
            streamed=streamed,
            tools=tuple(_names(objects(body, "tools"))),
            said=tuple(_text(part) for part in parts if "functionResponse" not in part),
            results=tuple(_results(contents)),
            summarising=not streamed,
            provider_tools=tuple(
                key for tool in objects(body, "tools") for key in tool if key != _FUNCTIONS
            ),
        )

    def reading(self) -> Reading:
        return _CandidateReading()

    def is_context_full(self, status: int, body: str) -> bool:
        # The API has no code of its own for this: it is an invalid argument with these words.
        return status == 413 or (status == 400 and "exceeds the maximum number of tokens" in body)

    def failure_kind(self, status: int, body: str) -> FailureKind | None:
        # A daily quota comes with a `retryDelay` of seconds, like any other.
        if re.search(r'"quotaId":\s*"\w*PerDay', body):
            return "quota"
        return "account" if "API_KEY_INVALID" in body else super().failure_kind(status, body)

    def base_of(self, url: str) -> str:
        return url.removesuffix("/v1beta").removesuffix("/v1")

    async def frames(self, chunks: AsyncIterator[bytes], max_bytes: int) -> AsyncGenerator[str]:
        tail = b""

        async def watched() -> AsyncIterator[bytes]:
            nonlocal tail
            async for chunk in chunks:
                tail = (tail + chunk)[-_LONGEST_ERROR:]
                yield chunk

        async with aclosing(super().frames(watched(), max_bytes)) as frames:
            async for frame in frames:
                yield frame
        if error := _BARE_ERROR.search(tail):
            yield error[1].decode(errors="replace")

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        with suppress(MalformedError):
            error = parse(body)
            for detail in objects(optional(error, "error", dict) or error, "details"):
                if delay := optional(detail, "retryDelay", str):
                    return super().reset_s({"retry-after": delay.removesuffix("s")}, body)
        return super().reset_s(headers, body)


def _names(tools: list[dict[str, Any]]) -> Iterator[str]:
    for tool in tools:
        yield from (field(each, "name", str) for each in objects(tool, _FUNCTIONS))
        # A tool that the provider runs, such as search, is a key of its own.
        yield from (key for key in tool if key != _FUNCTIONS)


def _text(part: dict[str, Any]) -> str:
    return field(part, "text", str) if "text" in part else f"[{', '.join(part)}]"


def _results(contents: list[dict[str, Any]]) -> Iterator[ShownResult]:
    """The API need not give a call an id, and a CLI then makes one up. So calls are numbered."""
    places: dict[tuple[str, str], list[int]] = {}
    count = 0
    for part in (part for turn in contents for part in objects(turn, "parts")):
        if call := optional(part, "functionCall", dict):
            count += 1
            places.setdefault(_identity(call), []).append(count)
        elif result := optional(part, "functionResponse", dict):
            if not (open_places := places.get(_identity(result))):
                raise MalformedError("a result follows no call")
            match response := field(result, "response", dict):
                case {"output": str(text)} | {"error": str(text)} if len(response) == 1:
                    pass
                case _:
                    text = json.dumps(response)
            yield ShownResult(numbered_id(open_places.pop(0)), text, "error" in response)


def _identity(call: dict[str, Any]) -> tuple[str, str]:
    return optional(call, "id", str), field(call, "name", str)


@dataclass
class _CandidateReading(Reading):
    ends_by_closing: ClassVar[bool] = True

    def feed(self, frame: str) -> None:
        chunk = parse(frame)
        if error := optional(chunk, "error", dict):
            self.error, self.throttled = json.dumps(error), error.get("code") == 429
        if "modelVersion" in chunk:
            self.model = field(chunk, "modelVersion", str).removeprefix("models/")
        if usage := _usage(optional(chunk, "usageMetadata", dict)):
            # An endpoint that does not count gives zeros, which can't be true.
            self.usage = Usage() if usage.prompt == 0 and self.format > 1 else usage
        if optional(chunk, "promptFeedback", dict).get("blockReason"):
            self.stop = "refusal"
        for candidate in objects(chunk, "candidates")[:1]:
            for part in objects(optional(candidate, "content", dict), "parts"):
                self._part(part)
            if reason := optional(candidate, "finishReason", str):
                self.stopped(reason, _STOPS)

    def _part(self, part: dict[str, Any]) -> None:
        if call := optional(part, "functionCall", dict):
            arguments = json.dumps(call.get("args") or {})
            self.calls.append(PartialCall(None, field(call, "name", str), [arguments]))
        elif "text" in part:
            parts = self.thinking_parts if part.get("thought") else self.text_parts
            parts.append(field(part, "text", str))


def _usage(counts: dict[str, Any]) -> Usage | None:
    """Running totals, with zeros left out. The prompt includes the cache. Thoughts are apart."""
    if (prompt := token_count(counts.get("promptTokenCount"))) is None:
        return None
    written = token_count(counts.get("candidatesTokenCount", 0))
    thought = token_count(counts.get("thoughtsTokenCount", 0))
    return Usage(
        prompt=prompt,
        cache_read=min(prompt, token_count(counts.get("cachedContentTokenCount")) or 0),
        output=None if written is None or thought is None else written + thought,
    )


PROVIDER = Google
