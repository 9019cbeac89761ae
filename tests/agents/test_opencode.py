from dataclasses import replace

import pytest

from bidbench.agents import find_agent
from bidbench.controller.agent_process import AgentProcess
from bidbench.simulator.script import Reply
from tests.agents.subject import READ, Subject, results, settings_of
from tests.live import RIGHT

SETTING = settings_of("opencode")["opencode"]


def test_it_asks_for_nothing_but_the_gateway_and_the_bridge(provider, monkeypatch):
    """With the gateway's port as its proxy, whatever it would fetch shows there."""
    agent, route, asked = find_agent("opencode"), AgentProcess._route, set()
    launch = agent.launch

    def behind_a_proxy(brief):
        plain, origin = launch(brief), brief.gateway_url.rsplit("/", 2)[0]
        return replace(plain, env={**plain.env, "HTTPS_PROXY": origin, "https_proxy": origin})

    async def noted(self, request):
        asked.add(request.raw_path.split("/", 2)[-1])
        return await route(self, request)

    monkeypatch.setattr(agent, "launch", behind_a_proxy)
    monkeypatch.setattr(AgentProcess, "_route", noted)
    assert Subject(SETTING, provider).play(READ, RIGHT).summary.outcome == "completed"
    assert asked == {"mcp", "api/chat/completions"}


@pytest.mark.parametrize("model", ["mistralai/Devstral-Small", "anthropic/claude-haiku-4.5"])
def test_a_clumsy_model_is_told_so_and_goes_on(provider, model):
    clumsy = ('{"code', '"1"', '{"code": "1", "__proto__": {}}', "")
    calls = (*(("javascript", text) for text in clumsy), ("Bench_JavaScript", {"code": "6*7"}))
    subject = Subject(SETTING.model_copy(update={"model": model}), provider)
    played = subject.play(Reply(calls=(*calls, *READ.calls * 3)), RIGHT)
    assert (played.summary.outcome, played.summary.responses) == ("completed", 2)
    given = sorted(ran.text for ran in results(played) if not ran.is_error)
    assert given == ["42", *["a,b\n1,2\n"] * 3]


def test_a_workspace_case_is_refused_before_anything_is_made(bench):
    (case := bench.folder / "suite" / "cases" / "fix" / "repo").mkdir(parents=True)
    (case / "main.py").write_text("")
    (case.parent / "case.toml").write_text('prompt = "Fix it."\nworkspace = "repo"\n')
    args = "--suite", "suite", "--simulate", "--out", bench.run_folder
    said = bench("run", "--model", "qwen3", *args, code=2).stderr
    assert "fix has a workspace, and the adapter of opencode can't work in one" in said
    assert not bench.run_folder.exists()


def test_an_open_model_runs_with_no_config_and_no_key(bench, provider):
    provider.script = lambda seen: RIGHT if seen.step else READ
    args = "--suite", bench.suite(), "--repeats", 1, "--out", bench.run_folder
    bench("run", "--model", "qwen3:8b", "--base-url", provider.url, "--output-tokens", 900, *args)
    asked = provider.requests[0].asked
    assert (asked.model, asked.effort, asked.output_tokens) == ("qwen3:8b", None, 900)
    assert [(row["accepted"], row["cost_usd"]) for row in bench.rows()] == [(True, None)]
    bench("audit", bench.run_folder)
