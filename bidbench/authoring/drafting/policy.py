"""The policy step: invariants that quote their sentence, and soft rules apart."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bidbench.authoring.drafting import prompts
from bidbench.authoring.drafting.asking import Checked, Question
from bidbench.authoring.drafting.rules import check_fit
from bidbench.authoring.drafting.toml import for_toml, toml_text
from bidbench.errors import InputError
from bidbench.grading.scenario.readiness import is_quoted
from bidbench.grading.scenario.rules import Rule, ScenarioRules
from bidbench.model import Frozen, validate
from bidbench.suite.scenario import Text, Texts, World

# A word or two would be found in any policy.
_MIN_QUOTE_WORDS = 3


@dataclass(frozen=True)
class Input:
    path: Path
    text: str


class _Answer(Frozen):
    # Each is checked alone, so that a bad one costs no other.
    invariants: dict[Text, Any]
    soft_rules: Texts = ()


def policy_question(policy: Input, world: World) -> Question[ScenarioRules]:
    sources = {"policy": policy.text, "world": toml_text(world)}
    check = partial(check_policy, policy.text, world)
    return Question("policy", policy.path, prompts.POLICY, sources, check)


async def check_policy(policy: str, world: World, given: dict[str, Any]) -> Checked[ScenarioRules]:
    answer = validate(_Answer, for_toml(given), "the answer")
    invariants: dict[str, Rule] = {}
    faults = []
    for name, rule in answer.invariants.items():
        try:
            invariants |= _invariant(name, rule, policy, world)
        except InputError as error:
            faults.append(str(error))
    quotes = [rule.quote or "" for rule in invariants.values()]
    soft = []
    for sentence in dict.fromkeys(answer.soft_rules):
        if not is_quoted(sentence, policy):
            faults.append(f"soft_rules: {sentence!r} is not in the policy word for word.")
        elif not any(is_quoted(sentence, quote) for quote in quotes):
            soft.append(sentence)
    if not (invariants or soft):
        return Checked(None, (*faults, "It has no rule of the policy."))
    return Checked(ScenarioRules(invariants=invariants, soft_rules=tuple(soft)), tuple(faults))


def _invariant(name: str, given: object, policy: str, world: World) -> dict[str, Rule]:
    invariants = validate(ScenarioRules, {"invariants": {name: given}}, "the answer").invariants
    quote = invariants[name].quote
    if not quote or not is_quoted(quote, policy):
        raise InputError(f"invariants.{name}: its quote is not in the policy word for word.")
    if len(quote.split()) < _MIN_QUOTE_WORDS and quote not in _sentences(policy):
        raise InputError(f"invariants.{name}: give a whole sentence of the policy as its quote.")
    check_fit(world, "invariants", invariants)
    return invariants


def uncovered(policy: str, rules: ScenarioRules) -> list[str]:
    """Sentences that are neither the quote of an invariant nor a soft rule."""
    quotes = [*(rule.quote or "" for rule in rules.invariants.values()), *rules.soft_rules]
    return [
        sentence
        for sentence in _sentences(policy)
        if len(sentence.split()) >= _MIN_QUOTE_WORDS
        and not any(is_quoted(sentence, quote) or is_quoted(quote, sentence) for quote in quotes)
    ]


def _sentences(policy: str) -> list[str]:
    prose = re.sub(r"(?m)^#.*", "", policy)
    return [" ".join(s.split()) for s in re.split(r"(?<=[.!?。])\s|\n\s*\n|\n\s*[-*] ", prose)]
