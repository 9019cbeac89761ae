"""One request that the referee allowed: its tries, what came back, and what that cost."""

from dataclasses import dataclass, field, replace

from bidbench.ledger import events
from bidbench.ledger.transcript import SIDE, Usage
from bidbench.reasons import Reason, because
from bidbench.replay.api import FailureKind, ParsedRequest, Reading
from bidbench.replay.cost import cached_usd, dearest_usd, uncached_usd, worst_usd
from bidbench.replay.failures import Failure
from bidbench.replay.terms import Terms
from bidbench.suite.prices import Prices

# No other status can be explained by what a request holds and the probe did not.
_ABOUT_CONTENT = (400, 413, 422)


@dataclass(eq=False)
class Exchange:
    request: events.Request
    parsed: ParsedRequest
    terms: Terms
    # The most tokens that its prompt can hold.
    most_prompt_tokens: int
    # The rest is of its latest try, up to `failures`.
    began_s: float
    reading: Reading
    response: events.Response | None = None
    hangup: events.Hangup | None = None
    unreadable_frame: str | None = None
    # When its latest frame came, pings aside, if that added to the text.
    wrote_at_s: float | None = None
    duration_s: float = 0
    # The gateway is holding it back, so no try is under way.
    held: bool = False
    # The earlier tries, the seconds that they and their waits took, and the most that they cost.
    failures: list[Failure] = field(default_factory=list)
    # By whether they met a rate limit.
    failing_s: dict[bool, float] = field(default_factory=lambda: {True: 0, False: 0})
    earlier_tries_usd: float = 0

    @property
    def id(self) -> int:
        return self.request.id

    @property
    def conversation(self) -> str:
        return self.request.conversation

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
    def failure(self) -> Failure | None:
        """How the latest try failed, if it has."""
        api, response, hangup = self.terms.api, self.response, self.hangup
        if error := self.error:
            if self.unreadable_frame is not None:
                return Failure("broken", error)
            refused = response is not None and response.status != 200
            status, headers = (
                (response.status, response.headers) if response and refused else (200, {})
            )
            body = (response.error if response and refused else self.reading.error) or ""
            return Failure(self._kind(status, body), error, api.reset_s(headers, body))
        if hangup is None or self.whole:
            return None
        if response is None:
            return Failure("broken", because("no_connection", error=hangup.error or ""))
        cut = because("stream_cut", error=hangup.error) if hangup.error else None
        return Failure("broken", cut or because("stream_ended_early"))

    def may_be_resent(self, failure: Failure, now_s: float) -> bool:
        """Only a try that gave no output, and only while the run's patience lasts."""
        resending = self.terms.resending
        limit_s = resending.limit_s(failure.kind) if resending else None
        if limit_s is None or self.reading.has_output:
            return False
        return (
            self.failing_s[failure.kind == "rate_limit"] + self.delay_s(failure, now_s) <= limit_s
        )

    def delay_s(self, failure: Failure, now_s: float) -> float:
        """What this failure takes of the patience: the try, and the wait after it."""
        return now_s - self.began_s + failure.wait_s(len(self.failures))

    @property
    def usage(self) -> Usage:
        # An output count is final only beside a stop reason.
        return self.reading.usage if self.reading.stop else replace(self.reading.usage, output=None)

    @property
    def prices(self) -> Prices | None:
        """Those of the model that served it, or until that is known of the one asked for."""
        other = self.terms.other_model(self.reading.model or self.parsed.model)
        return (self.terms.setting.other_models[other] if other else self.terms.setting).prices

    @property
    def cost_usd(self) -> float | None:
        return uncached_usd(self.usage, self.prices)

    @property
    def cost_cached_usd(self) -> float | None:
        return cached_usd(self.usage, self.prices)

    @property
    def worst_usd(self) -> float:
        """The most that one try can cost, before anything is known of it."""
        return worst_usd(self.most_prompt_tokens, self._output_limit, self.prices)

    @property
    def most_usd(self) -> float:
        """The most that the latest try can have cost, with what is unknown at its worst."""
        refused = self.response is not None and self.response.status != 200
        if self.held or refused or (self.hangup and not self.hangup.connected):
            return 0
        usage = self.usage
        # The provider itself said that it failed before any output.
        gave_none = self.reading.error is not None and not self.reading.has_output
        output = (0 if gave_none else self._output_limit) if usage.output is None else usage.output
        if usage.prompt is None:
            return worst_usd(self.most_prompt_tokens, output, self.prices)
        return dearest_usd(replace(usage, output=output), self.prices)

    @property
    def _output_limit(self) -> int:
        asked = self.parsed.output_tokens
        return (
            asked if type(asked) is int and 0 < asked < 10**9 else self.terms.budgets.output_tokens
        )

    @property
    def _is_like_the_probe(self) -> bool:
        """The CLI's own request, for a model that was found at this address."""
        is_own_model = self.terms.other_model(self.parsed.model) is None
        return self.terms.was_probed and is_own_model and self.conversation != SIDE

    def _kind(self, status: int, body: str) -> FailureKind:
        api = self.terms.api
        # Format 1 told fewer kinds apart, and its runs must replay to what they recorded.
        if self.terms.format > 1 and (kind := api.failure_kind(status, body)):
            return kind
        if status == 429 or (status == 200 and self.reading.throttled):
            return "rate_limit"
        if status != 200 and api.is_context_full(status, body):
            return "context"
        # Such as the 404 of a proxy whose server is restarting.
        if self.terms.format > 1 and self._is_like_the_probe and status not in _ABOUT_CONTENT:
            return "provider"
        # Bedrock answers 408 and 424 for a model that timed out or failed.
        return "provider" if status >= 500 or status in (200, 408, 424) else "unknown"
