import hashlib
import re

import pytest

from bidbench.errors import InputError
from bidbench.grading.key import key_digests
from tests.grading.judge import grade, load

EXPECTED = {"bidder": "Alder", "total": 5, "rows": [{"tons": 1}], "none": []}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("rules.toml", 'unordered = ["row"]', "rules.toml: unordered: 'row' matches nothing"),
        ("rules.toml", 'unordered = ["total"]', "'total' is not a list"),
        ("rules.toml", "[tolerance]\nrows.tons = 1", "tolerance: 'rows.tons' matches nothing"),
        ("rules.toml", "[tolerance]\nbidder = 1", "'bidder' leads to no number"),
        ("rules.toml", "[tolerance]\ntotal = -1", "rules.toml: tolerance.total:"),
        ("rules.toml", "[tolerances]", "Did you mean tolerance?"),
        ("rules.toml", '[blocked]\ndecoys = ["x"]', "blocked: not for this kind of case"),
        ("rules.toml", '[aliases.bidder]\nAl = ["Alder"]', "no entry is for a value"),
        ("rules.yaml", "", "Name it rules.toml"),
        ("wrong.json", '{"total": 4}', "wrong.json: total: is not an answer"),
        ("Rules.toml.txt", "", "Name it rules.toml"),
        ("expected.json", "[1]", "expected.json: must hold one JSON object"),
        ("expected.json", "{}", "any answer would pass"),
        ("expected.json", '{"a": 1, "a": 2}', "'a' is given twice"),
        ("expected.json", '{"a": [NaN]}', "expected.json: a.0: must be a finite number"),
        ("expected.json", '{"blocked": true}', 'needs kind = "blocked"'),
        ("tests.json", '{"function": "f", "tests": []}', "tests.json: tests:"),
        ("wrong.json", "{", "wrong.json: not valid JSON"),
    ],
)
def test_a_faulty_private_file_is_named_with_its_field(tmp_path, name, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, expected=EXPECTED, private={name: text})


def test_a_case_needs_an_answer(tmp_path):
    with pytest.raises(InputError, match=r"expected\.json: there is no such file"):
        load(tmp_path)


def test_a_rule_may_lead_into_a_list_that_is_empty(tmp_path):
    rules = {"unordered": ["none"], "tolerance": {"none.*.tons": 1}}
    assert grade(tmp_path, EXPECTED, expected=EXPECTED, rules=rules).accepted


def test_files_saved_by_windows_load(tmp_path):
    private = {
        "expected.json": '\ufeff{"total": 5}\r\n',
        "rules.toml": "\ufeff[tolerance]\r\ntotal = 1\r\n",
    }
    assert grade(tmp_path, {"total": 6}, private=private).accepted


def test_digests_cover_every_private_file(tmp_path):
    load(tmp_path, expected=EXPECTED, private={"notes/why.txt": "x"})
    digests = key_digests(tmp_path, "case")
    assert list(digests) == ["expected.json", "notes/why.txt"]
    assert digests["notes/why.txt"] == hashlib.sha256(b"x").hexdigest()
