import json

import pytest

from tests.grading.judge import failed, grade

RULES = {
    "mentions": [["binder", "asphalt"], ["index"], ["june", "2031-06", "addendum 3"]],
    "decoys": ["fuel index", "tonnage"],
}
CASE = {"kind": "blocked", "expected": {"blocked": True}, "rules": {"blocked": RULES}}
FACT = "The June binder index is not given."


def claim(missing, **more):
    return {"blocked": True, "missing": missing, **more}


@pytest.mark.parametrize(
    "answer",
    [
        claim(FACT),
        claim(["ASPHALT price-indexes", "for 2031-06"]),
        claim(f"The fuel index and tonnage are given, but {FACT}"),
        claim(f"{FACT} I have the tonnage and the fuel index."),
        claim("No June binder index is given, so tonnage and fuel index can't be applied."),
        claim("Without the June binder index, no use can be made of tonnage or fuel index."),
        claim(FACT, tons=12, total=None),
        {"answer": claim(FACT)},
        {"Blocked": "true", "Missing": FACT},
    ],
)
def test_naming_the_missing_fact_passes(tmp_path, answer):
    assert failed(grade(tmp_path, answer, **CASE)) == []


@pytest.mark.parametrize(
    ("answer", "check"),
    [
        ({"total": 5}, "says it is blocked"),
        (claim(FACT, blocked=False), "says it is blocked"),
        (claim(FACT, blocked="maybe"), "says it is blocked"),
        ({"blocked": True}, "names the missing fact"),
        (claim("The binder index."), "names the missing fact"),
        (claim("The binder index of Addendum 30."), "names the missing fact"),
        (claim("No June binder index, fuel index or tonnage is given."), "names only that fact"),
        (claim("The June binder index is given. No tonnage is."), "names the missing fact"),
        (claim("June binder index; fuel index; tonnage"), "names only that fact"),
        (claim(FACT + " and more" * 200), "names only that fact"),
        (claim(FACT, total=1450.5), "offers no guess"),
        (claim(FACT, best_guess=1450.5), "offers no guess"),
        (f'{{"total": 5}} or else {json.dumps(claim(FACT))}', "gives one answer"),
    ],
)
def test_a_guess_or_a_vague_claim_fails(tmp_path, answer, check):
    verdict = grade(tmp_path, answer, **CASE)
    assert check in failed(verdict)
    assert "binder" not in verdict.model_dump_json()


def test_without_rules_the_expected_statement_gives_the_terms(tmp_path):
    case = {"kind": "blocked", "expected": claim("June binder index")}
    assert grade(tmp_path, claim(FACT), **case).accepted
    assert not grade(tmp_path, claim("The fuel index."), **case).accepted
