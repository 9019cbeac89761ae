"""Works out an attempt's steps and outcome from its events.

It is pure. The gateway asks it what may go on, and the audit plays the evidence through it again.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from bidbench.gateway.checks import (
    Rules,
    is_run_by_cli,
    is_served_model,
    wrong_result,
    wrong_setting,
)
from bidbench.gateway.cost import cached_usd, uncached_usd
from bidbench.gateway.protocol import MALFORMED, Asked, Asking, Reading, Shown, numbered_id
from bidbench.ledger import events
from bidbench.ledger.outcomes import CUT_OFF, Outcome
from bidbench.ledger.transcript import Call, Ran, Replied, Said, Step
from bidbench.text import utf16_length

MAX_ARGUMENT_DEPTH = 100
# A deadline that finds a request unanswered for this long is an outage, not a slow model.
SILENCE_S = 120

_CUT_SHORT: dict[str | None, tuple[Outcome, str]] = {
    "max_tokens": ("output_limit", "a response reached the output limit"),
    "refusal": ("refusal", "the model refused"),
    "context": ("client_limit", "the context is full"),
    "other": ("unclassified", "a response stopped for a reason that bidbench does not know"),
}
_STOPPED: dict[str, Outcome] = {
    "deadline": "deadline",
    "context": "client_limit",
    "unshowable": "client_limit",
}


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    detail: str = ""
    reset_s: float | None = None


@dataclass
class _Turn:
    prompt: str
    began_s: float
    ended_s: float | None = None
    responses: int = 0
    tool_calls: int = 0


@dataclass
class _Exchange:
    began_s: float
    reading: Reading
    answered: bool = False


class Referee:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.steps: list[Step] = []
        self.ending: Ending | None = None
        self.state: dict[str, list[dict[str, Any]]] | None = None
        self.served_model: str | None = None
        self.responses = 0
        self.turns: list[_Turn] = []
        self.tools: list[str] = []
        # Calls of the last response that the bridge has not taken up yet.
        self.waiting: dict[str, Call] = {}
        self._now_s = 0.0
        self._exchange: _Exchange | None = None
        self._calls: dict[str, Call] = {}
        self._running: dict[str, float] = {}
        self._ran: dict[str, Ran] = {}
        # Each result as a request first showed it.
        self._shown: dict[str, Shown] = {}
        self._said: tuple[str, ...] = ()

    @property
    def responding(self) -> bool:
        return self._exchange is not None

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def turn_over(self) -> bool:
        return bool(self.turns) and self.turns[-1].ended_s is not None

    @property
    def out_of_tool_calls(self) -> bool:
        return self.turns[-1].tool_calls >= self.rules.budgets.tool_calls

    @property
    def tool_calls(self) -> int:
        return sum(turn.tool_calls for turn in self.turns)

    @property
    def elapsed_s(self) -> float:
        """The agent's own turns, without the waits between them."""
        ends = (self._now_s if turn.ended_s is None else turn.ended_s for turn in self.turns)
        return round(sum(ends) - sum(turn.began_s for turn in self.turns), 6)

    def see(self, at_s: float, event: events.Event) -> None:
        if isinstance(event, events.State):
            self.state = event.tables
        elif self.ending is None:
            self._now_s = at_s
            if not self.turns and not isinstance(event, events.Prompt | events.Stop):
                self._end("unclassified", "something crossed the wire before the prompt")
            elif self.elapsed_s > self.rules.budgets.deadline_s:
                self._stop(events.Stop("deadline", self.rules.budgets.overdue))
            elif handler := _HANDLERS.get(type(event)):
                handler(self, event)

    def abandon(self) -> None:
        """The events ran out."""
        self._end("interrupted", CUT_OFF)

    def _prompt(self, event: events.Prompt) -> None:
        self.tools = event.tools
        self.turns.append(_Turn(event.text, self._now_s))
        self.steps.append(Said(self._now_s, event.text))

    def _request(self, event: events.Request) -> None:
        if self.turn_over:
            return self._end("completed", "the CLI asked again after the turn, and was blocked")
        if self._exchange:
            return self._end("provider_error", "the CLI gave a response up and asked again")
        try:
            asked = self.rules.protocol.read_request(event.path, event.body)
        except MALFORMED:
            return self._end("unclassified", "the CLI sent a request that can't be read")
        if ending := self._objection(asked) or self._take_results(asked) or self._overrun():
            return self._end(ending.outcome, ending.detail)
        self._said = asked.said
        self.waiting = {}
        self._exchange = _Exchange(self._now_s, self.rules.protocol.reading())
        return None

    def _objection(self, asked: Asked) -> Ending | None:
        turn, added = self.turns[-1], asked.said[len(self._said) :]
        faithful = not added if turn.responses else any(turn.prompt in text for text in added)
        if self.responses and asked.summarising:
            return Ending("client_limit", "the CLI asked for a summary of a full context")
        if self.responses and not turn.responses and self._has_forgotten(asked):
            return Ending("client_limit", "the CLI dropped a turn that had an empty response")
        if self.responses and added and not faithful:
            # Only to have a full context summarised does a CLI speak up in mid-conversation.
            return Ending("client_limit", f"the CLI asked for a summary: {added[-1]:.80}")
        if not faithful or asked.said[: len(self._said)] != self._said:
            return Ending("violation", "the request does not hold the prompt as it was given")
        if fault := wrong_setting(self.rules, asked, self.tools):
            return Ending("violation", fault)
        return None

    def _has_forgotten(self, asked: Asked) -> bool:
        shrunk = len(asked.said) <= len(self._said) or len(asked.results) < len(self._calls)
        return shrunk and self.rules.traits.forgets_empty_turns

    def _take_results(self, asked: Asked) -> Ending | None:
        """Check the request's results, and count the calls that the CLI dealt with itself."""
        if sorted(shown.call_id for shown in asked.results) != sorted(self._calls):
            detail = "the request's tool results are not those of the calls that the model made"
            return Ending("violation", detail)
        for shown in asked.results:
            call = self._calls[shown.call_id]
            if (before := self._shown.setdefault(call.id, shown)) is shown:
                if ending := self._new_result(call, shown):
                    return ending
            elif before != shown:
                masks = self.rules.traits.masks_after_bytes is not None
                return Ending(
                    "client_limit" if masks else "violation",
                    f"the CLI altered an old result of {call.name:.80}: it had shown "
                    f"{len(before.text):,} characters and now shows {len(shown.text):,}",
                )
        return None

    def _new_result(self, call: Call, shown: Shown) -> Ending | None:
        ran = self._ran.get(call.id)
        if ran is None and is_run_by_cli(self.rules, call, shown, self.tools):
            if self.out_of_tool_calls:
                return self._too_many_calls()
            self.turns[-1].tool_calls += 1
            failed = bool(shown.is_error) or call.name in self.tools
            self.steps.append(Ran(self._now_s, 0, call, shown.text, failed, {"run_by": "cli"}))
        elif fault := wrong_result(self.rules, call, shown, ran, self.tools):
            return Ending("violation", fault)
        return None

    def _overrun(self) -> Ending | None:
        if (responses := self.turns[-1].responses) >= self.rules.budgets.responses:
            return Ending("response_limit", f"more than {responses} responses were needed")
        return None

    def _too_many_calls(self) -> Ending:
        budget = self.rules.budgets.tool_calls
        return Ending("tool_limit", f"more than {budget} tool calls were asked for")

    def _response(self, event: events.Response) -> None:
        if self._exchange is None:
            return self._end("violation", "a response came to no request")
        self._exchange.answered = True
        self.responses += 1
        self.turns[-1].responses += 1
        if event.status == 200:
            return None
        protocol, body = self.rules.protocol, event.error or ""
        detail = self._exchange.reading.error = f"HTTP {event.status}: {body:.500}"
        if event.status == 429:
            return self._end("rate_limited", detail, protocol.reset_s(event.headers, body))
        if protocol.is_context_full(event.status, body):
            return self._end("client_limit", detail)
        # Bedrock answers 408 and 424 for a model that timed out or failed.
        theirs = event.status >= 500 or event.status in (408, 424)
        return self._end("provider_error" if theirs else "unclassified", detail)

    def _frame(self, event: events.Frame) -> None:
        if (exchange := self._exchange) is None:
            return
        reading = exchange.reading
        try:
            reading.feed(event.data)
        except MALFORMED:
            reading.error = f"a frame can't be read: {event.data:.200}"
        if reading.model is not None and reading.model != self.served_model:
            self.served_model = reading.model
            if not is_served_model(self.rules.setting, reading.model):
                wanted = self.rules.setting.model
                self._end("violation", f"the provider served {reading.model!r:.200}, not {wanted}")
        if reading.error is not None and reading.throttled:
            reset_s = self.rules.protocol.reset_s({}, reading.error)
            self._end("rate_limited", f"{reading.error:.500}", reset_s)
        elif reading.error is not None:
            self._end("provider_error", f"{reading.error:.500}")
        elif reading.stop in _CUT_SHORT:
            self._end(*_CUT_SHORT[reading.stop])
        elif reading.whole and self.ending is None:
            self._whole(reading)

    def _whole(self, reading: Reading) -> None:
        ids = set(self._ids(reading))
        if reading.stop is None or reading.model is None:
            self._end("provider_error", "the stream closed without a model or a stop reason")
        elif len(ids) < len(reading.calls) or not ids.isdisjoint(self._calls):
            self._end("provider_error", "the provider gave two tool calls the same id")
        elif (reading.usage.output or 0) > self.rules.budgets.output_tokens:
            self._end(*_CUT_SHORT["max_tokens"])
        else:
            self.waiting = {call.id: call for call in self._close_exchange()}
            self._calls |= self.waiting
            if not self.waiting:
                self.turns[-1].ended_s = self._now_s

    def _hangup(self, event: events.Hangup) -> None:
        if self._exchange is None:
            return
        reading = self._exchange.reading
        if reading.ends_by_closing and reading.stop and event.error is None:
            self._whole(reading)
        elif self._exchange.answered:
            self._end("provider_error", f"the stream was cut: {event.error or 'it ended early'}")
        else:
            self._end("connection_failed", event.error or "")

    def _tool_call(self, event: events.ToolCall) -> None:
        if self.waiting.pop(event.id, None) is None:
            self._end("violation", "the CLI made a tool call that the model did not ask for")
        elif self.out_of_tool_calls:
            self.ending = self._too_many_calls()
        else:
            self.turns[-1].tool_calls += 1
            self._running[event.id] = self._now_s

    def _tool_result(self, event: events.ToolResult) -> None:
        if (began_s := self._running.pop(event.id, None)) is None:
            return self._end("violation", "a tool result came from no call")
        call, limit = self._calls[event.id], self.rules.traits.max_result_length
        ran = Ran(began_s, self._since(began_s), call, event.text, event.is_error, event.detail)
        self._ran[call.id] = ran
        self.steps.append(ran)
        if (length := utf16_length(event.text)) > limit:
            self._end(
                "violation" if call.name == "read_source" else "client_limit",
                f"{call.name} gave {length:,} characters, and the CLI shows {limit:,} whole",
            )
        return None

    def _stop(self, event: events.Stop) -> None:
        if event.reason == "done" and self.turn_over:
            self._end("completed", event.detail)
        elif event.reason == "deadline" and (silent_s := self._silent_s()) >= SILENCE_S:
            self._end("connection_failed", f"no response began in {silent_s:.0f} s")
        else:
            self._end(_STOPPED.get(event.reason, "unclassified"), event.detail)

    def _silent_s(self) -> float:
        exchange = self._exchange
        return self._since(exchange.began_s) if exchange and not exchange.answered else 0

    def _end(self, outcome: Outcome, detail: str, reset_s: float | None = None) -> None:
        if self.ending is None:
            self.ending = Ending(outcome, detail, reset_s)
            self._close_exchange()

    def _close_exchange(self) -> tuple[Call, ...]:
        if (exchange := self._exchange) is None:
            return ()
        self._exchange = None
        reading, prices = exchange.reading, self.rules.setting.prices
        calls = tuple(map(self._call, self._ids(reading), reading.calls))
        # An output count is final only beside a stop reason.
        usage = reading.usage if reading.stop else replace(reading.usage, output=None)
        stop = "tools" if reading.stop == "end" and calls else reading.stop
        self.steps.append(
            Replied(
                at_s=exchange.began_s,
                duration_s=self._since(exchange.began_s),
                text=_joined(reading.text_parts),
                thinking=_joined(reading.thinking_parts),
                calls=calls,
                usage=usage,
                cost_usd=uncached_usd(usage, prices),
                cost_cached_usd=cached_usd(usage, prices),
                stop=stop,
                error=reading.error,
            )
        )
        return calls

    def _ids(self, reading: Reading) -> list[str]:
        placed = enumerate(reading.calls, len(self._calls) + 1)
        return [numbered_id(place) if call.id is None else call.id for place, call in placed]

    def _call(self, id: str, asking: Asking) -> Call:
        name = asking.name.removeprefix(self.rules.traits.tool_prefix)
        if name not in self.tools:
            name = asking.name
        elif name == asking.name and self.rules.traits.tool_prefix:
            name = f"{name} (not as offered)"
        arguments = _arguments(_joined(asking.json_parts) or "{}")
        return Call(id, name, arguments and self.rules.traits.own_arguments(arguments))

    def _since(self, at_s: float) -> float:
        return round(self._now_s - at_s, 6)


_HANDLERS: dict[type[events.Event], Callable[[Referee, Any], None]] = {
    events.Prompt: Referee._prompt,
    events.Request: Referee._request,
    events.Response: Referee._response,
    events.Frame: Referee._frame,
    events.Hangup: Referee._hangup,
    events.ToolCall: Referee._tool_call,
    events.ToolResult: Referee._tool_result,
    events.Stop: Referee._stop,
}


def _joined(parts: list[str]) -> str:
    # Two frames can each hold half of a surrogate pair.
    return "".join(parts).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _arguments(text: str) -> dict[str, Any] | None:
    try:
        # Without the hook, Python would accept NaN, which no CLI does.
        value = json.loads(text, parse_constant=int)
    except MALFORMED:
        return None
    level = [value]
    for _ in range(MAX_ARGUMENT_DEPTH):
        nested = (item for item in level if isinstance(item, dict | list))
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return value if isinstance(value, dict) else None
    return None
