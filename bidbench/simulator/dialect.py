"""How the stand-in provider speaks one API."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from bidbench.gateway.protocol import Protocol
from bidbench.replay.api import ParsedRequest
from bidbench.simulator.script import Reply


@dataclass(frozen=True)
class Stream:
    """A response's frames, as bytes, grouped by where a fault can cut them."""

    opening: list[bytes]
    # Each block is a start, at least one piece of content, and an end.
    blocks: list[list[bytes]]
    closing: list[bytes]
    error: bytes


class Dialect(ABC):
    protocol: Protocol
    content_type = "text/event-stream"
    # The API's own part of a path begins with this.
    root: str

    @abstractmethod
    def position(self, body: Any) -> tuple[int, int]:
        """User turns before this one, and responses so far in it."""

    @abstractmethod
    def stream(self, reply: Reply, asked: ParsedRequest) -> Stream: ...

    @abstractmethod
    def error_body(self, reply: Reply) -> Any: ...


def offered_name(name: str, asked: ParsedRequest) -> str:
    return next((tool for tool in asked.tools if tool.endswith(f"_{name}")), name)


def arguments_text(arguments: dict[str, Any] | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def pieces(text: str) -> list[str]:
    """Text arrives in parts, though in far fewer than from a model."""
    size = max(40, len(text) // 4 + 1)
    return [text[start : start + size] for start in range(0, len(text), size)] or [""]
