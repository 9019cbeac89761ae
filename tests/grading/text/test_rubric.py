"""rubric.md, with the real CLI as the judge."""

import json
import re
import shutil

import pytest

from bidbench.audit import audit_run
from bidbench.authoring.draft import Draft
from bidbench.authoring.lint import lint
from bidbench.grading.graders.rubric import RubricGrader
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Graded, Judged
from bidbench.ledger.writer import as_json, take_run
from bidbench.report.words import usd
from bidbench.simulator.script import Reply
from bidbench.suite.case import Case
from tests.live import CLAUDE_VERSION, KEY, LOW, Bench, Provider, eventually

RUBRIC = "Be strict.\n\n- Names the zeppelin addendum.\n  - Any spelling.\n- Promises no price.\n"
CONFIG = f"""
version = "{CLAUDE_VERSION}"
model = "{LOW.model}"
efforts = ["low"]
repeats = 1
prices = {{ source = "made up", tiers = [{{ input = 1, output = 1 }}] }}
[judge]
model = "claude-judge-1"
efforts = ["high"]
prices = {{ source = "made up", tiers = [{{ input = 100, output = 100 }}] }}
"""


def write_suite(suite, rubric=RUBRIC):
    Draft(id="letter", prompt="Write.", answer="text", private={"rubric.md": rubric}).write(suite)
    return suite


def ruling(*met):
    rulings = [{"number": n, "reason": "No zeppelin.", "met": one} for n, one in enumerate(met, 1)]
    return Reply(json.dumps({"criteria": rulings}))


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        (RUBRIC, ["Names the zeppelin addendum.\n  - Any spelling.", "Promises no price."]),
        ("\ufeff# Rubric\r\n1. One.\r\n2) Two.\r\n", ["One.", "Two."]),
        ("\u2022\xa0One.\n\u2022 Two.", ["One.", "Two."]),
        ("It is polite.\n", ["It is polite."]),
    ],
)
def test_each_outermost_item_is_a_criterion(tmp_path, text, criteria):
    folder = write_suite(tmp_path, text) / "graders_private" / "letter"
    assert RubricGrader.load(Case(id="letter", prompt="Write."), folder).criteria == criteria
    assert [found.faults for found in lint(tmp_path)] == [()]


def test_a_capped_run_judges_every_attempt_that_it_paid_for(tmp_path):
    """An attempt costs $0.01 and its judgement $0.004, or $0.07 at worst."""

    def script(exchange):
        is_judge = exchange.body["model"] == "claude-judge-1"
        text = ruling(True, True).text if is_judge else "Dear sir."
        billed.append(0.004 if is_judge else 0.01)
        return Reply(text, prompt_tokens=500 if is_judge else 9500, output_tokens=500)

    billed = []
    with Bench(tmp_path) as bench, Provider() as provider:
        provider.script, bench.env["ANTHROPIC_API_KEY"] = script, KEY
        (config := tmp_path / "config.toml").write_text(
            CONFIG.replace("100", "4") + "[budgets]\noutput_tokens = 1000\n"
        )
        ended = bench(
            *("run", "--config", config, "--suite", write_suite(tmp_path / "suite")),
            *("--out", bench.run_folder, "--base-url", provider.url),
            *("--repeats", 20, "--max-cost", 0.115),
            code=3,
        )
        assert {row["accepted"] for row in bench.rows() if row["outcome"]} == {True}
    assert "the run goes on" in ended.stderr
    assert billed.count(0.004) == billed.count(0.01) > 1 and sum(billed) <= 0.115


def test_a_killed_judge_counts_against_the_cap_that_resume_gives(bench, provider):
    """A call to the judge costs $0.5 at worst, so the cap has room for one."""

    def judged():
        return sum(seen.body["model"] == "claude-judge-1" for seen in provider.requests)

    judge = Reply("Let me see", fault="stall")
    provider.script = lambda seen: judge if "judge" in seen.body["model"] else Reply("Dear sir.")
    bench.env["ANTHROPIC_API_KEY"], path = KEY, bench.run_folder
    (config := bench.folder / "config.toml").write_text(
        CONFIG.replace("input = 100,", "input = 1,") + "[budgets]\noutput_tokens = 5000\n"
    )
    process = bench.start(
        *("run", "--config", config, "--suite", write_suite(bench.folder / "suite")),
        *("--out", path, "--base-url", provider.url, "--max-cost", 100),
    )
    eventually(judged)
    process.kill()
    bench.wait(process, -9)

    judge = ruling(True, True)
    assert "more than --max-cost has left" in bench("resume", path, "--max-cost", 0.9).stderr
    assert judged() == 1
    assert not audit_run(path).faults


def test_a_judge_is_blind_asked_once_paid_apart_and_audited_from_sealed_evidence(tmp_path):
    replies = [Reply("Both seem fine."), ruling(True), ruling(False, True), ruling(True)]

    def script(exchange):
        is_judge = exchange.body["model"] == "claude-judge-1"
        return replies.pop(0) if is_judge else Reply("Dear sir.", thinking="Private musing.")

    with Bench(tmp_path) as bench, Provider() as provider:
        provider.script, bench.env["ANTHROPIC_API_KEY"] = script, KEY
        suite, path, url = write_suite(tmp_path / "suite"), bench.run_folder, provider.url
        (config := tmp_path / "config.toml").write_text(CONFIG)

        # Neither reply decides each criterion, so the attempt is lost.
        ended = bench("run", "--config", config, "--suite", suite, "--out", path, "--base-url", url)
        assert "did not decide each criterion" in ended.stderr
        assert [(row["accepted"], row["cause"]) for row in bench.rows()] == [
            (False, "infrastructure")
        ]

        assert "give --base-url" in bench("grade", path, code=2).stderr
        bench("grade", path, "--base-url", url, "--max-cost", "0.01")
        assert len(replies) == 2

        assert "model-judged" in bench("grade", path, "--base-url", url).stdout.lower()
        asked = json.dumps(provider.requests[-1].body["messages"])
        assert "zeppelin" in asked and "Dear sir." in asked
        assert not re.findall(r"\b(?:musing|haiku|low|00001)\b", asked)
        (row,) = bench.rows()
        assert (row["score"], row["accepted"], row["model_judged"]) == (0.5, False, True)
        assert row["judge_cost_usd"] == pytest.approx(3 * 100 * row["cost_usd"])
        assert "No zeppelin." in bench("show", path, "1", "--show-answers").stdout

        del bench.env["ANTHROPIC_API_KEY"]
        bench("grade", path)
        bench("report", path)
        assert len(replies) == 1
        total = json.loads(bench("status", path, "--json").stdout)["cost_usd"]
        assert total == pytest.approx(row["cost_usd"] + row["judge_cost_usd"])
        assert f"{usd(total)}, with their judges" in (path / "report" / "report.md").read_text()

    assert not any(b"zeppelin" in file.read_bytes() for file in path.rglob("*") if file.is_file())
    audit = audit_run(path)
    assert not audit.faults and audit.verdicts_checked and "not replayed" not in str(audit)
    assert "not replayed" in str(audit_run(path, tmp_path))

    forged = shutil.copytree(path, tmp_path / "forged")
    with take_run(forged) as (run, ledger):
        verdict = run.grades.verdicts["00001"].model_copy(update={"accepted": True, "score": 1})
        grades = as_json(run.grades.model_copy(update={"verdicts": {"00001": verdict}}))
        ledger.seal("grades/{}.json", grades, lambda file, sha: Graded(file=file, sha256=sha))
    assert "graded afresh, is not accepted" in str(audit_run(forged).faults)
    (path / RunFolder(path).of_kind(Judged)[0].file).write_bytes(b"other")
    assert "changed since it was recorded" in str(audit_run(path).faults)


def test_a_simulated_run_has_a_simulated_judge(tmp_path):
    with Bench(tmp_path) as bench:
        options = ("--effort", "max", "--repeats", 1, "--out", bench.run_folder, "--simulate")
        ended = bench("run", "--suite", write_suite(tmp_path / "suite"), *options)
        assert "Asking the simulated judge" in ended.stderr
        (row,) = bench.rows()
        assert row["model_judged"] and row["simulated"] and row["cause"] != "infrastructure"
    assert not audit_run(bench.run_folder).faults
