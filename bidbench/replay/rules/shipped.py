"""The rules for a CLI as it ships, with its own tools, sub-agents and summaries.

The agent's shell can reach the gateway too, and nothing tells its requests from the CLI's for
sure. So every request is metered alike, and one that is not allowed is refused without ending the
attempt: what an agent tries must not stop a run.
"""

from math import fsum

from bidbench.ledger import events
from bidbench.ledger.transcript import MAIN, SIDE
from bidbench.reasons import Reason, because
from bidbench.replay.api import ParsedRequest
from bidbench.replay.exchange import Exchange
from bidbench.replay.rules import Ending, NewRequest, Rules, SoFar, budgets, responses, set_up
from bidbench.replay.terms import SHIPPED
from bidbench.suite.config import NO_EFFORT, WorkspaceBudgets

# How the names of the tools begin that a setting's `web_search` allows.
_WEB_TOOLS = ("web_search", "web_fetch", "googleSearch", "urlContext")
_SANDBOX_LIMITS = ("memory_limit", "disk_limit", "process_limit")
# A CLI has its own ways to go on after these.
_RECOVERABLE = ("max_tokens", "refusal", "context")


def not_allowed(so_far: SoFar, parsed: ParsedRequest | None) -> Reason | None:
    terms, setting = so_far.terms, so_far.terms.setting
    if not so_far.meter.last:
        # The first request is the CLI's own, and a fault in it is the harness's.
        return None
    if parsed is None:
        return because("request_not_readable")
    if not (terms.is_served_model(model := str(parsed.model)) or terms.other_model(model)):
        return because("model_not_allowed", model=model, wanted=setting.model)
    tool = next(iter(_forbidden_tools(so_far, parsed)), None)
    return None if tool is None else because("tool_not_allowed", tool=tool)


def _forbidden_tools(so_far: SoFar, parsed: ParsedRequest) -> list[str]:
    allowed = _WEB_TOOLS if so_far.terms.setting.web_search else ()
    return [tool for tool in parsed.provider_tools if not tool.startswith(allowed)]


def begins_as_configured(so_far: SoFar, request: NewRequest) -> Ending | None:
    if so_far.meter.exchanges:
        return None
    parsed, setting = request.parsed, so_far.terms.setting
    fields: dict[str, tuple[object, object]] = {
        "model": (parsed.model, setting.model),
        "effort": (NO_EFFORT if setting.effort == NO_EFFORT else parsed.effort, setting.effort),
        "provider's tools": (_forbidden_tools(so_far, parsed), []),
    }
    for name, (sent, wanted) in fields.items():
        if sent != wanted:
            reason = because("other_setting", field=name, sent=repr(sent), wanted=repr(wanted))
            return Ending("violation", reason)
    if not any(so_far.conversations.turn.prompt in text for text in parsed.said):
        return Ending("violation", because("prompt_altered"))
    return None


def responses_of_all(so_far: SoFar, _: object) -> Ending | None:
    """Requests that are under way count too, since many can be at once."""
    awaited = sum(exchange.response is None for exchange in so_far.meter.open.values())
    if so_far.conversations.turn.responses + awaited >= (budget := so_far.terms.budgets.responses):
        return Ending("response_limit", because("response_limit", budget=budget))
    return None


def cost(so_far: SoFar, _: object) -> Ending | None:
    """No request leaves once the budget is used, so only those under way can pass it."""
    held_to = so_far.terms.budgets
    assert isinstance(held_to, WorkspaceBudgets)
    costs = (each.cost_cached_usd or each.cost_usd or 0 for each in so_far.meter.exchanges.values())
    if fsum(costs) >= held_to.cost_usd:
        return Ending("cost_limit", because("cost_limit", budget_usd=held_to.cost_usd))
    return None


def is_left_to_sender(exchange: Exchange) -> bool:
    """A full context can be summarised, and a bad request from the side harms only its sender."""
    if (failure := exchange.failure) is None:
        return False
    if failure.kind in _RECOVERABLE or exchange.reading.stop in _RECOVERABLE:
        return True
    if exchange.conversation == SIDE:
        # A command may have sent no key, or asked for what the account does not have.
        return failure.kind in ("unknown", "account")
    return failure.kind == "unknown" and exchange.conversation != MAIN


def stopped_by_provider(so_far: SoFar, exchange: Exchange) -> Ending | None:
    recoverable = exchange.reading.stop in _RECOVERABLE
    return None if recoverable else responses.stopped_short(so_far, exchange)


def within_the_sandbox(so_far: SoFar, stop: events.Stop) -> Ending | None:
    if stop.code in _SANDBOX_LIMITS:
        return Ending("sandbox_limit", Reason(code=stop.code, facts=stop.facts))
    # The CLI was running calls, and waiting for no provider.
    in_a_call = so_far.conversations.waiting and not so_far.meter.open
    if stop.code in ("cli_exited", "cli_exited_silently") and in_a_call:
        return Ending("sandbox_limit", because("cli_ended_by_command"))
    return None


def finished(so_far: SoFar, stop: events.Stop) -> Ending | None:
    """The CLI says when it has finished, and its last response says how."""
    last = so_far.meter.last.get(MAIN)
    if stop.code not in ("cli_finished", "cli_ended_early") or last is None:
        return None
    if ending := responses.stopped_short(so_far, last) or responses.failed(so_far, last):
        return ending
    answered = last.whole and last.reading.stop == "end" and not last.reading.calls
    return Ending("completed") if answered or stop.code == "cli_finished" else None


RULES = Rules(
    name=SHIPPED,
    on_event=[budgets.deadline],
    on_arrival=[responses_of_all, cost, set_up.arrives_whole],
    on_request=[begins_as_configured],
    on_shown_result=[budgets.calls_run_by_cli],
    on_sending=[],
    on_response=[
        responses.served_model,
        stopped_by_provider,
        responses.failed,
        responses.says_why_it_stopped,
    ],
    on_tool_call=[],
    on_tool_result=[],
    ends_turn=lambda exchange, reply: False,
    on_stop=[within_the_sandbox, finished],
    refusal=not_allowed,
    is_left_to_sender=is_left_to_sender,
    cli_leads=True,
)
