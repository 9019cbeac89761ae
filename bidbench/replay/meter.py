"""What each request got back, used and cost. It knows nothing of turns, tools or outcomes."""

from dataclasses import dataclass, replace

from bidbench.ledger import events
from bidbench.ledger.transcript import Usage
from bidbench.reasons import Reason, because
from bidbench.replay.api import Api, Reading
from bidbench.replay.cost import cached_usd, total_usd, uncached_usd
from bidbench.shapes import MalformedError
from bidbench.suite.prices import Prices


@dataclass
class Exchange:
    """One request that was forwarded, and what has come back."""

    id: int
    conversation: str
    began_s: float
    reading: Reading
    prices: Prices | None
    response: events.Response | None = None
    hangup: events.Hangup | None = None
    unreadable_frame: str | None = None
    duration_s: float = 0

    @property
    def whole(self) -> bool:
        reading, hangup = self.reading, self.hangup
        closed_well = hangup is not None and hangup.error is None
        return reading.whole or (reading.ends_by_closing and closed_well and bool(reading.stop))

    @property
    def error(self) -> Reason | None:
        """What the provider said was wrong, or sent that makes no sense."""
        if self.response and self.response.status != 200:
            said = self.response.error or ""
            return because("http_error", status=self.response.status, said=said)
        if self.unreadable_frame is not None:
            return because("unreadable_frame", frame=self.unreadable_frame)
        failed = self.reading.error
        return None if failed is None else because("stream_error", said=failed)

    @property
    def usage(self) -> Usage:
        # An output count is final only beside a stop reason.
        return self.reading.usage if self.reading.stop else replace(self.reading.usage, output=None)

    @property
    def cost_usd(self) -> float | None:
        return uncached_usd(self.usage, self.prices)

    @property
    def cost_cached_usd(self) -> float | None:
        return cached_usd(self.usage, self.prices)


class Meter:
    """Any number of requests may be open at once."""

    def __init__(self, api: Api, prices: Prices | None) -> None:
        self._api = api
        self._prices = prices
        # Both by the request's id.
        self.exchanges: dict[int, Exchange] = {}
        self.open: dict[int, Exchange] = {}
        self.responses = 0
        self.served_model: str | None = None

    def begin(self, at_s: float, request: events.Request) -> None:
        reading = self._api.reading()
        exchange = Exchange(request.id, request.conversation, at_s, reading, self._prices)
        self.exchanges[request.id] = self.open[request.id] = exchange

    def see(
        self, exchange: Exchange, event: events.Response | events.Frame | events.Hangup
    ) -> bool:
        """Returns False for a frame that only adds content, as most do."""
        if isinstance(event, events.Response):
            exchange.response = event
            self.responses += 1
        elif isinstance(event, events.Hangup):
            exchange.hangup = event
        else:
            return self._feed(exchange, event.data)
        return True

    def close(self, exchange: Exchange, at_s: float) -> None:
        exchange.duration_s = round(at_s - exchange.began_s, 6)
        del self.open[exchange.id]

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
        return {
            "responses": self.responses,
            "served_model": self.served_model,
            "prompt_tokens": sum(u.prompt or 0 for u in usages) if prompts_known else None,
            "output_tokens": sum(u.output or 0 for u in usages) if outputs_known else None,
            "cache_read_tokens": sum(u.cache_read for u in usages) if prompts_known else None,
            "cache_write_tokens": sum(u.cache_write for u in usages) if prompts_known else None,
            "cost_usd": total_usd(usd for usd, _ in priced) if cost_known else None,
            "cost_cached_usd": total_usd(cached) if cached_known else None,
            "cost_is_lower_bound": not all_known,
            "model_s": round(sum(exchange.duration_s for exchange in exchanges), 6),
        }

    def _feed(self, exchange: Exchange, frame: str) -> bool:
        reading, model = exchange.reading, exchange.reading.model
        try:
            reading.feed(frame)
        except MalformedError:
            exchange.unreadable_frame = frame
        if reading.model is not None:
            self.served_model = reading.model
        failed = reading.error is not None or exchange.unreadable_frame is not None
        return failed or reading.model != model or reading.whole or reading.stop is not None
