"""Google's Gemini API."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bidbench.gateway.protocol import (
    MALFORMED,
    Asked,
    Asking,
    Protocol,
    Reading,
    Shown,
    numbered_id,
    text_of,
    token_count,
)
from bidbench.ledger.transcript import Usage
from bidbench.suite.config import Subject

_PATH = re.compile(r"/v1beta/models/([^/:?]+):(streamGenerateContent\?alt=sse|generateContent)")
_STOPS: dict[str, Literal["end", "max_tokens", "refusal"]] = {
    "STOP": "end",
    # The model botched a call. Its turn is over, with no answer.
    "MALFORMED_FUNCTION_CALL": "end",
    "UNEXPECTED_TOOL_CALL": "end",
    "MAX_TOKENS": "max_tokens",
    "SAFETY": "refusal",
    "RECITATION": "refusal",
    "LANGUAGE": "refusal",
    "BLOCKLIST": "refusal",
    "PROHIBITED_CONTENT": "refusal",
    "SPII": "refusal",
}


class Google(Protocol):
    name = "google"

    def default_url(self, subject: Subject) -> str:
        return "https://generativelanguage.googleapis.com"

    def is_inference(self, path: str) -> bool:
        return _PATH.fullmatch(path) is not None

    def read_request(self, path: str, body: Any) -> Asked:
        if (route := _PATH.fullmatch(path)) is None:
            raise ValueError(path)
        config, contents = body.get("generationConfig") or {}, body["contents"]
        level = (config.get("thinkingConfig") or {}).get("thinkingLevel")
        parts = [part for turn in contents if turn["role"] == "user" for part in turn["parts"]]
        streamed = route[2] != "generateContent"
        return Asked(
            model=route[1],
            effort=level and level.lower(),
            output_tokens=config.get("maxOutputTokens"),
            streamed=streamed,
            tools=tuple(_names(body.get("tools") or ())),
            said=tuple(_text(part) for part in parts if "functionResponse" not in part),
            results=tuple(_results(contents)),
            summarising=not streamed,
        )

    def reading(self) -> Reading:
        return _Candidate()

    def is_context_full(self, status: int, body: str) -> bool:
        # The API has no code of its own for this: it is an invalid argument with these words.
        return status == 413 or (status == 400 and "exceeds the maximum number of tokens" in body)

    def reset_s(self, headers: Mapping[str, str], body: str) -> float | None:
        try:
            details = json.loads(body)["error"]["details"]
            [delay] = (detail["retryDelay"] for detail in details if "retryDelay" in detail)
            return super().reset_s({"retry-after": delay.removesuffix("s")}, body)
        except MALFORMED:
            return super().reset_s(headers, body)


def _names(tools: Any) -> Iterator[str]:
    for tool in tools:
        yield from (text_of(each["name"]) for each in tool.get("functionDeclarations") or ())
        # A tool that the provider runs, such as search, is a key of its own.
        yield from (key for key in tool if key != "functionDeclarations")


def _text(part: Any) -> str:
    return text_of(part["text"]) if "text" in part else f"[{', '.join(part)}]"


def _results(contents: Any) -> Iterator[Shown]:
    """The API need not give a call an id, and a CLI then makes one up. So calls are numbered."""
    places: dict[tuple[str | None, str], list[int]] = {}
    count = 0
    for part in (part for turn in contents for part in turn["parts"]):
        if call := part.get("functionCall"):
            count += 1
            places.setdefault((call.get("id"), call["name"]), []).append(count)
        elif result := part.get("functionResponse"):
            place = places[result.get("id"), result["name"]].pop(0)
            match response := result["response"]:
                case {"output": str(text)} | {"error": str(text)} if len(response) == 1:
                    pass
                case _:
                    text = json.dumps(response)
            yield Shown(numbered_id(place), text, "error" in response)


@dataclass
class _Candidate(Reading):
    ends_by_closing: ClassVar[bool] = True

    def feed(self, frame: str) -> None:
        chunk = json.loads(frame)
        if error := chunk.get("error"):
            self.error, self.throttled = json.dumps(error), error.get("code") == 429
        if "modelVersion" in chunk:
            self.model = text_of(chunk["modelVersion"]).removeprefix("models/")
        if usage := _usage(chunk.get("usageMetadata") or {}):
            self.usage = usage
        if (chunk.get("promptFeedback") or {}).get("blockReason"):
            self.stop = "refusal"
        for candidate in (chunk.get("candidates") or [])[:1]:
            for part in (candidate.get("content") or {}).get("parts") or ():
                self._part(part)
            if reason := candidate.get("finishReason"):
                self.stop = _STOPS.get(reason, "other")

    def _part(self, part: Any) -> None:
        if call := part.get("functionCall"):
            arguments = json.dumps(call.get("args") or {})
            self.calls.append(Asking(None, text_of(call["name"]), [arguments]))
        elif "text" in part:
            parts = self.thinking_parts if part.get("thought") else self.text_parts
            parts.append(text_of(part["text"]))


def _usage(counts: Any) -> Usage | None:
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
