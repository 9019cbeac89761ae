from dataclasses import replace

import pytest

from bidbench.agents import find_agent
from bidbench.errors import InputError
from bidbench.simulator.script import Reply
from tests.agents.subject import READ, Subject, results, settings_of
from tests.live import RIGHT, js, play

SETTING = settings_of("codex")["codex"]


@pytest.fixture
def codex(provider):
    return Subject(SETTING, provider)


def test_its_own_tools_find_nothing_and_are_in_the_transcript(codex):
    read = ("read_mcp_resource", {"server": "bench", "uri": "system.txt"})
    played = codex.play(Reply(calls=(("list_mcp_resources", {}), read)), RIGHT)
    listed, refused = results(played)
    assert (played.summary.outcome, played.summary.tool_calls) == ("completed", 2)
    assert (listed.text, listed.detail) == ('{"resources":[]}', {"run_by": "cli"})
    assert "Method not found" in refused.text


def test_arguments_that_it_cannot_read_are_the_models_error(codex):
    calls = (("javascript", '{"code":'), ("javascript", "[1]"), js("'\ud800'.length"))
    assert codex.play(Reply(calls=calls), RIGHT).summary.outcome == "completed"


def test_requests_carry_the_limit_and_allow_parallel_calls(codex, provider):
    codex.play(RIGHT, output_tokens=1234)
    body = provider.requests[0].body
    assert (body["max_output_tokens"], body["parallel_tool_calls"]) == (1234, True)


@pytest.mark.parametrize(
    ("undeclared", "named"),
    [({"needs_output_limit": False}, "output limit"), ({"extra_tools": ()}, "tools")],
)
def test_a_departure_that_is_not_declared_is_a_violation(codex, provider, undeclared, named):
    resolved = codex.resolved()
    traits = codex.traits.model_copy(update=undeclared)
    summary = play(replace(resolved, traits=traits)).summary
    assert (summary.outcome, provider.requests) == ("violation", [])
    assert named in summary.detail


@pytest.mark.parametrize(
    "reply", [Reply(calls=READ.calls, prompt_tokens=990_000), Reply(stop="context")]
)
def test_a_full_context_is_never_summarised(codex, provider, reply):
    summary = codex.play(reply, RIGHT).summary
    assert (summary.outcome, len(provider.requests)) == ("client_limit", 1)


def test_a_model_that_it_does_not_know_is_refused_with_those_that_it_does(provider):
    codex = Subject(SETTING.model_copy(update={"model": "gpt-0"}), provider)
    refusal = pytest.RaisesExc(InputError, match=f"not know gpt-0.*{SETTING.model}")
    with pytest.RaisesGroup(refusal, flatten_subgroups=True):
        codex.play(RIGHT)


def test_a_global_install_is_found_behind_its_node_script(tmp_path):
    package = tmp_path / "node_modules/@openai/codex"
    binary = package / "node_modules/@openai/codex-linux-x64/vendor/x86_64/bin/codex"
    binary.parent.mkdir(parents=True)
    binary.touch()
    assert find_agent("codex").program_at(package / "bin/codex.js").argv == (str(binary),)
