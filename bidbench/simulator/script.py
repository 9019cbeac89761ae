"""What a script sees of a request, and what it can answer."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bidbench.replay.api import ParsedRequest

# In a canary's prompt, this comes before the calls to make.
CANARY_CALLS = "Calls: "
# A call of this name, with a `command`, goes to whichever shell the CLI offers.
SHELL = "shell"
# One of this name, with a `name`, loads that skill in whichever way the CLI has.
SKILL = "load_skill"


@dataclass(frozen=True)
class SeenRequest:
    # The part of the path before the API's own, such as "attempt/00012".
    label: str
    asked: ParsedRequest
    body: Any
    headers: Mapping[str, str]
    size_bytes: int
    # User turns before this one, and responses so far in it.
    turn: int
    step: int


@dataclass(frozen=True)
class Reply:
    text: str = ""
    # Tool name, as the bridge knows it, and arguments. Text is sent as it is, even if not JSON.
    calls: tuple[tuple[str, dict[str, Any] | str], ...] = ()
    thinking: str = ""
    stop: Literal["end", "max_tokens", "refusal", "context"] = "end"
    # By default, the model that was asked for.
    model: str | None = None
    # Cache reads and writes are parts of the prompt.
    prompt_tokens: int = 100
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 10
    # Before the stream's first content.
    delay_s: float = 0
    # With another status, `text` is the error's message.
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    fault: (
        Literal["reset", "cut_in_block", "cut_after_block", "error_event", "stall", "endless"]
        | None
    ) = None

    @property
    def thinking_tokens(self) -> int:
        """The part of the output that is thinking, for an API that counts it apart."""
        return self.output_tokens * 3 // 4 if self.thinking else 0


Script = Callable[[SeenRequest], Reply]


def obedient(exchange: SeenRequest) -> Reply:
    """Plays a model that does what a probe or a canary asks."""
    _, marker, calls = "\n".join(exchange.asked.said).partition(CANARY_CALLS)
    if not marker:
        return Reply("OK")
    if exchange.step == 0:
        wanted, _ = json.JSONDecoder().raw_decode(calls)
        return Reply(calls=tuple((call["tool"], call["arguments"]) for call in wanted))
    return Reply("\n".join(shown.text[:100] for shown in exchange.asked.results))
