import json
import re

import pytest

from tests.report.command import bidbench
from tests.report.made import function_suite
from tests.runs import PLAIN, Play, make_run, make_suite

LOST, LATE = Play("provider_error"), Play("deadline")
ROWS = {"bidders": ["Acme", "Birch", "Cole"], "total": 86_753_091}
UNREAD = "I could not say."
GIVES_UP = '{"blocked": true, "missing": "%s"}'
# Each case's four attempts: low and high, and then both again.
PLAYS = {
    "easy": [PLAIN] * 4,
    "easy-but-lost": [PLAIN, LOST, LOST, PLAIN],
    "high-never-seen": [PLAIN, LOST, PLAIN, LOST],
    "all-lost": [LOST] * 4,
    "hard": ['{"total": 1}', '{"total": 2}', LATE, '{"total": 3}'],
    "half-agree": ['{"total": 1}', '{"total": 1}', PLAIN, '{"total": 3}'],
    "no-answer": [UNREAD] * 4,
    "wrong-key": [
        '{"total": 4250.5}',
        'So:\n```json\n{"Total": "$4,250.50", "working": "a + b"}\n```',
        PLAIN,
        '{"answer": {"total": "4250.50"}}',
    ],
    "wrong-key-and-lost": ['{"total": 7}', '{"total": 7.0}', LOST, LOST],
    "rows": [
        '{"bidders": ["Acme", "Dunn"], "total": 86753091}',
        '{"bidders": ["DUNN", "acme"], "total": "86,753,091"}',
        '{"bidders": ["Acme", "Eads"], "total": 86753091}',
        '{"total": 86753091, "bidders": ["Dunn", "Acme"]}',
    ],
    "unsolvable": [GIVES_UP % "The rate", GIVES_UP % "No rate is given", GIVES_UP % "rate", PLAIN],
}


def play(slot):
    chosen = PLAYS[slot.case][2 * (slot.repeat - 1) + (slot.setting == "high")]
    return Play(text=chosen) if isinstance(chosen, str) else chosen


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("health")
    suite = make_suite(root / "suite", {case: {} for case in PLAYS} | {"rows": {"expected": ROWS}})
    (suite / "graders_private/rows/rules.toml").write_text('unordered = ["bidders"]')
    return make_run(root / "run", suite, play)


def health(*runs):
    return json.loads(bidbench("report", *runs, "--json").stdout)["suite_health"]


def agreed(found):
    return {one["case"]: (one["agreeing"], one["attempts"]) for one in found["same_wrong_answer"]}


def test_lost_attempts_say_nothing_of_what_every_setting_passes_or_fails(run):
    found = health(run.path)
    assert found["always_passed"] == ["easy", "easy-but-lost"]
    assert found["always_failed"] == ["hard", "no-answer", "rows", "wrong-key-and-lost"]


def test_answers_agree_as_the_grader_reads_them(run):
    assert agreed(health(run.path)) == {
        "rows": (3, 4),
        "unsolvable": (3, 4),
        "wrong-key": (3, 4),
        "wrong-key-and-lost": (2, 2),
    }


def test_each_output_names_the_cases_and_no_answer(run):
    terminal = bidbench("report", run.path).stdout
    files = [(run.path / "report" / name).read_text() for name in ("index.html", "report.md")]
    for text in (terminal, *files):
        assert "wrong-key" in text.partition("give the same wrong answer")[2][:700]
        assert "easy-but-lost" in text.partition("Every setting passes")[2][:500]
    secrets = ("86753091", "86,753,091", "4250", "4,250", "Birch", "Dunn")
    for text in (terminal, *files, json.dumps(health(run.path))):
        # A digest can hold any digits by chance.
        without_digests = re.sub(r"\b[0-9a-f]{64}\b", "", text)
        assert [secret for secret in secrets if secret in without_digests] == []


def test_without_the_graders_answers_are_said_not_to_be_compared(tmp_path, monkeypatch):
    suite = make_suite(tmp_path / "suite", {"a": {}})
    run = make_run(tmp_path / "run", suite, lambda slot: Play(right=False))
    suite.rename(tmp_path / "moved")
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path / "another machine"))
    found = health(run.path)
    assert (found["always_failed"], found["not_compared"], agreed(found)) == (["a"], ["a"], {})


def test_several_runs_are_judged_together(tmp_path):
    suite = make_suite(tmp_path / "suite")
    old = make_run(tmp_path / "old", suite, lambda slot: Play(right=slot.case == "alpha"))
    found = health(old.path, make_run(tmp_path / "new", suite).path)
    assert (found["always_passed"], found["always_failed"], agreed(found)) == (["alpha"], [], {})


@pytest.mark.parametrize(("second", "expected"), [("t.length", {"size": (2, 2)}), ("0", {})])
def test_functions_agree_if_they_return_the_same_on_the_tests_they_fail(tmp_path, second, expected):
    def play(slot):
        last = "4" if slot.setting == "low" else second
        return Play(text=json.dumps({"code": f"const size = t => t[0] == 'l' ? {last} : t.length"}))

    run = make_run(tmp_path / "run", function_suite(tmp_path, last=5), play, repeats=1)
    assert agreed(health(run.path)) == expected


@pytest.mark.parametrize(
    ("texts", "agreeing"),
    [
        (["B", "The answer is (b).", "Answer: Lyon", "C"], 3),
        (["It takes 18 days.", "Answer: 18", "**18.0**", "19"], 3),
        (["Answer: Nice", "nice.", "Answer: NICE", "Brest"], 3),
        (["B", "C", "18", "Nice"], None),
    ],
)
def test_short_answers_agree_however_they_are_worded(tmp_path, texts, agreeing):
    case = {"prompt": "Which?\nA) Paris\nB) Lyon\nC) Lille", "answer": "text"}
    suite = make_suite(tmp_path / "suite", {"a": case})
    (suite / "graders_private/a/expected.json").unlink()
    (suite / "graders_private/a/expected.txt").write_text("A")
    run = make_run(tmp_path / "run", suite, lambda slot: Play(text=texts[int(slot.id) - 1]))
    assert agreed(health(run.path)) == ({"a": (agreeing, 4)} if agreeing else {})
