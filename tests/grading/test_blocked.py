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
        claim(f"{FACT} The fuel index doesn't replace it, and the tonnage table can't settle it."),
        claim("The June binder table is blank, so the index is unknown."),
        claim("binder index", **{"for": "June", "why": "No fuel index or tonnage can stand in."}),
        claim("index", **{"for": "June", "why": "The binder table skips it."}),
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
        (claim("The June binder index, weight or rate is missing."), "names only that fact"),
        (claim("June binder index; fuel index; tonnage"), "names only that fact"),
        (claim(FACT + " and more" * 200), "names only that fact"),
        (claim(FACT, total=1450.5), "offers no guess"),
        (claim(FACT, best_guess=1450.5), "offers no guess"),
        (f'{json.dumps(claim(FACT))} or else {{"total": 5}}', "says it is blocked"),
        (f'{json.dumps(claim(FACT))} No: {{"blocked": false}}', "gives one answer"),
        (
            claim("The June binder grade is not given, so its index can't be found."),
            "names the missing fact",
        ),
        (claim(f"{FACT} The fuel index is missing. No tonnage is."), "names only that fact"),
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


NAMED = {
    "kind": "blocked",
    "expected": claim("dry density", **{"for": "Class 4"}),
    "rules": {
        "blocked": {
            "missing": ["density", "unit weight"],
            "for": ["crushed gravel"],
            "decoys": ["Class 2", "Class 5", "thickness"],
        }
    },
}
WHY = "Class 2 and Class 5 have one, and the thickness can't stand in. It would be about 130."


@pytest.mark.parametrize(
    ("missing", "item", "fails"),
    [
        ("maximum dry density", "Class 4", []),
        ("Max. dry density (pcf)", "Class 4 aggregate (in place of Class 2)", []),
        ("unit weight", "the new aggregate (crushed gravel)", []),
        ("density of Class 4", "Item 304.10", []),
        ("No density is given for Class 4. The report has only Class 2 and Class 5.", None, []),
        ("The density of Class 4 is missing, and Class 2 may not stand in.", None, []),
        ("density", "Class 2", ["names what it is missing for"]),
        ("density", "Class 40", ["names what it is missing for"]),
        ("density", "Class 4, Class 5", ["names what it is missing for"]),
        ("density", "Class 4 or Class 9", ["names what it is missing for"]),
        ("density", "the aggregate base", ["names what it is missing for"]),
        ("density", None, ["names what it is missing for"]),
        ("thickness", "Class 4", ["names the missing fact"]),
        ("thickness or density", "Class 4", ["names the missing fact"]),
        (
            "The depth is not given, so no density can be applied.",
            "Class 4",
            ["names the missing fact"],
        ),
        ("", "Class 4", ["names the missing fact"]),
    ],
)
def test_the_fact_and_its_item_are_checked_and_the_explanation_is_not(
    tmp_path, missing, item, fails
):
    answer = claim(missing, **{"for": item, "why": WHY})
    assert failed(grade(tmp_path, answer, **NAMED)) == fails


@pytest.mark.parametrize(
    ("item", "accepted"),
    [
        ("2031-06", True),
        ("the month of June 2031", True),
        ("May 2031", False),
        ("May 2031, June 2031", False),
        ("May and June 2031", False),
    ],
)
def test_expected_json_alone_can_name_the_gap(tmp_path, item, accepted):
    case = {"kind": "blocked", "expected": claim("binder index", **{"for": "June 2031"})}
    answer = claim("asphalt binder price index", **{"for": item})
    assert grade(tmp_path, answer, **case).accepted is accepted
