"""Whether a request is the experiment that the config describes."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from bidbench.gateway.bedrock import plain_name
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
    snapshot = re.escape(plain_name(setting.model)) + r"(-\d{8}|-\d{4}-\d\d-\d\d)?"
    return name in setting.served_as or re.fullmatch(snapshot, plain_name(name)) is not None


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


def wrong_result(
    rules: Rules, call: Call, shown: Shown, ran: Ran | None, tools: Collection[str]
) -> str | None:
    if ran is None:
        # The CLI itself refuses an unknown tool or unreadable arguments, with an error.
        if shown.is_error is not False and (call.name not in tools or call.arguments is None):
            return None
        return f"a result of {call.name:.80} did not come from the bridge: {shown.text:.200}"
    if rules.protocol.is_faithful(shown, ran.text, ran.is_error):
        return None
    return (
        f"the CLI altered a result of {call.name}: the bridge gave "
        f"{len(ran.text):,} characters and the request shows {len(shown.text):,}"
    )


def is_run_by_cli(rules: Rules, call: Call, shown: Shown, tools: Collection[str]) -> bool:
    """A call of a tool of its own, or one that it refused where the bridge would have."""
    if call.name in tools:
        return call.arguments is not None and rules.protocol.is_argument_error(shown)
    return call.name in rules.traits.extra_tools
