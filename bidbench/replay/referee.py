"""Hands each event of one lane to the meter and the conversations, and asks the rules about it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from bidbench.ledger import events
from bidbench.ledger.outcomes import Outcome
from bidbench.ledger.transcript import COMPACTION, MAIN, Call, Replied
from bidbench.reasons import Reason, because
from bidbench.replay.api import ParsedRequest, ShownResult
from bidbench.replay.conversations import Conversations
from bidbench.replay.exchange import Exchange
from bidbench.replay.meter import Meter
from bidbench.replay.rules import Ending, NewRequest, RequestResult, Rule, SoFar, find_rules
from bidbench.replay.rules.budgets import overdue
from bidbench.replay.rules.responses import ending_of
from bidbench.replay.terms import Terms
from bidbench.shapes import MalformedError

T = TypeVar("T")
_STOPS: dict[str, Outcome] = {
    "context_full": "client_limit",
    "unshowable": "client_limit",
    "cost_cap": "interrupted",
}
_OWN_FAULTS = ("sandbox_lost", "gateway_failed", "tool_failed")
# The exit codes after SIGKILL, which the kernel sends when memory runs out, and SIGTERM.
_KILLED = (137, 143)


class Referee:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.meter = Meter(terms)
        self.conversations = Conversations(terms.traits)
        self.so_far = SoFar(terms, self.meter, self.conversations)
        self.ending: Ending | None = None
        # By environment.
        self.left: dict[str, Any] = {}
        # Requests that were not forwarded, by id, though the attempt went on.
        self.turned_away: dict[int, Reason] = {}
        self.rules = find_rules(terms.rules)

    def see(self, at_s: float, event: events.Event) -> None:
        if isinstance(event, events.State):
            self.left[event.environment] = event.left
        elif self.ending is None:
            self.so_far.now_s = at_s
            if not self.conversations.turns and not isinstance(event, events.Prompt | events.Stop):
                self.end(Ending("unclassified", because("before_prompt")))
            elif ending := self._ask(self.rules.on_event, event) or self._take(event):
                self.end(ending)

    def end(self, ending: Ending) -> Ending:
        """Only the first ending counts, and it is returned."""
        self.ending = self.ending or ending
        for exchange in list(self.meter.open.values()):
            self._close(exchange)
        return self.ending

    def _take(self, event: events.Event) -> Ending | None:
        match event:
            case events.Frame() | events.Response() | events.Hangup():
                return self._from_provider(event)
            case events.Prompt():
                self.conversations.prompted(self.so_far.now_s, event)
            case events.Request():
                return self._request(event)
            case events.Held() | events.Sent():
                return self._held_or_sent(event)
            case events.ToolCall():
                return self._tool_call(event)
            case events.ToolResult():
                return self._tool_result(event)
            case events.Stop():
                return self._stop(event)
        return None

    def _request(self, event: events.Request) -> Ending | None:
        meter = self.meter
        if any(event.id in ids for ids in (meter.exchanges, meter.declined, self.turned_away)):
            return Ending("violation", because("request_id_reused"))
        try:
            parsed = self.terms.api.read_request(event.path, event.body)
        except MalformedError:
            parsed = None
        if ending := self._asked_again(event, parsed) or self._ask(self.rules.on_arrival, event):
            return ending
        if why := self.rules.refusal(self.so_far, parsed):
            self.turned_away[event.id] = why
            self.conversations.turned_away(self.so_far.now_s, event.conversation, why)
            return None
        if parsed is None:
            return Ending("unclassified", because("unreadable_request"))
        request = NewRequest(self.conversations.named[event.conversation], parsed)
        ending = (
            self._ask(self.rules.on_request, request)
            or self._take_results(request)
            or self._ask(self.rules.on_sending, request)
        )
        if ending is None:
            self.conversations.asked(request.conversation, parsed)
            self.meter.begin(self.so_far.now_s, event, parsed)
        return ending

    def _asked_again(self, event: events.Request, parsed: ParsedRequest | None) -> Ending | None:
        """After a 400, a CLI may ask again only without some feature, and so only a few times."""
        for refused in self._refused():
            if refused.conversation == event.conversation:
                if parsed is None or not parsed.features < refused.parsed.features:
                    return ending_of(refused, refused.failures[-1])
                self.meter.decline(refused, self.so_far.now_s)
                conversation = self.conversations.named[event.conversation]
                conversation.said = conversation.said_before
        return None

    def _refused(self) -> list[Exchange]:
        """Requests whose 400 the CLI was shown."""
        held = (each for each in self.meter.open.values() if each.held and each.failures)
        return [each for each in held if each.failures[-1].kind == "unknown"]

    def _held_or_sent(self, event: events.Held | events.Sent) -> Ending | None:
        exchange, sent = self.meter.open.get(event.request), isinstance(event, events.Sent)
        if (
            not exchange
            or exchange.held != sent
            or exchange.response
            or exchange in self._refused()
        ):
            return Ending("violation", because("sent_unheld"))
        if sent:
            self.meter.send(exchange, self.so_far.now_s)
        else:
            self.meter.hold(exchange)
        return None

    def _take_results(self, request: NewRequest) -> Ending | None:
        conversation = request.conversation
        if conversation.name == COMPACTION:
            # It may be the only request to show the results of the last calls.
            conversation = self.conversations.named[MAIN]
        for shown in request.parsed.results:
            if (call := conversation.calls.get(shown.call_id)) is None:
                continue
            before = conversation.shown.get(call.id)
            result = RequestResult(call, shown, before, not before and self._cli_ran(call, shown))
            if ending := self._ask(self.rules.on_shown_result, result):
                return ending
            conversation.shown[call.id] = before or shown
            if result.run_by_cli:
                self.conversations.cli_ran(self.so_far.now_s, conversation, call, shown)
        return None

    def _cli_ran(self, call: Call, shown: ShownResult) -> bool:
        """A call of a tool of its own, or one that it refused where the bridge would have."""
        if call.id in self.conversations.ran:
            return False
        if call.name in self.conversations.tools:
            return call.arguments is not None and self.terms.api.is_argument_error(shown)
        return self.rules.cli_leads or call.name in self.terms.traits.extra_tools

    def _from_provider(
        self, event: events.Response | events.Frame | events.Hangup
    ) -> Ending | None:
        is_response = isinstance(event, events.Response)
        if (exchange := self.meter.open.get(event.request)) is None or exchange.held:
            return Ending("violation", because("response_without_request")) if is_response else None
        self.conversations.turn.responses += is_response
        if not self.meter.see(exchange, event, self.so_far.now_s):
            return None
        if self._left_to_sender(exchange) or self._set_aside(exchange):
            return None
        ending = self._ask(self.rules.on_response, exchange)
        if ending is None and exchange.whole:
            reply = self._close(exchange)
            self.conversations.expect_calls(exchange.conversation, reply.calls)
            if self.rules.ends_turn(exchange, reply):
                self.conversations.turn.ended_s = self.so_far.now_s
        return ending

    def _left_to_sender(self, exchange: Exchange) -> bool:
        if not self.rules.is_left_to_sender(exchange):
            return False
        served = exchange.reading.model is not None
        (self.meter.close if served else self.meter.dismiss)(exchange, self.so_far.now_s)
        self.conversations.replied(exchange)
        return True

    def _set_aside(self, exchange: Exchange) -> bool:
        """Whether the latest try failed before any output, and is to be made again."""
        failure, response, now_s = exchange.failure, exchange.response, self.so_far.now_s
        if failure is None or self.terms.resending is None:
            return False
        refused = failure.kind == "unknown" and response is not None and response.status == 400
        if (refused and exchange.parsed.features) or exchange.may_be_resent(failure, now_s):
            self.conversations.turn.responses -= response is not None
            self.meter.set_aside(exchange, failure, now_s)
        return exchange.held

    def _tool_call(self, event: events.ToolCall) -> Ending | None:
        if event.id not in self.conversations.waiting:
            return Ending("violation", because("call_not_asked_for"))
        if (ending := self._ask(self.rules.on_tool_call, event)) is None:
            self.conversations.call_began(self.so_far.now_s, event.id)
        return ending

    def _tool_result(self, event: events.ToolResult) -> Ending | None:
        if event.id not in self.conversations.running:
            return Ending("violation", because("result_without_call"))
        ran = self.conversations.call_ended(self.so_far.now_s, event)
        return self._ask(self.rules.on_tool_result, ran)

    def _stop(self, event: events.Stop) -> Ending:
        if event.code == "done" and self.conversations.turn_over:
            return Ending("completed")
        for refused in self._refused():
            return ending_of(refused, refused.failures[-1])
        if ending := self._ask(self.rules.on_stop, event):
            return ending
        if event.code == "deadline":
            return overdue(self.so_far)
        last = next(reversed(self.meter.exchanges.values()), None)
        if event.code == "cli_ended_early" and last and last.reading.stop == "goes_on":
            return Ending("provider_error", because("pause_not_resumed"))
        reason = Reason(code=event.code, facts=event.facts)
        is_machines = event.code in _OWN_FAULTS or event.facts.get("exit_code") in _KILLED
        if is_machines and self.terms.format > 1:
            return Ending("machine_failed", reason)
        return Ending(_STOPS.get(event.code, "unclassified"), reason)

    def _close(self, exchange: Exchange) -> Replied:
        self.meter.close(exchange, self.so_far.now_s)
        return self.conversations.replied(exchange)

    def _ask(self, rules: Sequence[Rule[T]], about: T) -> Ending | None:
        for rule in rules:
            if ending := rule(self.so_far, about):
                return ending
        return None
