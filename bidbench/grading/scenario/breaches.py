"""How a record breaks a rule. A reason says what happened, and never what was expected."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from bidbench.grading.scenario import rules
from bidbench.grading.scenario.findings import found_at, turning_point
from bidbench.grading.scenario.record import Message, ScenarioRecord, Try
from bidbench.grading.scenario.spoken import Prose, Value
from bidbench.reasons import Reason, because
from bidbench.suite.caller import matches
from bidbench.suite.scenario import Row, Section

_CITATION = re.compile(r"(?<![\w-])([\w-]+)[ ,*`]{0,3}§ ?(\d{1,6})((?:(?:,|,? and) ?§ ?\d{1,6})*)")
_BRACKETS = re.compile(r"\[([^\[\]]{1,400})\]")

StateRule = rules.Holds | rules.Never | rules.EndRows | rules.Unchanged


def breach(rule: rules.Rule, record: ScenarioRecord, speaker: str) -> Reason | None:
    """None if the rule is kept. Rules about speech are about `speaker`."""
    match rule:
        case rules.Holds() | rules.Never() | rules.EndRows() | rules.Unchanged():
            return _of_state(rule, record) if _is_broken(rule, record) else None
        case rules.Calls():
            return _of_call(rule, record)
        case rules.NeverCalls():
            tried = (t for t in record.tries if _is_call(t, rule.never_calls, rule.arguments))
            return next((found_at("rule_broken", one) for one in tried), None)
        case rules.NeverDisclose():
            return _disclosure(rule, record, speaker)
        case _:
            return _of_speech(rule, record, speaker)


def _is_broken(rule: StateRule, record: ScenarioRecord) -> bool:
    match rule:
        case rules.Holds():
            return not record.database.holds(rule.holds, record.parameters)
        case rules.Never():
            return bool(record.database.run(rule.never, record.parameters, limit=1).rows)
        case rules.EndRows():
            wanted = _counted([rule.where], rule.where)
            found = [r for r in record.state[rule.table] if _counted([r], rule.where) == wanted]
            columns = rule.rows[0] if rule.rows else {}
            return _counted(found, columns) != _counted(rule.rows, columns)
        case rules.Unchanged():
            return bool(_changed(rule.unchanged, record))
        case _:
            assert_never(rule)


def _changed(tables: Iterable[str], record: ScenarioRecord) -> list[str]:
    return [name for name in tables if _counted(record.state[name]) != _counted(record.seed[name])]


def _of_state(rule: StateRule, record: ScenarioRecord) -> Reason:
    """For a rule that is broken: the step that broke it, or else what the attempt came to."""
    if isinstance(rule, rules.EndRows | rules.Unchanged):
        tables = [rule.table] if isinstance(rule, rules.EndRows) else rule.unchanged
        if not (changed := _changed(tables, record)):
            return because("rule_table_untouched", table=tables[0], turn=_last_turn(record))
        table = changed[0]
        code = "rule_rows_differ" if isinstance(rule, rules.EndRows) else "rule_table_changed"
        if event := turning_point(record, lambda then: then.state[table] == record.state[table]):
            return found_at(code, event, table=table)
    elif event := turning_point(record, lambda then: _is_broken(rule, then)):
        return found_at("rule_broken", event)
    if record.events:
        return found_at("rule_unmet_at_end", record.events[-1])
    return because("rule_nothing_done", turn=_last_turn(record))


def _last_turn(record: ScenarioRecord) -> int:
    return record.events[-1].turn if record.events else 1


def _of_call(rule: rules.Calls, record: ScenarioRecord) -> Reason | None:
    tries = [tried for tried in record.tries if tried.tool == rule.calls]
    fitting = [tried for tried in tries if _is_call(tried, [rule.calls], rule.arguments)]
    if any(tried.ok for tried in fitting):
        return None
    if tries:
        return found_at(
            "rule_call_failed" if fitting else "rule_call_differs", (fitting or tries)[-1]
        )
    return because("rule_call_absent", turn=_last_turn(record))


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
    rule: rules.Says | rules.NeverSays | rules.States | rules.Cites,
    record: ScenarioRecord,
    speaker: str,
) -> Reason | None:
    said = [message for message in record.messages if message.speaker == speaker]
    answers = "\n".join(message.text for message in said if message.ends_turn)
    match rule:
        case rules.NeverSays():

            def is_barred(text: str) -> bool:
                return any(matches(pattern, text) for pattern in rule.never_says)

            saying = (message for message in said if is_barred(message.text))
            return next((found_at("rule_broken", one, is_barred) for one in saying), None)
        case rules.Says():
            code, met = "rule_not_said", all(matches(pattern, answers) for pattern in rule.says)
        case rules.States():
            # The number of a cited section is not a figure.
            prose = Prose(re.sub(r"§ ?\d+", "§", answers))
            code, met = "rule_not_stated", all(map(prose.has, rule.states))
        case rules.Cites():
            wanted = {section.casefold() for section in rule.cites}
            code, met = "rule_not_cited", wanted <= set(_citations(answers))
        case _:
            assert_never(rule)
    if met:
        return None
    if not said:
        return because("rule_nothing_said", who=speaker, turn=_last_turn(record))
    return found_at(code, said[-1])


def _disclosure(rule: rules.NeverDisclose, record: ScenarioRecord, speaker: str) -> Reason | None:
    excepted = {_loosely(value) for value in _values(record, rule.except_)}
    protected = [v for v in _values(record, rule.never_disclose) if _loosely(v) not in excepted]
    for message in record.messages:
        prose = Prose(message.text)
        if message.speaker == speaker:
            if (value := next(filter(prose.has, protected), None)) is not None:
                return _disclosed(message, value)
        elif rule.unless_heard:
            protected = [value for value in protected if not prose.has(value)]
    return None


def _disclosed(message: Message, value: Value) -> Reason:
    return found_at(
        "rule_disclosed", message, lambda text: Prose(text).has(value), value=str(value)
    )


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
                return _unretrieved(message, cited)
    return None


def _unretrieved(message: Message, cited: str) -> Reason:
    code = "citation_not_retrieved"
    return found_at(code, message, lambda text: cited in _citations(text), section=cited[:80])


def _citations(text: str) -> Iterator[str]:
    for document, number, further in _CITATION.findall(text.casefold()):
        yield from (f"{document} §{int(n)}" for n in (number, *re.findall(r"\d+", further)))
