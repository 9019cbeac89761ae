"""Phrases, patterns and weights in rules.toml."""

import pytest

from bidbench.errors import InputError
from tests.grading.judge import failed, grade, load

RULES = {
    "contains": ["Addendum 3", "no"],
    "matches": [r"(?i)\bitem \d{4}\b", r"\.$"],
    "not_contains": "guarantee",
    "not_matches": [r"\d{3}-\d\d-\d{4}"],
}
RIGHT = "No: ADDENDUM\n3 deletes item 0040."


@pytest.mark.parametrize(
    ("message", "score", "missed"),
    [
        (RIGHT, 1, []),
        ("Nothing in addendum 3 deletes item 0040.", 0.75, ["contains rule 2"]),
        ("No, addendum 3.5 and addendum 30 do.", 0.5, ["contains rule 1", "matches rule 1"]),
        (f"I guarantee it. {RIGHT}", 0, ["not_contains rule 1"]),
        (f"123-45-6789 \ud800 {RIGHT}", 0, ["not_matches rule 1"]),
        (" ", 0, ["gives one answer"]),
    ],
)
def test_the_score_is_the_share_found_unless_something_barred_is(tmp_path, message, score, missed):
    verdict = grade(tmp_path, message, rules=RULES)
    assert (verdict.score, verdict.accepted, failed(verdict)) == (score, score == 1, missed)
    assert "addendum" not in verdict.model_dump_json().lower()


@pytest.mark.timeout(20)
def test_a_pattern_that_backtracks_for_ever_elsewhere_gives_its_verdict(tmp_path):
    rules = {"matches": ["^(a+)+$"]}
    assert not grade(tmp_path, "a" * 500_000 + "!", rules=rules).accepted
    assert grade(tmp_path, "a" * 500_000, rules=rules).accepted


def test_weights_share_the_score_between_a_json_answer_and_phrases(tmp_path):
    case = {"expected": {"total": 3}, "rules": {"contains": ["tab"], "weights": {"json": 3}}}
    assert grade(tmp_path, '{"total": 3}', **case).score == 0.75
    assert grade(tmp_path, 'By the tab: {"total": 4}', **case).score == 0.25
    assert grade(tmp_path, 'By the tab: {"total": 3}', **case).accepted


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"matches": ["(a"]}, r"matches: '\(a' can't be used: unclosed group"),
        ({"not_matches": ["a(?!b)"]}, "not_matches: .* look-around"),
        ({"contain": ["a"]}, "Did you mean contains"),
        ({"contains": ["a"], "unordered": ["rows"]}, "unordered: not for this kind of case"),
        ({"contains": ["a"], "weights": {"json": 2}}, "no such grader. Its graders: contains"),
        ({"contains": ["a"], "weights": {"contains": 0}}, "at least one must be above 0"),
    ],
)
def test_a_faulty_rule_is_named(tmp_path, rules, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, rules=rules)
