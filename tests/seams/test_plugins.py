"""A new environment or provider is one module of another package, and nothing here changes."""

import shutil
from pathlib import Path

import pytest

import bidbench
from bidbench.simulator.script import Reply
from tests.live import CLAUDE_VERSION, KEY, RIGHT, in_order


@pytest.fixture
def install(bench, tmp_path):
    def install(module, group, name):
        (info := tmp_path / "site" / f"{module}-1.0.dist-info").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name(f"{module}.py"), info.parent)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[{group}]\ntoy = {module}:{name}\n")
        bench.env["PYTHONPATH"] = str(info.parent)

    return install


def test_an_environment_is_one_module(bench, provider, install):
    args = bench.run_args(provider, repeats=2)
    case = bench.folder / "suite/cases/c0/case.toml"
    case.write_text(case.read_text() + '[environment.counter]\nstart = "40"\n')
    assert "environment.counter: no installed package" in bench(*args, code=2).stderr
    install("toy_counter", "bidbench.environments", "Counter")
    assert "environment.counter: start: give a whole number" in bench(*args, code=2).stderr
    case.write_text(case.read_text().replace('"40"', "40"))
    provider.script = in_order(Reply(calls=(("raise_counter", {}),) * 2), RIGHT)

    bench(*args)

    assert "You have a counter." in str(provider.requests[0].body["system"])
    assert [result.text for result in provider.requests[1].asked.results] == [
        "It is 41.",
        "It is 42.",
    ]
    run = bidbench.load_run(bench.run_folder)
    assert [(row.accepted, run.transcript(row).left) for row in run.rows] == [
        (True, {"counter": 42})
    ] * 2
    bench("audit", bench.run_folder)
    bench("report", bench.run_folder)


def test_a_provider_is_one_module(bench, provider, install):
    (config := bench.folder / "toy.toml").write_text(
        f'version = "{CLAUDE_VERSION}"\nprovider = "toy-cloud"\nmodel = "claude-haiku-5-5"\n'
        'efforts = ["low"]\nrepeats = 1\n'
    )
    args = "run", "--config", config, "--suite", bench.suite(), "--out", bench.run_folder
    assert "provider: use anthropic or bedrock" in bench(*args, code=2).stderr
    install("toy_cloud", "bidbench.providers", "Cloud")
    bench.env["TOY_CLOUD_URL"] = provider.url
    assert "Set TOY_CLOUD_TOKEN" in bench(*args, code=2).stderr
    bench.env["TOY_CLOUD_TOKEN"] = KEY
    provider.script = in_order(Reply(RIGHT.text, model="toy/claude-haiku-5-5"))

    bench(*args)

    [request], [row] = provider.requests, bench.rows()
    assert request.headers["x-api-key"] == KEY
    assert request.headers["x-toy-length"] == str(request.size_bytes)
    assert (row["accepted"], row["served_model"]) == (True, "toy/claude-haiku-5-5")
    bench("audit", bench.run_folder)
