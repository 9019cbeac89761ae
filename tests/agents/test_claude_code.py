"""Claude Code beyond the pinned version and the default model."""

import pytest

from bidbench.agents.install import install
from bidbench.simulator.script import Reply
from bidbench.suite.config import config_file, load_config
from tests.live import KEY, LOW, RIGHT, in_order, play, resolved_for

NEWEST = load_config(config_file("claude-code-versions")).settings[-1]


@pytest.fixture(scope="module")
def newest():
    return install("claude-code", NEWEST.version, print)


def test_two_versions_pass_their_canaries_and_share_a_run(bench, provider, newest):
    provider.script = in_order(RIGHT)
    bench(*bench.run_args(provider), "--config", "claude-code-versions")
    versions = [LOW.version, NEWEST.version]
    rows = bench.rows()
    assert {row["setting"]: row["accepted"] for row in rows} == {f"{v}/low": True for v in versions}
    for row, request in zip(rows, provider.requests, strict=True):
        assert row["setting"].removesuffix("/low") in request.headers["user-agent"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(Reply(status=400), "unclassified"), (Reply("So far", stop="max_tokens"), "output_limit")],
)
def test_the_newest_version_gets_no_hidden_retry(newest, provider, reply, outcome):
    provider.script = in_order(reply)
    summary = play(resolved_for(newest, provider.url, NEWEST)).summary
    assert (summary.outcome, len(provider.requests)) == (outcome, 1)


def test_an_unknown_model_is_asked_for_by_name_with_the_budget_and_a_bearer_token(claude, provider):
    setting = LOW.model_copy(update={"model": "org/small:Q8", "effort": "default"})
    resolved = resolved_for(claude, provider.url, setting, "ANTHROPIC_AUTH_TOKEN", output_tokens=64)
    assert play(resolved).summary.outcome == "completed"
    (request,) = provider.requests
    assert (request.body["model"], request.body["max_tokens"]) == ("org/small:Q8", 64)
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert "x-api-key" not in request.headers
