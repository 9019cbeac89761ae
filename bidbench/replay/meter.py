"""What each request got back, used and cost. It knows nothing of turns, tools or outcomes."""

from math import fsum

from bidbench.ledger import events
from bidbench.replay.api import ParsedRequest, Reading
from bidbench.replay.cost import total_usd
from bidbench.replay.exchange import Exchange
from bidbench.replay.failures import Failure
from bidbench.replay.terms import Terms
from bidbench.shapes import MalformedError

# For what a provider adds to a prompt, such as its own instructions for using tools.
_ADDED_TOKENS = 2000


class Meter:
    """Any number of requests may be open at once."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        # All by the request's id. `declined` were refused, and the attempt went on.
        self.exchanges: dict[int, Exchange] = {}
        self.open: dict[int, Exchange] = {}
        self.declined: dict[int, Exchange] = {}
        self.responses = 0
        self.resends = 0
        self.served_model: str | None = None
        # By conversation.
        self.last: dict[str, Exchange] = {}
        # The agent's clock stands still while any request is held: since when, and for how long.
        self._held_since_s: float | None = None
        self._held_until_s = 0.0
        self._waited_s = 0.0

    @property
    def holding(self) -> bool:
        return self._held_since_s is not None

    def waited_s(self, now_s: float) -> float:
        """The time that failed tries, waits for the provider and waits for money have taken."""
        since_s = now_s if self._held_since_s is None else self._held_since_s
        return round(self._waited_s + now_s - since_s, 6)

    def begin(self, at_s: float, request: events.Request, parsed: ParsedRequest) -> None:
        most = self._most_prompt_tokens(request)
        exchange = Exchange(request, parsed, self._terms, most, at_s, self._reading())
        self.exchanges[request.id] = self.open[request.id] = exchange
        self.last[request.conversation] = exchange

    def see(
        self, exchange: Exchange, event: events.Response | events.Frame | events.Hangup, at_s: float
    ) -> bool:
        """Returns False for a frame that only adds content, as most do."""
        if isinstance(event, events.Response):
            exchange.response = event
            self.responses += 1
        elif isinstance(event, events.Hangup):
            exchange.hangup = event
        else:
            return self._feed(exchange, event.data, at_s)
        return True

    def hold(self, exchange: Exchange) -> None:
        """From the start of its latest try, which so takes none of the agent's time."""
        exchange.held = True
        since_s = max(exchange.began_s, self._held_until_s)
        self._held_since_s = (
            since_s if self._held_since_s is None else min(self._held_since_s, since_s)
        )

    def set_aside(self, exchange: Exchange, failure: Failure, at_s: float) -> None:
        """Forget a try that gave no output, and hold its request."""
        exchange.failing_s[failure.kind == "rate_limit"] += exchange.delay_s(failure, at_s)
        exchange.failures.append(failure)
        exchange.earlier_tries_usd += exchange.most_usd
        self.responses -= exchange.response is not None
        exchange.reading = self._reading()
        exchange.response = exchange.hangup = exchange.unreadable_frame = None
        self.hold(exchange)

    def send(self, exchange: Exchange, at_s: float) -> None:
        """A request that was held leaves."""
        self.resends += bool(exchange.failures)
        exchange.began_s, exchange.held = at_s, False
        self._release(at_s)

    def decline(self, exchange: Exchange, at_s: float) -> None:
        """The CLI has asked again in another way, so this request counts as a failed try."""
        self.resends += 1
        self.dismiss(exchange, at_s)

    def dismiss(self, exchange: Exchange, at_s: float) -> None:
        """The provider refused it, so it used nothing."""
        self.declined[exchange.id] = self.exchanges.pop(exchange.id)
        self.close(exchange, at_s)

    def close(self, exchange: Exchange, at_s: float) -> None:
        exchange.duration_s = 0 if exchange.held else round(at_s - exchange.began_s, 6)
        del self.open[exchange.id]
        self._release(at_s)

    def most_usd(self) -> float:
        """The most that the provider can bill for all of it."""
        every = [*self.exchanges.values(), *self.declined.values()]
        return round(fsum(each.earlier_tries_usd + each.most_usd for each in every), 12)

    def totals(self, complete: bool) -> dict[str, object]:
        """Fields of a summary. Without `complete`, the last events may be missing."""
        exchanges = self.exchanges.values()
        usages = [exchange.usage for exchange in exchanges]
        prompts_known = complete and all(usage.prompt is not None for usage in usages)
        outputs_known = complete and all(usage.output is not None for usage in usages)
        priced = [(usd, e.cost_cached_usd) for e in exchanges if (usd := e.cost_usd) is not None]
        cached = [usd for _, usd in priced if usd is not None]
        cost_known = bool(priced) or (complete and not usages)
        cached_known = cost_known and len(cached) == len(priced)
        all_known = prompts_known and outputs_known and len(priced) == len(usages)
        unpriced = any(exchange.reading.used_paid_tools for exchange in exchanges)
        return {
            "responses": self.responses,
            "resends": self.resends,
            "served_model": self.served_model,
            "prompt_tokens": sum(u.prompt or 0 for u in usages) if prompts_known else None,
            "output_tokens": sum(u.output or 0 for u in usages) if outputs_known else None,
            "cache_read_tokens": sum(u.cache_read for u in usages) if prompts_known else None,
            "cache_write_tokens": sum(u.cache_write for u in usages) if prompts_known else None,
            "cost_usd": total_usd(usd for usd, _ in priced) if cost_known else None,
            "cost_cached_usd": total_usd(cached) if cached_known else None,
            "cost_is_lower_bound": unpriced or not all_known,
            "most_usd": self.most_usd(),
            "model_s": round(sum(exchange.duration_s for exchange in exchanges), 6),
        }

    def _most_prompt_tokens(self, request: events.Request) -> int:
        """A token is at least a byte. What a conversation has sent before is counted already."""
        last = self.last.get(request.conversation)
        usage = last.usage if last else None
        if last is None or usage is None or usage.prompt is None or usage.output is None:
            return request.size_bytes + _ADDED_TOKENS
        # The last output comes back in the prompt, and its thinking may be in no byte of it.
        grown = request.size_bytes - last.request.size_bytes
        known = usage.prompt + grown if grown > 0 else request.size_bytes
        return known + usage.output + _ADDED_TOKENS

    def _reading(self) -> Reading:
        reading = self._terms.api.reading()
        reading.format = self._terms.format
        return reading

    def _release(self, at_s: float) -> None:
        if self.holding and not any(exchange.held for exchange in self.open.values()):
            self._waited_s, self._held_since_s, self._held_until_s = self.waited_s(at_s), None, at_s

    def _feed(self, exchange: Exchange, frame: str, at_s: float) -> bool:
        reading, model = exchange.reading, exchange.reading.model
        parts, pings = len(reading.text_parts), reading.pings
        try:
            reading.feed(frame)
        except MalformedError:
            exchange.unreadable_frame = frame
        if reading.pings == pings:
            exchange.wrote_at_s = at_s if any(reading.text_parts[parts:]) else None
        if reading.model is not None and not self._terms.other_model(reading.model):
            self.served_model = reading.model
        failed = reading.error is not None or exchange.unreadable_frame is not None
        return failed or reading.model != model or reading.whole or reading.stop is not None
