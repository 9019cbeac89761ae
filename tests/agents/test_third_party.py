"""An adapter from another package, found through entry points alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOY = Path(__file__).parent / "toy"
ENTRY_POINTS = """\
[bidbench.agents]
toy = toy_agent:Toy

[bidbench.dialects]
toy = toy_agent:ToyDialect
"""


@pytest.fixture
def bench_with_toy(bench, tmp_path):
    site = tmp_path / "site"
    shutil.copytree(TOY, site)
    (info := site / "toy_agent-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toy-agent\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (site / "toy-cli.mjs").chmod(0o755)
    (site / "toy-cli").symlink_to("toy-cli.mjs")
    bench.env |= {"PYTHONPATH": str(site), "PATH": f"{site}{os.pathsep}{bench.env['PATH']}"}
    return bench


def test_it_passes_the_conformance_suite(bench_with_toy):
    suite = TOY.parent / "test_conformance.py"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", suite],
        env=bench_with_toy.env | {"BIDBENCH_CONFORMANCE": str(TOY / "toy.toml")},
        cwd=TOY.parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_runs_and_passes_the_audit(bench_with_toy):
    bench, config = bench_with_toy, TOY / "toy.toml"
    options = "--config", config, "--suite", bench.suite(), "--repeats", 1
    bench("run", "--simulate", *options, "--out", bench.run_folder)
    [row] = bench.rows()
    assert (row["outcome"], row["served_model"], row["cost_usd"]) == ("completed", "toy-1", None)
    bench("audit", bench.run_folder)
