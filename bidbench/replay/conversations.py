"""Who said what: user turns, each conversation's calls and results, and the steps in order."""

from dataclasses import dataclass, field
from typing import Any

from bidbench.ledger import events
from bidbench.ledger.manifest import Traits
from bidbench.ledger.transcript import Call, Ran, Replied, Said, Step, Usage
from bidbench.reasons import Reason
from bidbench.replay.api import ParsedRequest, PartialCall, ShownResult, numbered_id
from bidbench.replay.exchange import Exchange
from bidbench.shapes import MalformedError, parse_exactly

MAX_ARGUMENT_DEPTH = 100


@dataclass
class Turn:
    """A user's message, and all that the agent did about it in any conversation."""

    prompt: str
    began_s: float
    ended_s: float | None = None
    responses: int = 0
    tool_calls: int = 0


@dataclass
class Conversation:
    """One history, which each of its requests repeats."""

    name: str
    # The user's texts in its last request, and in the one before.
    said: tuple[str, ...] = ()
    said_before: tuple[str, ...] = ()
    # By id: every call that the model made, and each result as a request first showed it.
    calls: dict[str, Call] = field(default_factory=dict)
    shown: dict[str, ShownResult] = field(default_factory=dict)

    def ids_of_calls(self, exchange: Exchange) -> list[str]:
        placed = enumerate(exchange.reading.calls, len(exchange.parsed.results) + 1)
        return [numbered_id(place) if call.id is None else call.id for place, call in placed]


class _ByName(dict[str, Conversation]):
    def __missing__(self, name: str) -> Conversation:
        return self.setdefault(name, Conversation(name))


class Conversations:
    """It keeps the record, and judges nothing."""

    def __init__(self, traits: Traits) -> None:
        self._traits = traits
        self.named = _ByName()
        self.turns: list[Turn] = []
        self.steps: list[Step] = []
        # The tools that the bridge offers.
        self.tools: list[str] = []
        # By id: calls that the bridge has not taken up yet, is running, and has run.
        self.waiting: dict[str, Call] = {}
        self.running: dict[str, tuple[float, Call]] = {}
        self.ran: dict[str, Ran] = {}

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    @property
    def turn_over(self) -> bool:
        return bool(self.turns) and self.turn.ended_s is not None

    def elapsed_s(self, now_s: float) -> float:
        """The agent's own turns, without the waits between them."""
        ends = (now_s if turn.ended_s is None else turn.ended_s for turn in self.turns)
        return round(sum(ends) - sum(turn.began_s for turn in self.turns), 6)

    def prompted(self, at_s: float, prompt: events.Prompt) -> None:
        self.tools = prompt.tools
        self.turns.append(Turn(prompt.text, at_s))
        self.steps.append(Said(at_s, prompt.text))

    def asked(self, conversation: Conversation, parsed: ParsedRequest) -> None:
        conversation.said_before, conversation.said = conversation.said, parsed.said
        self.waiting = {id: c for id, c in self.waiting.items() if id not in conversation.calls}

    def turned_away(self, at_s: float, conversation: str, why: Reason) -> None:
        self.turn.responses += 1
        nothing = Usage(prompt=0, output=0)
        step = Replied(at_s, 0, "", "", (), nothing, 0, 0, None, str(why), None, conversation)
        self.steps.append(step)

    def replied(self, exchange: Exchange) -> Replied:
        """Add a response that has ended, whole or not."""
        reading, ids = exchange.reading, self.named[exchange.conversation].ids_of_calls(exchange)
        calls = tuple(map(self._call, ids, reading.calls))
        step = Replied(
            at_s=exchange.began_s,
            duration_s=exchange.duration_s,
            text=_joined(reading.text_parts),
            thinking=_joined(reading.thinking_parts),
            calls=calls,
            usage=exchange.usage,
            cost_usd=exchange.cost_usd,
            cost_cached_usd=exchange.cost_cached_usd,
            stop="tools" if reading.stop == "end" and calls else reading.stop,
            error=str(error) if (error := exchange.error) else None,
            final=None if reading.final_parts is None else _joined(reading.final_parts),
            conversation=exchange.conversation,
            model=reading.model,
        )
        self.steps.append(step)
        return step

    def expect_calls(self, conversation: str, calls: tuple[Call, ...]) -> None:
        by_id = {call.id: call for call in calls}
        named = self.named[conversation]
        named.calls |= by_id
        # Once a history has been summarised, its numbered calls begin again.
        named.shown = {id: shown for id, shown in named.shown.items() if id not in by_id}
        self.waiting |= by_id

    def call_began(self, at_s: float, id: str) -> None:
        self.turn.tool_calls += 1
        self.running[id] = at_s, self.waiting.pop(id)

    def call_ended(self, at_s: float, result: events.ToolResult) -> Ran:
        began_s, call = self.running.pop(result.id)
        duration_s = round(at_s - began_s, 6)
        ran = Ran(began_s, duration_s, call, result.text, result.is_error, result.detail)
        self.ran[call.id] = ran
        self.steps.append(ran)
        return ran

    def cli_ran(
        self, at_s: float, conversation: Conversation, call: Call, shown: ShownResult
    ) -> None:
        """A call that never came to the bridge, and is known only by its result."""
        self.turn.tool_calls += 1
        failed = bool(shown.is_error) or call.name in self.tools
        detail = {"run_by": "cli"}
        self.steps.append(Ran(at_s, 0, call, shown.text, failed, detail, conversation.name))

    def _call(self, id: str, partial: PartialCall) -> Call:
        name = partial.name.removeprefix(self._traits.tool_prefix)
        if name not in self.tools:
            name = partial.name
        elif name == partial.name and self._traits.tool_prefix:
            name = f"{name} (not as offered)"
        arguments = _arguments(_joined(partial.json_parts) or "{}")
        return Call(id, name, arguments and self._traits.own_arguments(arguments))


def _joined(parts: list[str]) -> str:
    # Two frames can each hold half of a surrogate pair.
    return "".join(parts).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _arguments(text: str) -> dict[str, Any] | None:
    try:
        # Without the hook, Python would accept NaN, which no CLI does.
        value = parse_exactly(text, parse_constant=int)
    except MalformedError:
        return None
    level = [value]
    for _ in range(MAX_ARGUMENT_DEPTH):
        nested = (item for item in level if isinstance(item, dict | list))
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return value if isinstance(value, dict) else None
    return None
