"""Whether a request is the experiment that the config describes."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bidbench.gateway.protocol import Asked, Protocol, Shown
from bidbench.ledger.manifest import Traits
from bidbench.ledger.transcript import Call, Ran
from bidbench.suite.config import NO_EFFORT, Budgets, Setting


@dataclass(frozen=True)
class Rules:
    setting: Setting
    budgets: Budgets
    traits: Traits
    protocol: Protocol


def is_served_model(setting: Setting, name: str) -> bool:
    snapshot = re.escape(setting.model) + r"(-\d{8}|-\d{4}-\d\d-\d\d)?"
    return name in setting.served_as or re.fullmatch(snapshot, name) is not None


def wrong_setting(rules: Rules, asked: Asked, tools: Collection[str]) -> str | None:
    offered = [rules.traits.tool_prefix + name for name in tools]
    pairs: list[tuple[str, object, object]] = [
        ("model", asked.model, rules.setting.model),
        ("output limit", asked.output_tokens, rules.budgets.output_tokens),
        ("tools", sorted(asked.tools), sorted([*offered, *rules.traits.extra_tools])),
        ("streaming", asked.streamed, True),
    ]
    if rules.setting.effort != NO_EFFORT:
        pairs.insert(1, ("effort", asked.effort, rules.setting.effort))
    for what, sent, wanted in pairs:
        if sent != wanted:
            return f"the CLI asked with {what} {sent!r:.200}, not {wanted!r}"
    return None


def wrong_results(
    asked: Asked, calls: Mapping[str, Call], ran: Mapping[str, Ran], tools: Collection[str]
) -> str | None:
    """Every call so far must have its one result, old ones too, exactly as the bridge gave it."""
    if sorted(shown.call_id for shown in asked.results) != sorted(calls):
        return "the request's tool results are not those of the calls that the model made"
    for shown in asked.results:
        call = calls[shown.call_id]
        if result := ran.get(call.id):
            if shown != Shown(call.id, result.text, result.is_error):
                return (
                    f"the CLI altered a result of {call.name}: the bridge gave "
                    f"{len(result.text):,} characters and the request shows {len(shown.text):,}"
                )
        # The CLI itself refuses an unknown tool or unreadable arguments, with an error.
        elif not shown.is_error or (call.name in tools and call.arguments is not None):
            return f"a result of {call.name:.80} did not come from the bridge: {shown.text:.200}"
    return None
