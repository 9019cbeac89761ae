"""Rules that hold an attempt to its budgets."""

from bidbench.reasons import because
from bidbench.replay.exchange import Exchange
from bidbench.replay.rules import Ending, RequestResult, SoFar

# A deadline that finds a provider silent for this long is an outage, not a slow model.
SILENCE_S = 120


def deadline(so_far: SoFar, _: object) -> Ending | None:
    return overdue(so_far) if so_far.elapsed_s > so_far.terms.budgets.deadline_s else None


def overdue(so_far: SoFar) -> Ending:
    under_way = so_far.meter.open.values()
    unanswered = [each.began_s for each in under_way if _is_unanswered(each)]
    # A model may think or write a call in silence, but it does not pause in the middle of its text.
    stalled = [each.wrote_at_s for each in under_way if each.wrote_at_s and each.terms.format > 1]
    for code, since in (("no_response", unanswered), ("stream_stalled", stalled)):
        silent_s = round(so_far.now_s - min(since, default=so_far.now_s), 6)
        if silent_s >= SILENCE_S:
            return Ending("connection_failed", because(code, silent_s=silent_s))
    return Ending("deadline", because("deadline", deadline_s=so_far.terms.budgets.deadline_s))


def _is_unanswered(exchange: Exchange) -> bool:
    """A stream may open and then give nothing. Format 1 took its opening for an answer."""
    began = exchange.reading.has_output if exchange.terms.format > 1 else exchange.response
    return not (began or exchange.held)


def responses(so_far: SoFar, _: object) -> Ending | None:
    if so_far.conversations.turn.responses >= (budget := so_far.terms.budgets.responses):
        return Ending("response_limit", because("response_limit", budget=budget))
    return None


def tool_calls(so_far: SoFar, _: object) -> Ending | None:
    if so_far.conversations.turn.tool_calls >= (budget := so_far.terms.budgets.tool_calls):
        return Ending("tool_limit", because("tool_limit", budget=budget))
    return None


def calls_run_by_cli(so_far: SoFar, result: RequestResult) -> Ending | None:
    return tool_calls(so_far, result) if result.run_by_cli else None


def output_tokens(so_far: SoFar, exchange: Exchange) -> Ending | None:
    """For a provider that pays no heed to the limit."""
    if exchange.whole and (exchange.usage.output or 0) > so_far.terms.budgets.output_tokens:
        return Ending("output_limit", because("output_limit"))
    return None
