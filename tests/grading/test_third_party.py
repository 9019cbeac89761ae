"""A grader from another package, found through its entry point alone."""

import json
import shutil
from pathlib import Path

import pytest

TOY = Path(__file__).parent / "toy"
WORDS = "graders_private/colours/words.txt"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def site(bench, tmp_path):
    site = shutil.copytree(TOY, tmp_path / "site")
    files = {
        "METADATA": "Metadata-Version: 2.1\nName: toy-grader\nVersion: 1.0\n",
        "entry_points.txt": "[bidbench.graders]\nwords = toy_grader:WordsGrader\n",
    }
    write(site / "toy_grader-1.0.dist-info", files)
    bench.env |= {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    return site


@pytest.fixture
def suite(tmp_path):
    files = {
        "cases/colours/case.toml": 'prompt = "Name colours."\nanswer = "text"\ntier = "expert"',
        WORDS: "red green blue black",
        "cases/both/case.toml": 'prompt = "Give the total, and why."\ntier = "basic"',
        "graders_private/both/expected.json": '{"total": 5}',
        "graders_private/both/words.txt": "total because",
    }
    write(tmp_path / "suite", files)
    return tmp_path / "suite"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_it_runs_audits_and_exports_with_partial_credit(bench, site, suite):
    run = bench.run_folder
    bench("lint", suite)
    bench("run", "--simulate", "--suite", suite, "--effort", "low", "--repeats", 3, "--out", run)
    rows = bench.rows()
    assert {(row["case"], row["score"], row["accepted"]) for row in rows} == {
        ("colours", 1, True),
        ("colours", 0.25, False),
        ("both", 0.75, False),
    }
    assert {row["failed_checks"] for row in rows if row["case"] == "both"} == {
        "word 2: It is not there."
    }

    def audit(**options):
        return json.loads(bench("audit", run, "--json", **options).stdout)

    first = audit()
    assert (first["faults"], first["drift"], first["verdicts_checked"]) == ([], [], True)
    edit(site / "toy_grader.py", "It is not there.", "The answer lacks it.")
    assert audit() == first

    edit(site / "toy_grader.py", "sum(found) / len(found)", "float(all(found))")
    assert "scores 0, not 0.25" in " ".join(audit(code=1)["faults"])
    edit(site / "toy_grader.py", 'name = "words"', 'name, version = "words", 2')
    drifted = audit()
    assert "scores 0, not 0.25" in " ".join(drifted["drift"])
    assert drifted | {"drift": []} == first

    del bench.env["PYTHONPATH"]
    without = audit(code=2)
    assert (without["intact"], without["verdicts_checked"]) == (True, False)
    assert "add these graders: words" in without["missing"][-1]
    assert "add these graders: words" in bench("grade", run, code=2).stderr


def test_lint_tries_its_files_and_examples(bench, site, suite):
    (suite / WORDS).write_text("red")
    assert "One word is accepted." in bench("lint", suite, code=1).stderr
    (suite / WORDS).write_text("")
    assert "list at least one word" in bench("lint", suite, code=2).stderr
    (suite / WORDS).rename((suite / WORDS).with_name("word.txt"))
    assert "Name it words.txt" in bench("lint", suite, code=2).stderr
