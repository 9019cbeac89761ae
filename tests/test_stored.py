"""A run and a suite of each released format must open, whole. Never rewrite what is in stored/."""

from pathlib import Path

import pytest

import bidbench
from bidbench.audit import audit_run
from bidbench.authoring.lint import lint
from bidbench.ledger.manifest import FORMAT

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_run_passes_its_audit_and_keeps_its_results(number, tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path))
    folder = STORED / f"format-{number}"
    audit = audit_run(folder / "run", folder / "suite")
    assert (audit.faults, audit.verdicts_checked) == ((), True)
    assert not any("system prompt" in reason for reason in audit.missing)
    rows = bidbench.load_run(folder / "run").rows
    assert [row.accepted for row in rows[:3]] == [True, False, False]
    assert len({row.outcome for row in rows}) == 12
    assert not any(finding.faults for finding in lint(folder / "suite"))
