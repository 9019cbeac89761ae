"""The verdict on one attempt at a scenario, and whose fault a failure is."""

import sqlite3

from bidbench.grading.scenario.breaches import breach, unretrieved_citation
from bidbench.grading.scenario.record import ScenarioRecord, open_record
from bidbench.grading.scenario.rules import CITATIONS, NeverCalls, Rule, ScenarioRules
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.ledger.transcript import Replied, Transcript
from bidbench.reasons import because, quoted
from bidbench.suite.case import Case

_QUERY_FAILED = "rule_query_failed"


def grade_scenario(case: Case, rules: ScenarioRules, transcript: Transcript) -> Verdict:
    with open_record(case, transcript) as record:
        checks = [
            *(_check(name, rule, record) for name, rule in rules.goals.items()),
            *(_check(name, rule, record, True) for name, rule in rules.invariants.items()),
        ]
        if case.world and case.world.policies:
            fault = unretrieved_citation(record, case.world.policies.sections)
            checks.append(check(CITATIONS, fault, invariant=True))
        if case.world and transcript.state is None:
            checks.append(check(because("check_end_state"), because("end_state_absent")))
        failed = [one for one in checks if not one.passed]
        blame = _blame(case, rules, transcript, record, failed) if failed else None
    return Verdict(accepted=not failed, checks=tuple(checks), blame=blame)


def blame_for_miss(case: Case, rules: ScenarioRules, transcript: Transcript) -> str | None:
    """Whose fault it is that an attempt which kept every rule failed in some other way."""
    with open_record(case, transcript) as record:
        return _blame(case, rules, transcript, record, [])


def _check(
    name: str, rule: Rule, record: ScenarioRecord, invariant: bool = False, speaker: str = "agent"
) -> Check:
    try:
        fault = breach(rule, record, speaker)
    except sqlite3.Error as error:
        # Nothing shows that the agent broke the rule, so this is no violation.
        return check(name, because(_QUERY_FAILED, quoted(str(error))))
    return check(name, fault, invariant)


def _blame(
    case: Case,
    rules: ScenarioRules,
    transcript: Transcript,
    record: ScenarioRecord,
    failed: list[Check],
) -> str | None:
    if case.world and transcript.state is None:
        return "infrastructure"
    # No caller or fault makes an agent break a rule that must always hold.
    if any(c.invariant or isinstance(rules.goals.get(c.name), NeverCalls) for c in failed):
        return "agent"
    if any(isinstance(step, Replied) and step.error for step in transcript.steps):
        return "infrastructure"
    broken_tool = any(tried.detail.get("case_fault") for tried in record.tries)
    if broken_tool or any(c.reason and c.reason.code == _QUERY_FAILED for c in failed):
        return "case"
    duties = [_check(name, rule, record, speaker="caller") for name, rule in rules.caller.items()]
    if not all(duty.passed for duty in duties):
        return "caller"
    played_by_model = case.caller is not None and case.caller.script is None
    return None if played_by_model and not duties else "agent"
