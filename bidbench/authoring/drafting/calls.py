"""The transcript step: one call as a case, checked by playing it."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from bidbench.authoring.drafting import prompts
from bidbench.authoring.drafting.asking import Checked, Question
from bidbench.authoring.drafting.forms import found_by_form
from bidbench.authoring.drafting.identities import Disguise, Identity
from bidbench.authoring.drafting.policy import Input
from bidbench.authoring.drafting.rules import check_fit
from bidbench.authoring.drafting.toml import for_toml, toml_text
from bidbench.errors import InputError
from bidbench.grading.objects import leaves
from bidbench.grading.scenario.dry_run import dry_run
from bidbench.grading.scenario.plays import Play
from bidbench.grading.scenario.rules import Rule, ScenarioRules
from bidbench.grading.scenario.verdict import grade_scenario
from bidbench.ledger.transcript import Ran
from bidbench.model import Frozen, validate
from bidbench.suite.caller import Caller
from bidbench.suite.case import Case
from bidbench.suite.scenario import Row, Text, Texts, WallClock, World
from bidbench.suite.world_check import check_world


class DraftedCall(Frozen):
    """A case as the model drafts it, with the real identities still in it."""

    identities: tuple[Identity, ...]
    title: Text
    now: WallClock
    opening: Text
    persona: Text
    goal: Text
    rows: dict[str, tuple[Row, ...]] = {}
    goals: Annotated[dict[Text, Rule], Field(min_length=1)]
    awaiting_side_effects: Texts = ()
    careful: Play
    departures: Texts = ()

    @property
    def caller(self) -> Caller:
        return Caller(persona=self.persona, goal=self.goal)

    @property
    def content(self) -> Any:
        return for_toml(self.model_copy(update={"identities": ()}))


def call_question(
    transcript: Input, policy: str, world: World, rules: ScenarioRules
) -> Question[DraftedCall]:
    sources = {"transcript": transcript.text, "policy": policy, "world": toml_text(world)}
    drafted = {"invariants": toml_text({"invariants": rules.invariants})}
    check = partial(check_call, transcript.text, policy, world, rules)
    return Question("call", transcript.path, prompts.CALL, sources, check, drafted)


async def check_call(
    transcript: str, policy: str, world: World, shared: ScenarioRules, given: dict[str, Any]
) -> Checked[DraftedCall]:
    """A case that loads is of use even if its play fails, since lint then holds it back."""
    call = validate(DraftedCall, for_toml(given), "the answer")
    for name, goal in given["goals"].items():
        if goal and "table" in goal and None in leaves(goal):
            raise InputError(f"goals.{name}: it can't hold null. Use a query with IS NULL.")
    call = call.model_copy(update={"identities": (*call.identities, *found_by_form(transcript))})
    seeded = _seeded(world, call)
    rules = validate(
        ScenarioRules, {"goals": call.goals, "invariants": shared.invariants}, "the answer"
    )
    check_fit(seeded, "goals", call.goals)
    disguise = Disguise(call.identities, policy, world, transcript)
    if left := disguise.survivors(call.content):
        raise InputError(f"Write these exactly as they are listed, and in digits: {left}.")
    case = Case(id="draft", prompt=call.opening, world=seeded, caller=call.caller)
    faults = []
    if grade_scenario(case, rules, await dry_run(case, Play())).accepted:
        faults.append("goals: an agent that does nothing meets them all.")
    played = await dry_run(case, call.careful)
    errors = [step for step in played.steps if isinstance(step, Ran) and step.is_error]
    clue = "".join(f" Its call of {step.call.name} got: {step.text}" for step in errors[:1])
    faults += [
        f"careful: it fails {check.name!r}: {check.detail}.{clue}"
        for check in grade_scenario(case, rules, played).checks
        if not check.passed and (check.invariant or check.name not in call.awaiting_side_effects)
    ]
    return Checked(call, (*faults, *_unknown_tools(call.careful, world)))


def _seeded(world: World, call: DraftedCall) -> World:
    if unknown := call.rows.keys() - world.tables.keys():
        raise InputError(f"rows: the world has no table {min(unknown)!r}.")
    tables = {
        name: table.model_dump() | {"rows": call.rows.get(name, ())}
        for name, table in world.tables.items()
    }
    seeded = validate(World, {"now": call.now, "tables": tables, "tools": world.tools}, "rows")
    check_world(seeded, "rows")
    return seeded


def _unknown_tools(play: Play, world: World) -> Iterator[str]:
    for move in play.moves:
        for tool in move.keys() - world.tools.keys() if isinstance(move, dict) else ():
            yield f"careful: the world has no tool {tool!r}."
