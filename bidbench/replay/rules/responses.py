"""Rules for what a provider sends back."""

from bidbench.ledger.outcomes import Outcome
from bidbench.reasons import because
from bidbench.replay.api import FailureKind
from bidbench.replay.exchange import Exchange
from bidbench.replay.failures import Failure
from bidbench.replay.rules import Ending, SoFar

_STOPS: dict[str | None, tuple[Outcome, str]] = {
    "max_tokens": ("output_limit", "output_limit"),
    "refusal": ("refusal", "refusal"),
    "context": ("client_limit", "context_full"),
    "fault": ("provider_error", "provider_stop"),
    "account": ("account_failed", "provider_stop"),
    "other": ("unclassified", "unknown_stop"),
}
_FAILURES: dict[FailureKind, Outcome] = {
    "rate_limit": "rate_limited",
    "quota": "rate_limited",
    "account": "account_failed",
    "provider": "provider_error",
    "broken": "provider_error",
    "context": "client_limit",
    "refusal": "refusal",
    "unknown": "unclassified",
}


def served_model(so_far: SoFar, exchange: Exchange) -> Ending | None:
    terms, served = so_far.terms, exchange.reading.model
    other = terms.other_model(exchange.parsed.model)
    if served is None or (
        terms.other_model(served) == other if other else terms.is_served_model(served)
    ):
        return None
    wanted = other or terms.setting.model
    return Ending("violation", because("other_model", served=served, wanted=wanted))


def failed(so_far: SoFar, exchange: Exchange) -> Ending | None:
    """A try that may be made again never comes here."""
    return ending_of(exchange, failure) if (failure := exchange.failure) else None


def ending_of(exchange: Exchange, failure: Failure) -> Ending:
    reason, earlier = failure.reason, [each for each in exchange.failures if each is not failure]
    outcome = "connection_failed" if reason.code == "no_connection" else _FAILURES[failure.kind]
    if earlier and not exchange.reading.has_output:
        reason = because("gave_up", reason, tries=len(earlier) + 1)
    if failure.kind != "rate_limit":
        return Ending(outcome, reason)
    usual_s = exchange.terms.api.usual_reset_s
    return Ending(outcome, reason, usual_s if failure.reset_s is None else failure.reset_s)


def stopped_short(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if (found := _STOPS.get(exchange.reading.stop)) is None:
        return None
    return Ending(found[0], because(found[1], word=exchange.reading.stop_word))


def says_why_it_stopped(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if exchange.whole and (exchange.reading.stop is None or exchange.reading.model is None):
        return Ending("provider_error", because("no_stop_reason"))
    return None


def well_formed(so_far: SoFar, exchange: Exchange) -> Ending | None:
    if (ending := says_why_it_stopped(so_far, exchange)) or not exchange.whole:
        return ending
    conversation = so_far.conversations.named[exchange.conversation]
    ids = conversation.ids_of_calls(exchange)
    if len({*ids, *conversation.calls}) < len(ids) + len(conversation.calls):
        return Ending("provider_error", because("same_call_id"))
    return None
