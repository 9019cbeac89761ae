"""Whether rules fit their case. One that names nothing real would pass or fail for ever."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from bidbench.errors import InputError
from bidbench.grading.scenario import rules as kinds
from bidbench.grading.scenario.record import ScenarioRecord, open_record
from bidbench.grading.scenario.rules import RULES_FILE, Rule, ScenarioRules, load_rules
from bidbench.ledger.transcript import Transcript
from bidbench.suite.case import Case
from bidbench.suite.scenario import BASE_TOOLS, World


def rules_for(case: Case, folder: Path) -> ScenarioRules | None:
    """The rules in the case's private folder. None if it has neither those nor a world."""
    if case.answers_in_text and case.kind != "delivery":
        raise InputError(f'{folder}: a {case.kind} case needs answer = "json" in its case.toml.')
    file = folder / RULES_FILE
    if not file.exists():
        return ScenarioRules() if case.world else None
    rules = load_rules(folder)
    groups = {"goals": rules.goals, "invariants": rules.invariants, "caller": rules.caller}
    with open_record(case, Transcript(())) as record:
        for group, named in groups.items():
            for name, rule in named.items():
                for fault in _faults(rule, case.world or World(), record):
                    raise InputError(f"{file}: {group}.{name}: {fault}")
    return rules


def _faults(rule: Rule, world: World, record: ScenarioRecord) -> Iterator[str]:
    match rule:
        case kinds.Holds(holds=query) | kinds.Never(never=query):
            yield from _query_faults(record, query)
        case kinds.NeverDisclose():
            yield from _query_faults(record, rule.never_disclose, rule.except_)
        case kinds.EndRows():
            yield from _unknown("table", [rule.table], world.all_tables)
            named = [column for row in (rule.where, *rule.rows) for column in row]
            yield from _unknown("column", named, world.all_tables[rule.table].columns)
        case kinds.Unchanged():
            yield from _unknown("table", rule.unchanged, world.all_tables)
        case kinds.Cites():
            yield from _unknown("section", rule.cites, [section.id for section in world.sections])
        case kinds.Calls():
            yield from _call_faults([rule.calls], rule.arguments, world)
        case kinds.NeverCalls():
            # It may forbid a tool that is not offered, but not misspell one that is.
            meant = [t for t in rule.never_calls if get_close_matches(t, _offered(world), 1, 0.85)]
            yield from _call_faults(meant, rule.arguments, world)


def _offered(world: World) -> list[str]:
    return [*BASE_TOOLS, *world.tool_names]


def _call_faults(tools: Collection[str], arguments: Iterable[str], world: World) -> Iterator[str]:
    yield from _unknown("tool", tools, _offered(world))
    for tool in tools:
        if action := world.tools.get(tool) or world.proposals.get(tool):
            yield from _unknown(f"argument of {tool} named", arguments, action.properties)


def _query_faults(record: ScenarioRecord, *queries: str | None) -> Iterator[str]:
    for query in filter(None, queries):
        try:
            record.database.run(query, record.parameters, limit=1)
        except sqlite3.Error as error:
            yield f"its query fails: {str(error).rstrip('.')}."


def _unknown(noun: str, names: Iterable[str], known: Collection[str]) -> Iterator[str]:
    for name in names:
        if name not in known:
            near = get_close_matches(name, known, n=1)
            yield f"the case has no {noun} {name!r}." + (
                f" Did you mean {near[0]}?" if near else ""
            )
