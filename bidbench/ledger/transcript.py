"""An attempt as a list of steps: what the grader and the pages read."""

from dataclasses import dataclass, field
from typing import Any, Literal

# Whose conversation a step belongs to. A caller played by a model has one of its own.
Lane = Literal["agent", "caller"]
WORLD = "world"
# The conversation that a CLI holds with its user. Sub-agents have others.
MAIN = "main"
# That of a request to summarise the main one, and how a sub-agent's begins.
COMPACTION, SUB_AGENT = "compaction", "sub-agent"
# That of any other request, from one of the CLI's tools or from a command.
SIDE = "side request"


@dataclass(frozen=True)
class Usage:
    """Tokens of one response. None is unknown."""

    # Uncached input, cache reads and cache writes together.
    prompt: int | None = None
    cache_read: int = 0
    cache_write: int = 0
    # The part of `cache_write` that is kept for an hour, which costs more.
    cache_write_1h: int = 0
    # Thinking included.
    output: int | None = None


@dataclass(frozen=True)
class Call:
    id: str
    # As the bridge knows the tool, or as the model wrote it if the bridge has no such tool.
    name: str
    # None if the model's arguments were not a JSON object.
    arguments: dict[str, Any] | None


@dataclass(frozen=True)
class Said:
    """A user turn: the task, or a caller's line."""

    at_s: float
    text: str


@dataclass(frozen=True)
class Replied:
    """One provider response, whole or not."""

    at_s: float
    duration_s: float
    text: str
    thinking: str
    calls: tuple[Call, ...]
    usage: Usage
    cost_usd: float | None
    cost_cached_usd: float | None
    # end, tools, max_tokens, refusal, context and so on, or None if it never finished.
    stop: str | None
    # An HTTP status and the provider's message, if it refused or failed.
    error: str | None = None
    # The part of `text` that the provider marked as the answer, apart from commentary.
    final: str | None = None
    conversation: str = MAIN
    # As the provider named it.
    model: str | None = None


@dataclass(frozen=True)
class Ran:
    """One tool call that the bridge or the CLI ran."""

    at_s: float
    duration_s: float
    call: Call
    text: str
    is_error: bool
    detail: dict[str, Any] = field(default_factory=dict)
    conversation: str = MAIN


Step = Said | Replied | Ran


@dataclass(frozen=True)
class Transcript:
    # The agent's lane, in order.
    steps: tuple[Step, ...]
    # What the agent left in each of its environments that keeps anything, by name.
    left: dict[str, Any] = field(default_factory=dict)

    @property
    def state(self) -> dict[str, list[dict[str, Any]]] | None:
        """Table name to rows when the attempt ended, for a case that has a world."""
        return self.left.get(WORLD)

    @property
    def answer(self) -> str:
        """The text of the agent's last message."""
        steps = reversed(self.steps)
        replies = (s for s in steps if isinstance(s, Replied) and s.conversation == MAIN)
        return next((r.text if r.final is None else r.final for r in replies), "")
