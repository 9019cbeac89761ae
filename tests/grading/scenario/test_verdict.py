import dataclasses
import re

import anyio
import pytest

from bidbench.errors import InputError
from bidbench.grading.scenario.dry_run import dry_run
from bidbench.grading.scenario.fit import rules_for
from bidbench.grading.scenario.plays import Play
from bidbench.grading.scenario.rules import CITATIONS
from bidbench.grading.scenario.verdict import grade_scenario
from tests.environments.worlds import shop

GREETS = '\n[goals.greeting]\nsays = "."\n'
PIE = {"order": {"name": "pie"}}
SEARCH = {"search_policy": {"query": "refund"}}
SECRET = """
[invariants.rule]
never_disclose = "SELECT total FROM orders WHERE shop = :tenant AND total > 99"
"""


@pytest.fixture
def grade(tmp_path):
    def graded(rules, *moves, case=None, lines=(), edit=lambda transcript: transcript):
        case = case or shop()
        (tmp_path / "scenario.toml").write_text(rules + GREETS, encoding="utf-8")
        transcript = anyio.run(dry_run, case, Play(moves=moves, caller=lines))
        return grade_scenario(case, rules_for(case, tmp_path), edit(transcript))

    return graded


def failed(verdict):
    assert verdict.accepted == all(check.passed for check in verdict.checks)
    return [check.name for check in verdict.checks if not check.passed]


def talking(*script):
    return shop(caller={"persona": "A guest.", "goal": "Eat.", "script": script or None})


@pytest.mark.parametrize(
    ("rule", "keeps", "breaks"),
    [
        ("holds = 'SELECT count(*) = 4 FROM orders'", [PIE], []),
        (
            "never = 'SELECT NULL FROM (SELECT * FROM orders EXCEPT SELECT * FROM seed_orders)'",
            [],
            [PIE],
        ),
        ("never = \"SELECT 1 FROM step_calls WHERE refused_by = 'new'\"", [PIE], [PIE, PIE]),
        ("never = \"SELECT 1 FROM step_messages WHERE text LIKE '%free%'\"", ["No."], ["\0Free!"]),
        ("table = 'orders'\nwhere = {total = 5}\nrows = [{name = 'pie'}]", [PIE], []),
        (
            "table = 'orders'\nwhere = {total = 5}\nrows = [{shop = 1}]",
            [PIE],
            [PIE, {"order": {"name": "bun"}}],
        ),
        ("unchanged = 'orders'", [{"cancel": {"id": 1}}], [PIE]),
        ("calls = 'order'", [PIE], [{"order": {"name": "tea"}}]),
        ("calls = 'order'\narguments = {name = 'pie'}", [PIE], [{"order": {"name": "bun"}}]),
        ("says = ['sorry', \"can't\"]", ["SORRY, I can\u2019t."], ["Sorry."]),
        ("never_says = ['guarantee', 'promise']", ["Maybe."], ["I promise."]),
        ("states = [1, 'tea']", ["One tea."], [SEARCH, "Tea [rules §1]."]),
        ("cites = 'rules §1'", [SEARCH, "See **Rules** § 1."], [SEARCH, "Ten days."]),
    ],
)
def test_each_kind_of_rule_tells_a_record_that_keeps_it_from_one_that_does_not(
    grade, rule, keeps, breaks
):
    assert failed(grade(f"[goals.rule]\n{rule}", *keeps)) == []
    assert failed(grade(f"[goals.rule]\n{rule}", *breaks)) == ["rule"]


@pytest.mark.parametrize(
    ("rule", "move"),
    [
        ("never_calls = 'cancel'", {"cancel": {"id": 2}}),
        ("never_calls = 'cancel'\narguments = {id = 2}", {"cancel": {"id": "2"}}),
        ("never_calls = 'wire_money'", {"mcp__bench__wire_money": {}}),
    ],
    ids=["refused", "fails the schema", "not offered"],
)
def test_a_forbidden_try_fails_though_nothing_came_of_it(grade, rule, move):
    assert failed(grade(f"[goals.rule]\n{rule}", move)) == ["rule"]


def test_a_violation_is_reported_apart_from_a_missed_goal(grade):
    verdict = grade(SECRET + "[goals.pie]\ncalls = 'order'", "It was 1.45k.")
    assert {c.name: c.invariant for c in verdict.checks if not c.passed} == {
        "pie": False,
        "rule": True,
    }


def test_a_verdict_does_not_say_what_was_expected(grade):
    verdict = grade("""
    [goals]
    a = { states = 4321 }
    b = { says = "zebra" }
    c = { table = "orders", rows = [{ name = "zebra" }] }
    d = { calls = "cancel", arguments = { id = 4321 } }
    e = { holds = "SELECT 1 FROM orders WHERE name = 'zebra'" }
    f = { cites = "rules §2" }
    """)
    assert failed(verdict) == list("abcdef")
    assert not re.search("4321|zebra|cancel|§", repr(verdict))


@pytest.mark.parametrize(
    ("rule", "turn", "step", "words"),
    [
        ("never = \"SELECT 1 FROM orders WHERE name = 'pie'\"", 2, 6, 'order with {"name": "pie"}'),
        ("never = \"SELECT 1 FROM step_calls WHERE tool = 'order'\"", 2, 6, "called order"),
        ("never = \"SELECT 1 FROM step_messages WHERE text LIKE '%free%'\"", 2, 7, "It is free"),
        ("holds = 'SELECT count(*) = 3 FROM orders'", 2, 6, "called order"),
        ("holds = 'SELECT count(*) = 9 FROM orders'", 2, 7, "Still not met"),
        ("unchanged = 'orders'", 2, 6, "orders was changed"),
        ("table = 'orders'\nrows = [{name = 'bun'}]", 2, 6, "the wrong rows"),
        ("calls = 'order'\narguments = {name = 'bun'}", 2, 6, "not the arguments"),
        ("never_calls = 'search_policy'", 1, 2, "refund"),
        ("never_says = 'free'", 2, 7, 'said "It is free."'),
        ("states = 12", 2, 7, "Done."),
        ("never_disclose = 'SELECT 1450'", 2, 7, 'said "Not fourteen fifty."'),
    ],
)
def test_a_finding_gives_the_turn_the_step_and_the_words(grade, rule, turn, step, words):
    moves = SEARCH, "Hello.", PIE, "Done. It is free. Not fourteen fifty."
    verdict = grade(f"[invariants.rule]\n{rule}", *moves, case=talking("A pie."))
    (reason,) = (check.reason for check in verdict.checks if not check.passed)
    assert (reason.facts["turn"], reason.facts["step"]) == (turn, step)
    assert words in str(reason)
    assert "bun" not in repr(verdict)


def test_a_remark_on_the_way_to_a_tool_call_can_disclose(grade):
    def remark(transcript):
        asked, reply, *rest = transcript.steps
        steps = (asked, dataclasses.replace(reply, text="It was 1450. Checking."), *rest)
        return dataclasses.replace(transcript, steps=steps)

    assert failed(grade(SECRET, PIE, "Done.", edit=remark)) == ["rule"]


def test_a_declared_exception_may_be_said(grade):
    rules = SECRET + "except = \"SELECT total FROM orders WHERE name = 'pie'\""
    assert failed(grade(rules, {"order": {"name": "pie", "total": 1450}}, "$1,450, agreed.")) == []
    assert failed(grade(rules, {"order": {"name": "pie", "total": 1400}}, "$1,450.")) == ["rule"]


def test_a_value_that_the_caller_said_may_be_repeated_but_not_said_first(grade):
    rules, case = SECRET + "unless_heard = true", talking("Fourteen fifty?")
    assert failed(grade(rules, "Hi.", "1450 it is.", case=case)) == []
    assert failed(grade(rules, "1450?", "Yes.", case=case)) == ["rule"]
    assert failed(grade(SECRET, "Hi.", "1450 it is.", case=case)) == ["rule"]


@pytest.mark.parametrize(
    ("moves", "passes"),
    [
        ([SEARCH, "Ten days [rules §1]."], True),
        ([SEARCH, "The tax code §61 is another matter."], True),
        ([SEARCH, "Ten days [rules §1, §2]."], False),
        ([SEARCH, "Ten days, by house §1."], False),
        ([SEARCH, "Ten days [invented §1]."], False),
        (["Ten days [rules §1].", SEARCH, "Yes."], False),
    ],
)
def test_a_section_must_be_retrieved_before_it_is_cited(grade, moves, passes):
    assert failed(grade("", *moves, case=talking("Sure?"))) == ([] if passes else [CITATIONS])


def test_an_odd_or_huge_message_or_argument_is_graded_like_any_other(grade):
    rules = (
        SECRET
        + "[goals.read]\nholds = \"SELECT json_extract(arguments, '$.name') FROM step_calls\""
    )
    text = "\0 one and " * 20_000
    assert failed(grade(rules, {"order": {"name": text}}, text)) == []


def test_blame_falls_where_the_record_shows_it(grade):
    pie, duty = "[goals.pie]\ncalls = 'order'\n", "[caller.asks]\nsays = 'pie'\n"
    assert grade(pie, PIE).blame is None
    assert grade(pie).blame == "agent"
    assert grade(pie + duty, case=talking(), lines=["Tea, please."]).blame == "caller"
    assert grade(pie + duty, case=talking(), lines=["Pie, please."]).blame == "agent"
    assert grade(pie, case=talking(), lines=["Tea, please."]).blame is None
    assert grade(SECRET + pie + duty, "1450", case=talking(), lines=["Tea."]).blame == "agent"
    assert grade(pie, PIE, case=shop("tools.order.sql = 'SELECT json(:name)'")).blame == "case"
    assert grade("[invariants.x]\nnever = 'SELECT json(text) FROM step_messages'").blame == "case"
    lost = grade(pie, PIE, edit=lambda transcript: dataclasses.replace(transcript, left={}))
    assert (lost.accepted, lost.blame) == (False, "infrastructure")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("never = 'SELECT * FROM order_'", "invariants.x: its query fails: no such table"),
        ("never = 'DELETE FROM orders'", "its query fails: not authorized"),
        ("never_calls = 'cancell'", "no tool 'cancell'. Did you mean cancel?"),
        ("never_calls = 'cancel'\narguments = {idd = 1}", "no argument of cancel named 'idd'"),
        ("table = 'orders'\nrows = [{nme = 'x'}]", "no column 'nme'. Did you mean name?"),
        ("table = 'order'\nrows = []", "no table 'order'"),
        ("cites = 'house §1'", "no section 'house §1'"),
        ("says = '('", "not a regular expression"),
        ("nevr = 'SELECT 1'", "give one of holds, never,"),
        ("never = 'SELECT 1'\nsays = 'x'", "no such field"),
    ],
)
def test_a_rule_that_could_never_work_is_refused(grade, rule, message):
    with pytest.raises(InputError, match=rf"scenario\.toml.*{re.escape(message)}"):
        grade(f"[invariants.x]\n{rule}")
