"""A later bidbench opens a run: its sentences are reworded, or its grader is fixed."""

import json

import pytest
from click.testing import CliRunner

from bidbench import load_run, reasons
from bidbench.audit import audit_run
from bidbench.cli.main import main
from bidbench.grading.runner import GRADER_VERSION


def bidbench(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def fix_grader(monkeypatch):
    """After the fix, the wrong answer of 00002 is right."""

    def fix(version):
        monkeypatch.setattr("bidbench.grading.pattern.same_value", lambda *values: True)
        for module in ("audit.verdicts", "grading.run"):
            monkeypatch.setattr(f"bidbench.{module}.GRADER_VERSION", str(version))

    return fix


def test_a_newer_grader_that_disagrees_is_drift(run, fix_grader, tmp_path):
    before, rows = audit_run(run), load_run(run).rows
    fix_grader(int(GRADER_VERSION) + 1)
    audit = json.loads(bidbench("audit", run, "--json", "--expect", before.digest))
    drift = "grades/001.json: attempt 00002 (alpha), graded afresh, is accepted."
    assert (audit["drift"], audit["publishable"]) == ([drift], True)
    assert load_run(run).rows == rows
    assert drift in bidbench("audit", run)
    assert "disagrees with 1 stored verdict" in " ".join(bidbench("report", run).split())
    assert drift in (run / "report/index.html").read_text()

    bidbench("grade", run)
    regraded = audit_run(run)
    assert (regraded.drift, regraded.publishable) == ((), True)
    assert load_run(run).rows[1].accepted


def test_the_same_version_that_disagrees_is_a_fault(run, fix_grader):
    fix_grader(GRADER_VERSION)
    audit = audit_run(run)
    assert (len(audit.faults), audit.drift) == (1, ())


def test_rewording_every_sentence_changes_only_what_is_shown(run, monkeypatch):
    before = audit_run(run)
    reworded = {code: f"Reworded {text}" for code, text in reasons._sentences().items()}
    monkeypatch.setattr(reasons, "_sentences", lambda: reworded)
    assert audit_run(run) == before
    assert load_run(run).rows[1].verdict.checks[-1].detail.startswith("Reworded The value")
    assert "is wrong" not in (run / "grades/001.json").read_text()
