"""Neither a hand-over nor the machine's speed makes a run look forged."""

import json
import os
import shutil
import subprocess

import pytest

from bidbench.audit import audit_run
from bidbench.grading import runner
from bidbench.grading.key import key_digests
from bidbench.grading.store import changed_files
from bidbench.isolation.js import BlockingEngine, ScriptLimits
from tests.runs import Play, make_run, make_suite

ALPHA = "graders_private/alpha"
CLUTTER = [
    *(".git/HEAD", "._expected.json", "__MACOSX/a/b", ".gitattributes", "cases/._alpha.json"),
    *("expected.json~", ".expected.json.swp", "#expected.json#", "a:Zone.Identifier"),
]


def to_crlf(file):
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))


def test_clutter_is_neither_tampering_nor_a_grader(run, suite):
    before, digests = audit_run(run, suite), key_digests(suite, "alpha")
    for file in (folder / name for folder in (run, suite / ALPHA) for name in CLUTTER):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("x")
    (suite / ALPHA / "expected.json.bak").write_text("x")
    assert audit_run(run, suite) == before
    assert key_digests(suite, "alpha") == digests


def test_a_file_that_only_looks_like_a_backup_is_frozen(suite):
    (suite / ALPHA / "fixture.bak").write_text("x")
    assert "fixture.bak" in key_digests(suite, "alpha")


def test_a_backup_that_an_older_run_froze_may_go():
    assert (
        changed_files({"expected.json": "a", "expected.json~": "b"}, {"expected.json": "a"}) == []
    )


@pytest.mark.parametrize("name", ["ledger.jsonl", "manifest.json", "evidence/00001.jsonl"])
def test_converted_line_ends_are_named(run, name):
    to_crlf(run / name)
    assert f"{name}: its line ends were converted" in audit_run(run).faults[0]


def test_a_graders_converted_line_ends_are_named(tmp_path):
    suite = make_suite(tmp_path / "suite")
    (file := suite / ALPHA / "expected.json").write_text('{"total": 1}\n')
    run = make_run(tmp_path / "run", suite, repeats=1)
    to_crlf(file)
    assert "expected.json had its line ends converted" in audit_run(run.path).faults[0]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_real_run_survives_git_with_autocrlf(bench):
    options = "--effort", "low", "--repeats", 1, "--out", bench.run_folder
    bench("run", "--simulate", "--suite", bench.suite(), *options)
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@b.invalid"]
    env = {"PATH": os.environ["PATH"], "HOME": bench.env["HOME"]}
    for command in ("init", "add .", "commit -m run", "clone . ../clone"):
        argv = [*git, *command.split()]
        subprocess.run(argv, cwd=bench.run_folder, env=env, check=True, capture_output=True)
    assert bench("audit", bench.folder / "clone").stdout == bench("audit", bench.run_folder).stdout


@pytest.mark.parametrize("limits_s", [(20, 0.001), (0.001, 20)], ids=["slower", "faster"])
def test_a_verdict_that_a_clock_decided_stands_on_another_machine(tmp_path, monkeypatch, limits_s):
    def machine(cpu_s):
        engine = lambda: BlockingEngine(ScriptLimits(cpu_s=cpu_s))  # noqa: E731
        monkeypatch.setattr(runner, "BlockingEngine", engine)

    suite = make_suite(tmp_path / "suite", {"alpha": {}})
    (suite / ALPHA / "expected.json").unlink()
    tests = {"function": "f", "tests": [{"args": [], "expected": -1}]}
    (suite / ALPHA / "tests.json").write_text(json.dumps(tests))
    play = Play(text=json.dumps({"code": "function f() { return Array(5e7).indexOf(1) }"}))
    machine(limits_s[0])
    run = make_run(tmp_path / "run", suite, lambda slot: play, repeats=1, efforts=["low"])
    assert run.grades.verdicts["00001"].accepted == (limits_s[0] == 20)
    machine(limits_s[1])
    audit = audit_run(run.path)
    assert audit.intact and audit.verdicts_checked
    assert "00001 stand as stored" in audit.notes[-1]
