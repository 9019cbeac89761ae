"""The method's rules: one request at a time, each exactly the experiment that was configured."""

from bidbench.ledger import events
from bidbench.ledger.transcript import Ran
from bidbench.reasons import because
from bidbench.replay.rules import (
    Ending,
    NewRequest,
    RequestResult,
    Rules,
    SoFar,
    budgets,
    responses,
    set_up,
)
from bidbench.replay.terms import STRICT
from bidbench.suite.config import NO_EFFORT
from bidbench.suite.scenario import READ_SOURCE
from bidbench.text import utf16_length


def nothing_after_the_turn(so_far: SoFar, _: events.Request) -> Ending | None:
    over = so_far.conversations.turn_over
    return Ending("completed", because("asked_after_turn")) if over else None


def one_at_a_time(so_far: SoFar, _: events.Request) -> Ending | None:
    return Ending("provider_error", because("response_given_up")) if so_far.meter.open else None


def history_kept(so_far: SoFar, request: NewRequest) -> Ending | None:
    """A CLI whose context is full rewrites the conversation, which the method does not allow."""
    parsed, conversation, turn = request.parsed, request.conversation, so_far.conversations.turn
    if not so_far.meter.responses:
        return None
    if parsed.summarising:
        return Ending("client_limit", because("summary_asked"))
    added = parsed.said[len(conversation.said) :]
    shrunk = not added or len(parsed.results) < len(conversation.calls)
    if shrunk and not turn.responses and so_far.terms.traits.forgets_empty_turns:
        return Ending("client_limit", because("turn_dropped"))
    if added and not _adds_only_the_prompt(so_far, request):
        # Only to have a full context summarised does a CLI speak up in mid-conversation.
        return Ending("client_limit", because("text_added", text=added[-1][:80]))
    return None


def prompt_as_given(so_far: SoFar, request: NewRequest) -> Ending | None:
    before = request.conversation.said
    if request.parsed.said[: len(before)] == before and _adds_only_the_prompt(so_far, request):
        return None
    return Ending("violation", because("prompt_altered"))


def _adds_only_the_prompt(so_far: SoFar, request: NewRequest) -> bool:
    turn, added = so_far.conversations.turn, request.parsed.said[len(request.conversation.said) :]
    return not added if turn.responses else any(turn.prompt in text for text in added)


def setting_as_configured(so_far: SoFar, request: NewRequest) -> Ending | None:
    terms, parsed = so_far.terms, request.parsed
    offered = [terms.traits.tool_prefix + name for name in so_far.conversations.tools]
    effort = terms.setting.effort
    fields: dict[str, tuple[object, object]] = {
        "model": (parsed.model, terms.setting.model),
        "effort": (effort if effort == NO_EFFORT else parsed.effort, effort),
        "output limit": (parsed.output_tokens, terms.budgets.output_tokens),
        "tools": (sorted(parsed.tools), sorted([*offered, *terms.traits.extra_tools])),
        "streaming": (parsed.streamed, True),
    }
    for name, (sent, wanted) in fields.items():
        if sent != wanted:
            reason = because("other_setting", field=name, sent=repr(sent), wanted=repr(wanted))
            return Ending("violation", reason)
    return None


def a_result_for_each_call(so_far: SoFar, request: NewRequest) -> Ending | None:
    shown = sorted(result.call_id for result in request.parsed.results)
    same = shown == sorted(request.conversation.calls)
    return None if same else Ending("violation", because("other_results"))


def old_result_unchanged(so_far: SoFar, result: RequestResult) -> Ending | None:
    if result.before is None or result.before == result.shown:
        return None
    masks = so_far.terms.traits.masks_after_bytes is not None
    lengths = {"before": len(result.before.text), "shown": len(result.shown.text)}
    reason = because("old_result_altered", tool=result.call.name, **lengths)
    return Ending("client_limit" if masks else "violation", reason)


def new_result_from_the_bridge(so_far: SoFar, result: RequestResult) -> Ending | None:
    call, shown = result.call, result.shown
    if result.before or result.run_by_cli:
        return None
    if (ran := so_far.conversations.ran.get(call.id)) is None:
        # The CLI itself refuses an unknown tool or unreadable arguments, with an error.
        unusable = call.name not in so_far.conversations.tools or call.arguments is None
        if unusable and shown.is_error is not False:
            return None
        reason = because("result_from_nowhere", tool=call.name, text=shown.text[:200])
    elif so_far.terms.api.is_faithful(shown, ran.text, ran.is_error):
        return None
    else:
        lengths = {"given": len(ran.text), "shown": len(shown.text)}
        reason = because("result_altered", tool=call.name, **lengths)
    return Ending("violation", reason)


def result_fits(so_far: SoFar, ran: Ran) -> Ending | None:
    length, limit = utf16_length(ran.text), so_far.terms.traits.max_result_length
    if length <= limit:
        return None
    reason = because("result_too_long", tool=ran.call.name, length=length, limit=limit)
    # The agent chooses what a script prints, but not how long a source is.
    return Ending("violation" if ran.call.name == READ_SOURCE else "client_limit", reason)


RULES = Rules(
    name=STRICT,
    on_event=[budgets.deadline],
    on_arrival=[nothing_after_the_turn, one_at_a_time, set_up.arrives_whole],
    on_request=[history_kept, prompt_as_given, setting_as_configured, a_result_for_each_call],
    on_shown_result=[old_result_unchanged, budgets.calls_run_by_cli, new_result_from_the_bridge],
    on_sending=[budgets.responses],
    on_response=[
        responses.served_model,
        responses.failed,
        responses.stopped_short,
        responses.well_formed,
        budgets.output_tokens,
    ],
    on_tool_call=[budgets.tool_calls],
    on_tool_result=[result_fits],
    ends_turn=lambda exchange, reply: not reply.calls and reply.stop != "goes_on",
)
