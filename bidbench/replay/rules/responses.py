"""Rules for what a provider sends back."""

from bidbench.ledger.outcomes import Outcome
from bidbench.reasons import because
from bidbench.replay.meter import Exchange
from bidbench.replay.rules import Ending, SoFar

_STOPS: dict[str | None, tuple[Outcome, str]] = {
    "max_tokens": ("output_limit", "output_limit"),
    "refusal": ("refusal", "refusal"),
    "context": ("client_limit", "context_full"),
    "other": ("unclassified", "unknown_stop"),
}


def served_model(so_far: SoFar, exchange: Exchange) -> Ending | None:
    terms, served = so_far.terms, exchange.reading.model
    if served is None or terms.is_served_model(served):
        return None
    return Ending("violation", because("other_model", served=served, wanted=terms.setting.model))


def http_error(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if (response := exchange.response) is None or response.status == 200:
        return None
    api, body = so_far.terms.api, response.error or ""
    if response.status == 429:
        return Ending("rate_limited", exchange.error, api.reset_s(response.headers, body))
    if api.is_context_full(response.status, body):
        return Ending("client_limit", exchange.error)
    # Bedrock answers 408 and 424 for a model that timed out or failed.
    theirs = response.status >= 500 or response.status in (408, 424)
    return Ending("provider_error" if theirs else "unclassified", exchange.error)


def stream_error(so_far: SoFar, exchange: Exchange) -> Ending | None:
    reading = exchange.reading
    if (error := exchange.error) is None:
        return None
    if reading.throttled:
        return Ending("rate_limited", error, so_far.terms.api.reset_s({}, reading.error or ""))
    return Ending("provider_error", error)


def stopped_short(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if (found := _STOPS.get(exchange.reading.stop)) is None:
        return None
    return Ending(found[0], because(found[1]))


def well_formed(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if not exchange.whole:
        return None
    if exchange.reading.stop is None or exchange.reading.model is None:
        return Ending("provider_error", because("no_stop_reason"))
    conversation = so_far.conversations.named[exchange.conversation]
    ids = conversation.ids_of_calls(exchange)
    if len({*ids, *conversation.calls}) < len(ids) + len(conversation.calls):
        return Ending("provider_error", because("same_call_id"))
    return None


def cut(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if exchange.hangup is None or exchange.whole:
        return None
    error = exchange.hangup.error
    if exchange.response is None:
        return Ending("connection_failed", because("no_connection", error=error or ""))
    reason = because("stream_cut", error=error) if error else because("stream_ended_early")
    return Ending("provider_error", reason)
