"""Whole runs of workspace cases, through the command line."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

import pytest

from benchmarks import chaos
from bidbench.controller.preflight.canary import run_shell_canary
from bidbench.isolation import bubblewrap
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Canary, Opened
from bidbench.paths import BUNDLED, cache_dir
from bidbench.simulator.script import Reply
from bidbench.suite.config import config_file
from tests.audit.test_forgery import rewrite
from tests.live import KEY, in_order, on_machine, resolved_for
from tests.setups.team import FILES, write
from tests.workspace.desk import DONE, SETTINGS, SOLVE, TEST, installed, shell, write_case

NOBODY = 65534
QUICKLY = ("--effort", "low", "--repeats", "1")


def live_run(bench, provider, *options):
    bench.env["ANTHROPIC_API_KEY"] = KEY
    places = ("--suite", bench.folder / "suite", "--out", bench.run_folder)
    return bench("run", *places, *QUICKLY, "--base-url", provider.url, *options)


def test_a_run_shows_its_diff_keeps_its_tests_private_and_is_audited(bench, provider):
    suite, run = bench.suite(), bench.run_folder
    write_case(suite, test=f"echo private words\n{TEST}")
    fixing = in_order(shell(f"{SOLVE}echo '<b>bold' > conftest.py"), DONE)
    provider.script = lambda r: fixing(r) if "Bash" in r.asked.tools else Reply('{"total": 3}')

    assert "Flagged: 1 attempt scored after changing" in live_run(bench, provider).stdout

    rows = {row["case"]: row for row in bench.rows()}
    assert rows["fix"]["accepted"] and rows["c0"]["accepted"]
    assert {len(r.asked.tools) for r in provider.requests if "Bash" not in r.asked.tools} == {2}
    folder = RunFolder(run)
    assert {each.rules for each in folder.of_kind(Canary) if each.passed} == {"strict", "shipped"}
    assert len(folder.of_kind(Opened)[0].workspace_limits) == 3
    bench("report", run)
    page = next(run.glob("report/*/fix*.html")).read_text()
    assert "+echo $((2 + 1))" in page and "sed -i" in page and "<b>bold" not in page
    assert not any(b"private words" in file.read_bytes() for file in run.rglob("*.*"))
    shown = bench("show", run, rows["fix"]["attempt"], "--show-answers").stdout
    assert "-echo $((2 - 1))" in shown and "printed:\n    private words" in shown

    # Another machine has the suite and the run, and nothing in its cache.
    shutil.rmtree(bench.folder / "cache/workspaces")
    assert "were not" not in bench("audit", run).stdout
    forged = {"accepted": False, "score": 0}
    rewrite(run, "grades/001.json", lambda g: g["verdicts"][rows["fix"]["attempt"]].update(forged))
    assert "graded afresh, is accepted" in bench("audit", run, code=1).stdout
    assert "were not run again" in bench("audit", run, "--skip-tests").stdout


def test_max_cost_stops_an_attempt_and_resume_replaces_it(bench, provider):
    write_case(bench.folder / "suite")
    dear = shell(SOLVE, prompt_tokens=90_000, output_tokens=30_000)
    provider.script = in_order(*[dear] * 6, DONE)

    live_run(bench, provider, "--max-cost", "0.2")

    (row,) = bench.rows()
    assert (row["outcome"], row["cause"]) == ("interrupted", "infrastructure")
    assert 0 < row["cost_usd"] <= 0.2
    provider.script = in_order(shell(SOLVE), DONE)
    bench("resume", bench.run_folder, "--replace-lost", "--max-cost", "5")
    assert [row["accepted"] for row in bench.rows()] == [True]


def test_a_kill_before_the_workspace_is_read_loses_an_attempt_that_can_be_replaced(bench, provider):
    write_case(bench.folder / "suite")
    provider.script, run = in_order(shell(SOLVE), DONE), bench.run_folder
    live_run(bench, provider)
    for file, unwritten in (("ledger.jsonl", '"finished"'), ("evidence/00001.jsonl", '"State"')):
        lines = (run / file).read_text().splitlines(keepends=True)
        (run / file).write_text("".join(takewhile(lambda line: unwritten not in line, lines)))  # noqa: B023
    shutil.rmtree(run / "grades")

    assert "--replace-lost" in bench("resume", run).stdout
    assert [row["outcome"] for row in bench.rows()] == ["interrupted"]

    bench("resume", run, "--replace-lost")
    assert [row["accepted"] for row in bench.rows()] == [True]
    bench("audit", run)


def test_a_cluster_is_refused_before_anything_is_made(bench):
    write_case(suite := bench.folder / "suite")
    with socket.create_server(("127.0.0.1", 0)) as head:
        ray = ("--ray", f"127.0.0.1:{head.getsockname()[1]}")
        refused = bench("run", "--simulate", "--suite", suite, "--out", "run", *ray, code=2)
    assert "fix has a workspace" in refused.stderr and not bench.run_folder.exists()


def test_the_canary_finds_a_sandbox_that_leaks(provider, tmp_path, monkeypatch):
    (private := tmp_path / "private.txt").write_text("private")
    (programs := tmp_path / "env").write_text("")
    options = bubblewrap.bubblewrap_options

    def leaky(place, *rest):
        shown = {str(private): private}
        writable = ["--bind", str(programs), "/usr/bin/env"]
        with_key = ["--setenv", "LEAKED", KEY]
        return [*options(replace(place, read_only=shown), *rest), *writable, *with_key]

    monkeypatch.setattr(bubblewrap, "bubblewrap_options", leaky)
    resolved = resolved_for(installed("codex"), provider.url, SETTINGS["codex"])
    result = on_machine(lambda machine: run_shell_canary(machine, resolved, [private]))
    failed = {check.claim.code for check in result.failures}
    assert failed == {"check_shell_reads", "check_shell_writes", "check_shell_credential"}


def test_kills_at_random_moments_lose_nothing_and_leave_nothing():
    assert chaos.workspace_kills(times=2)["interrupted"] > 0


@pytest.fixture
def as_ordinary_user(tmp_path):
    """Runs bidbench in a folder of its own. Root's files and Python are out of nobody's reach."""
    for agent in SETTINGS:
        installed(agent)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder, python, user = Path(name), sys.executable, {}
        (home := folder / "home").mkdir()
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(folder / "tmp")}
        env["BIDBENCH_CACHE"] = str(cache_dir())
        (folder / "tmp").mkdir()
        if os.geteuid() == 0:
            python = f"/usr/bin/python3.{sys.version_info.minor}"
            if not Path(python).exists():
                pytest.skip(f"needs {python}")
            env |= _linked_install(folder)
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

        def run(*args):
            if user:
                subprocess.run(["chown", "-R", str(NOBODY), home, folder / "tmp"], check=True)
            argv = [python, "-m", "bidbench", *args]
            done = subprocess.run(argv, cwd=home, env=env, capture_output=True, text=True, **user)
            assert done.returncode == 0, done.stdout + done.stderr
            assert not any((folder / "tmp").iterdir())
            return done.stdout

        yield home, run


def _linked_install(folder):
    libraries = Path(find_spec("pydantic").origin).parents[1]
    (code := folder / "code").mkdir()
    ours = [BUNDLED / "bidbench", BUNDLED / "configs", distribution("bidbench")._path]
    for source, target in [(libraries, "site"), *((path, f"code/{path.name}") for path in ours)]:
        _link(source, folder / target)
    (cache := folder / "cache").mkdir()
    _link((cache_dir() / "agents").resolve(), cache / "agents")
    subprocess.run(["chmod", "a+rx", folder, *(cache / "agents").iterdir()], check=True)
    os.chown(cache, NOBODY, NOBODY)
    return {"PYTHONPATH": f"{code}:{folder / 'site'}", "BIDBENCH_CACHE": str(cache)}


def _link(source, target):
    if subprocess.run(["cp", "-al", source, target], capture_output=True).returncode:
        pytest.skip(f"needs {source} and /tmp on one file system")


def test_an_ordinary_user_simulates_and_audits_with_all_three_clis(as_ordinary_user):
    home, run = as_ordinary_user
    solve = f"{SOLVE}rm -r old; mkdir -p old/shut; touch old/shut/in; chmod 0 old/shut/in old/shut"
    toml = 'tier = "basic"\nsetup = "touch ~/installed"\n[limits]\nprocesses = 200'
    test = f'[ -e ~/installed -a ! -e old/file -a "$(ulimit -u)" = 200 ] || exit 1\n{TEST}'
    write_case(home / "suite", toml=toml, test=test, solve=solve, files={"old/file": ""})
    write(home / "team", FILES)
    (home / "my.toml").write_text(f'profile = "team"\n{config_file("three-agents").read_text()}')

    run("run", "--simulate", "--suite", "suite", "--config", "my.toml", "--out", "r", *QUICKLY)

    assert run("export", "r", "--format", "jsonl").replace(" ", "").count('"accepted":true') == 3
    assert "Audit passed" in run("audit", "r")
