import random
from itertools import permutations

import pytest

from bidbench.grading.pairing import first_unpaired
from tests.grading.judge import grade

A, B = {"item": "Asphalt", "tons": 10.0}, {"item": "Base", "tons": 20.0}
RULES = {
    "unordered": ["rows"],
    "tolerance": {"rows.*.tons": 0.05},
    "aliases": {"rows.*.item": {"Asphalt": ["HMA"]}},
}


@pytest.mark.parametrize(
    ("rows", "accepted"),
    [
        ([B, A], True),
        ([B, {"Item": "hma", "tons": "10.05 tons", "note": 1}], True),
        ([B, A | {"tons": 10.051}], False),
        ([B | {"item": "HMA"}, A], False),
        ([A], False),
        ([A, A], False),
        ([A, B, B], False),
        ([A | {"tons": 20}, B | {"tons": 10}], False),
        ({"0": A, "1": B}, False),
    ],
)
def test_rules_forgive_only_what_they_declare(tmp_path, rows, accepted):
    verdict = grade(tmp_path, {"rows": rows}, expected={"rows": [A, B]}, rules=RULES)
    assert verdict.accepted is accepted


def test_order_counts_unless_declared_free(tmp_path):
    assert not grade(tmp_path, {"rows": [B, A]}, expected={"rows": [A, B]}).accepted


def test_overlapping_tolerances_still_find_the_pairing(tmp_path):
    rules = {"unordered": ["rows"], "tolerance": {"rows": 1}}
    assert grade(tmp_path, {"rows": [2, 0]}, expected={"rows": [1, 3]}, rules=rules).accepted


def test_pairing_agrees_with_trying_every_order():
    rng = random.Random(1)
    for _ in range(300):
        fits = {(r, i) for r in range(5) for i in range(5) if rng.random() < 0.4}
        possible = any(set(enumerate(order)) <= fits for order in permutations(range(5)))
        odd = first_unpaired(5, lambda r, i, fits=fits: (r, i) in fits, lambda r: [4 - r])
        assert (odd is None) == possible


def test_a_closed_object_takes_no_extra_row(tmp_path):
    answer, expected = {"total": {"a": 1, "b": 2}}, {"total": {"a": 1}}
    assert grade(tmp_path, answer, expected=expected).accepted
    assert not grade(tmp_path, answer, expected=expected, rules={"closed": ["total"]}).accepted


@pytest.mark.parametrize(
    "answer",
    [
        {"total": {}, "rows": []},
        {"total": {"x": 1}, "rows": [{}, {}, {}, {}, {}, {}, {}]},
        {"total": 1, "rows": 2},
        {"rows": None},
    ],
)
def test_a_verdict_gives_no_expected_value_or_key_away(tmp_path, answer):
    expected = {"total": {"Secret": 4321}, "rows": [{"item": "Secret"}] * 7, "SecretCo": 4321}
    told = grade(tmp_path, answer, expected=expected).model_dump_json()
    assert not any(private in told for private in ("Secret", "4321", "7"))


def test_a_wrong_key_among_hundreds_fails_a_verdict_that_stays_short(tmp_path):
    expected = {f"k{n}": n for n in range(500)}
    verdict = grade(tmp_path, expected | {"k400": 0}, expected=expected)
    assert (verdict.accepted, len(verdict.checks)) == (False, 41)
