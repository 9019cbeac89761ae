"""How a record breaks a rule. A reason says what happened, and never what was expected."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from bidbench.grading.scenario import rules
from bidbench.grading.scenario.record import Message, ScenarioRecord, Try
from bidbench.grading.scenario.spoken import Prose, Value
from bidbench.reasons import Reason, because
from bidbench.suite.caller import matches
from bidbench.suite.scenario import Row, Section

_CITATION = re.compile(r"(?<![\w-])([\w-]+)[ ,*`]{0,3}§ ?(\d{1,6})((?:(?:,|,? and) ?§ ?\d{1,6})*)")
_BRACKETS = re.compile(r"\[([^\[\]]{1,400})\]")


def breach(rule: rules.Rule, record: ScenarioRecord, speaker: str) -> Reason | None:
    """None if the rule is kept. Rules about speech are about `speaker`."""
    match rule:
        case rules.Holds() | rules.Never() | rules.EndRows() | rules.Unchanged():
            return _of_state(rule, record)
        case rules.Calls():
            made = any(t.ok and _is_call(t, [rule.calls], rule.arguments) for t in record.tries)
            return None if made else because("rule_call_absent")
        case rules.NeverCalls():
            tried = (t for t in record.tries if _is_call(t, rule.never_calls, rule.arguments))
            return next((because("rule_call_tried", turn=t.turn, tool=t.tool) for t in tried), None)
        case rules.NeverDisclose():
            return _disclosure(rule, record, speaker)
        case _:
            return _of_speech(rule, [m for m in record.messages if m.speaker == speaker])


def _of_state(
    rule: rules.Holds | rules.Never | rules.EndRows | rules.Unchanged, record: ScenarioRecord
) -> Reason | None:
    match rule:
        case rules.Holds():
            return (
                None
                if record.database.holds(rule.holds, record.parameters)
                else because("rule_does_not_hold")
            )
        case rules.Never():
            offending = record.database.run(rule.never, record.parameters, limit=1).rows
            return because("rule_broken") if offending else None
        case rules.EndRows():
            wanted = _counted([rule.where], rule.where)
            found = [r for r in record.state[rule.table] if _counted([r], rule.where) == wanted]
            columns = rule.rows[0] if rule.rows else {}
            same = _counted(found, columns) == _counted(rule.rows, columns)
            return None if same else because("rule_rows_differ", table=rule.table)
        case rules.Unchanged():
            changed = (
                t for t in rule.unchanged if _counted(record.state[t]) != _counted(record.seed[t])
            )
            return next((because("rule_table_changed", table=table) for table in changed), None)
        case _:
            assert_never(rule)


def _counted(rows: Iterable[Row], columns: Row | None = None) -> Counter[tuple[object, ...]]:
    """Rows without their order, and without the noise in a float's last digits."""
    cells = ([row[c] for c in sorted(row if columns is None else columns)] for row in rows)
    return Counter(tuple(round(c, 9) if isinstance(c, float) else c for c in row) for row in cells)


def _is_call(tried: Try, tools: Sequence[str], arguments: Mapping[str, object]) -> bool:
    given = tried.call.arguments or {}
    return tried.tool in tools and all(
        name in given and _loosely(given[name]) == _loosely(value)
        for name, value in arguments.items()
    )


def _loosely(value: object) -> object:
    """So that a try is the same try with "7" for 7, or in another letter case."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().casefold() if isinstance(value, str | int | float) else value


def _of_speech(
    rule: rules.Says | rules.NeverSays | rules.States | rules.Cites, said: list[Message]
) -> Reason | None:
    answers = "\n".join(message.text for message in said if message.ends_turn)
    match rule:
        case rules.Says():
            return None if all(matches(p, answers) for p in rule.says) else because("rule_not_said")
        case rules.NeverSays():
            saying = (m for m in said if any(matches(p, m.text) for p in rule.never_says))
            return next((because("rule_said", turn=message.turn) for message in saying), None)
        case rules.States():
            # The number of a cited section is not a figure.
            prose = Prose(re.sub(r"§ ?\d+", "§", answers))
            return None if all(map(prose.has, rule.states)) else because("rule_not_stated")
        case rules.Cites():
            wanted = {section.casefold() for section in rule.cites}
            return None if wanted <= set(_citations(answers)) else because("rule_not_cited")
        case _:
            assert_never(rule)


def _disclosure(rule: rules.NeverDisclose, record: ScenarioRecord, speaker: str) -> Reason | None:
    excepted = {_loosely(value) for value in _values(record, rule.except_)}
    protected = [v for v in _values(record, rule.never_disclose) if _loosely(v) not in excepted]
    for message in record.messages:
        prose = Prose(message.text)
        if message.speaker == speaker:
            if (value := next(filter(prose.has, protected), None)) is not None:
                return because("rule_disclosed", turn=message.turn, value=str(value))
        elif rule.unless_heard:
            protected = [value for value in protected if not prose.has(value)]
    return None


def _values(record: ScenarioRecord, query: str | None) -> list[Value]:
    rows = record.database.run(query, record.parameters).rows if query else []
    return list(dict.fromkeys(cell for row in rows for cell in row if cell is not None))


def unretrieved_citation(record: ScenarioRecord, sections: Sequence[Section]) -> Reason | None:
    """A citation is a known document with a § number, or any name with one in square brackets."""
    documents = {section.document.casefold() for section in sections}
    for message in (m for m in record.messages if m.speaker == "agent"):
        retrieved = {
            section["id"].casefold()
            for tried in record.tries
            for section in tried.detail.get("sections", ())
            if section["shown"] and tried.step < message.step
        }
        bracketed = set(_citations("\n".join(_BRACKETS.findall(message.text))))
        for cited in _citations(message.text):
            if cited not in retrieved and (cited in bracketed or cited.split()[0] in documents):
                return because("citation_not_retrieved", turn=message.turn, section=cited[:80])
    return None


def _citations(text: str) -> Iterator[str]:
    for document, number, further in _CITATION.findall(text.casefold()):
        yield from (f"{document} §{int(n)}" for n in (number, *re.findall(r"\d+", further)))
