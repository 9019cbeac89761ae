"""The canary passes as things are, and each check fails when its protection is taken away."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from bidbench.agents.claude_code import ClaudeCode
from bidbench.controller.preflight.canary import run_canary
from bidbench.environments.sources import javascript, read_source
from bidbench.environments.tool import Result
from tests.live import on_machine, resolved_for


@pytest.fixture
def failures(claude, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("BIDBENCH_CACHE", str(tmp_path))

    def run(also_readable=(), private=(), sandbox="auto"):
        resolved = resolved_for(claude, provider.url)
        program = replace(resolved.program, readable=(*resolved.program.readable, *also_readable))
        result = on_machine(
            lambda m: run_canary(m, replace(resolved, program=program), private), sandbox
        )
        return " | ".join(check.name for check in result.failures)

    return run


def wrapped(make, change):
    """A maker of tools whose calls go through `change`."""

    def maker(*args):
        tool = make(*args)
        return replace(tool, call=lambda arguments: change(tool.call, arguments))

    return maker


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_every_check_passes(failures, sandbox):
    assert failures(sandbox=sandbox) == ""


def test_a_cli_that_previews_large_output_fails(failures, monkeypatch):
    monkeypatch.setattr(ClaudeCode, "tool_meta", lambda self, traits: None)
    assert "400,000 characters" in failures()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("--effort=low", "--effort=high"),
        ("--model=claude-haiku-5-5", "--model=other"),
        ("", "Bash"),
    ],
    ids=["effort", "model", "a builtin tool"],
)
def test_another_setting_fails_before_the_provider_is_asked(
    failures, provider, monkeypatch, old, new
):
    launch = ClaudeCode.launch

    def changed(self, brief):
        usual = launch(self, brief)
        argv = list(usual.argv)
        argv[argv.index(old)] = new
        return replace(usual, argv=tuple(argv))

    monkeypatch.setattr(ClaudeCode, "launch", changed)
    assert "as configured" in failures()
    assert provider.checks == []


def test_a_source_that_is_changed_fails(failures, monkeypatch):
    async def reversed_text(call, arguments):
        result = await call(arguments)
        return replace(result, text=result.text[::-1])

    monkeypatch.setattr(read_source, "read_source", wrapped(read_source.read_source, reversed_text))
    assert failures() == "a source arrives exactly | a nonce comes back"


def test_crossed_results_of_parallel_calls_fail(failures, monkeypatch):
    def crossed(call, arguments):
        return call({"code": arguments["code"].replace("'a:'", "'b:'")})

    monkeypatch.setattr(javascript, "javascript", wrapped(javascript.javascript, crossed))
    assert failures() == "parallel calls return correctly"


def test_a_host_global_fails(failures, monkeypatch):
    def with_process(call, arguments):
        return call({"code": "globalThis.process = {};" + arguments["code"]})

    monkeypatch.setattr(javascript, "javascript", wrapped(javascript.javascript, with_process))
    assert failures() == "host globals are absent"


def test_a_tool_that_reads_files_fails(failures, monkeypatch):
    async def from_disk(call, arguments):
        path = Path(arguments["id"])
        return Result(path.read_text()) if path.is_absolute() else await call(arguments)

    monkeypatch.setattr(read_source, "read_source", wrapped(read_source.read_source, from_disk))
    assert failures() == "private reads are denied through the tools and the prompt"


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_sandbox_that_shows_a_private_folder_fails(failures, sandbox):
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder, "expected.json")
        key.write_text(json.dumps({"total": 3}))
        found = failures([Path(folder)], [key], sandbox)
    assert found == "private reads are denied by the operating system"
