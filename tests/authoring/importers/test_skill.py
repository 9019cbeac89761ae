import json
from base64 import b64encode
from io import BytesIO

import pytest
import xlsxwriter
from click.testing import CliRunner

from bidbench.cli.main import main
from bidbench.grading.graders.rubric import RubricGrader
from bidbench.ledger.transcript import Transcript
from bidbench.suite.config import load_config
from bidbench.suite.load import load_cases
from tests.live import Bench
from tests.setups.team import SKILL, write
from tests.workspace.conftest import own_cache  # noqa: F401

EVAL = {
    "id": 1,
    "prompt": "Round the bids.",
    "expected_output": "A file of totals:\n- one for each bid",
    "files": ["evals/files/bids.csv", "SKILL.md"],
    "expectations": ["The total is 3.", "It says how:\n- half up"],
}


def imported(folder, *evals, code=0):
    text = json.dumps({"skill_name": "rounding", "evals": evals})
    files = {"SKILL.md": SKILL, "evals/files/bids.csv": "1,2\n", ".env": "A=1", "../diary": "x"}
    skill = write(folder / "skill", files | {"evals/evals.json": text})
    result = CliRunner().invoke(main, ["import", "skill", str(skill), "--out", f"{folder}/suite"])
    assert result.exit_code == code, result.output
    return result.output


def rubric_of(suite, case):
    return RubricGrader.load(case, suite / "graders_private" / case.id)


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file())


def test_an_eval_becomes_a_case_that_gives_away_neither_skill_nor_answers(tmp_path):
    asserted = {"id": "Two B", "prompt": "Hi.", "assertions": [{"text": "It greets."}], "tier": 1}
    said = imported(tmp_path, EVAL, asserted, {"prompt": "Hi.", "expected_output": "Hello."})
    suite = tmp_path / "suite"
    cases = load_cases(suite)
    assert {case.id: rubric_of(suite, case).criteria for case in cases} == {
        "eval-1": ["The total is 3.", "It says how: - half up"],
        "eval-3": ["The result is as described here: Hello."],
        "eval-two-b": ["It greets."],
    }
    assert cases[0].prompt == "Round the bids.\n\nInput files:\n- evals/files/bids.csv"
    assert files_in(suite / "cases/eval-1/workspace") == ["evals/files/bids.csv"]
    assert files_in(suite / "profiles") == ["rounding/skills/rounding/SKILL.md"]
    assert "in no workspace: SKILL.md" in said
    assert "are ignored: tier" in said
    without, with_ = load_config(suite / "config.toml").settings
    assert (without.profile, with_.profile.skills[0].name) == (None, "rounding")


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"files": ["gone.csv"]}, "there is no file 'gone.csv'"),
        ({"files": ["../diary"]}, "is not within the skill's folder"),
        ({"files": ["evals"]}, "which has the answers"),
        ({"expectations": [], "expected_output": None}, "neither expectations nor"),
        ({"prompt": " "}, "evals.0: prompt"),
        ({"expectations": [{"type": "regex"}]}, "give a sentence"),
    ],
)
def test_an_eval_that_can_not_be_used_is_named(tmp_path, fields, said):
    assert said in imported(tmp_path, EVAL | fields, code=2)
    assert not (tmp_path / "suite").exists()


def test_the_judge_is_shown_what_the_agent_left(tmp_path):
    imported(tmp_path, EVAL)
    with xlsxwriter.Workbook(book := BytesIO()) as workbook:
        workbook.add_worksheet().write_row(0, 0, ["total", 3])
    left = [
        {"path": "totals.xlsx", "kind": "file", "base64": b64encode(book.getvalue()).decode()},
        {"path": "broken.pdf", "kind": "file", "base64": b64encode(b"%PDF-\xff").decode()},
        {"path": "a/notes.md", "kind": "file", "text": "New.", "before": "Old.", "existed": True},
        {"path": "old.csv", "kind": "deleted", "existed": True},
        {"path": ".git/HEAD", "kind": "file", "text": "x"},
    ]
    grader = rubric_of(tmp_path / "suite", *load_cases(tmp_path / "suite"))
    question = grader.question(work := Transcript((), {"workspace": left}))
    texts = {"totals.xlsx": "total,3\n", "a/notes.md": "New.", "a/notes.md (before)": "Old."}
    assert question.sources == texts
    shown = [f"{file['change']} {file['path']}" for file in json.loads(question.prompt)["files"]]
    assert shown == [
        "added broken.pdf",
        "deleted old.csv",
        "added totals.xlsx",
        "changed a/notes.md",
    ]
    # Files are work, even with no last message.
    assert grader.verdict(work, []).ungraded.code == "judge_not_asked"


def test_the_imported_suite_runs_and_compares_with_against_without(tmp_path):
    imported(tmp_path, EVAL)
    with Bench(tmp_path) as bench:
        options = ("--suite", "suite", "--config", "suite/config.toml", "--repeats", 1)
        bench("run", *options, "--simulate", "--out", "run")
        compared = json.loads(bench("compare", "run", "--json").stdout)
    (pair,) = compared["differences"]
    assert (pair["baseline"], pair["candidate"]) == ("without/default", "with/default")
    assert compared["runs"][0]["model_judged"]
    assert compared["runs"][0]["complete"]
