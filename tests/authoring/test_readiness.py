import shutil
from pathlib import Path

import pytest

from bidbench.authoring.lint import lint
from bidbench.grading.key import key_digests
from bidbench.grading.store import find_key, keep_key
from bidbench.suite.load import load_cases

CASE = "book-posted-rate"
RULES, PLAYS = f"graders_private/{CASE}/scenario.toml", f"graders_private/{CASE}/plays.toml"
SHARED, WORLD = "graders_private/_shared/rules.toml", "cases/_shared/world.toml"
NOTE = '\n[notes.effect]\ntext = "Does booking change the load?"\n'


@pytest.fixture
def suite(tmp_path):
    freight = Path(__file__).parents[2] / "examples" / "freight"
    for half in ("cases", "graders_private"):
        for name in ("_shared", CASE):
            shutil.copytree(freight / half / name, tmp_path / "suite" / half / name)
    return tmp_path / "suite"


def edit(file, old, new):
    text = file.read_text() if file.exists() else ""
    assert old in text
    file.write_text(text.replace(old, new) if old else text + new)


def faults(suite):
    return "\n".join(fault for finding in lint(suite) for fault in finding.faults)


def test_an_open_note_holds_a_case_back_until_it_is_resolved(suite):
    edit(suite / SHARED, "", NOTE)
    assert faults(suite).startswith("not ready: the review note 'effect' is open")
    edit(suite / SHARED, "", 'resolution = "It does."')
    assert faults(suite) == ""


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        (WORLD, "VALUES (:load_id, :mc, :rate)", "VALUES (:load_id, :mc, 0)", "doesn't reach"),
        (WORLD, "AND status = 'available'", "AND 0", "book_load got: Refused (load available)"),
        (SHARED, "Never book above", "Seldom book above", "its quote is nowhere"),
        (PLAYS, "verify before booking", "closing", "should fail closing, but fails verify"),
        (RULES, "../_shared/rules.toml", "../../cases/_shared/world.toml", "not a file under"),
        (f"graders_private/{CASE}/expected.json", "", '{"a": 1}', "has no JSON answer"),
    ],
)
def test_lint_names_what_is_wrong_with_a_scenario(suite, file, old, new, fault):
    edit(suite / file, old, new)
    assert fault in faults(suite)


def test_a_scenario_needs_rules_a_careful_agent_and_a_goal_that_takes_doing(suite):
    (suite / PLAYS).unlink()
    (suite / RULES).write_text('goals.quiet.unchanged = "loads"')
    assert "does nothing is accepted" in faults(suite)
    assert "nothing shows that its goals can be reached" in faults(suite)
    (suite / RULES).unlink()
    assert "a scenario needs this file" in faults(suite)


def test_a_case_with_a_json_answer_is_held_to_its_rules_as_well(suite):
    (suite / "cases" / CASE / "case.toml").write_text(
        'prompt = "The posted rate of L-101?"\nanswer = "json"\nworld = "../_shared/world.toml"'
    )
    (suite / "graders_private" / CASE / "expected.json").write_text('{"rate": 1300}')
    (suite / RULES).write_text('goals.sum.calls = "javascript"')
    (suite / PLAYS).write_text("""
    careful.moves = [{ javascript.code = "1300" }, '{"rate": 1300}']
    careless.guesses = { fails = "sum", moves = ['{"rate": 1300}'] }
    careless.errs = { fails = "rate", moves = [{ javascript.code = "1" }, '{"rate": 1}'] }
    """)
    assert faults(suite) == ""


def test_shared_rules_are_frozen_with_each_case_that_extends_them(suite, tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "cache"))
    [case] = load_cases(suite)
    frozen = keep_key(suite, case)
    edit(suite / SHARED, "rate > max_rate", "0")
    assert key_digests(suite, CASE) != dict(frozen.digests)
    assert find_key(suite, case, dict(frozen.digests)).graders[0].rules == frozen.graders[0].rules
