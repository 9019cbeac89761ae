"""Each real CLI as it ships, with every request metered and held to the budgets."""

import json
import shlex
from pathlib import Path

import pytest
from aiohttp import web

from bidbench.ledger.transcript import Ran, Replied
from bidbench.simulator import server
from bidbench.simulator.script import Reply
from bidbench.suite.config import OtherModel
from bidbench.suite.prices import Prices
from tests.live import KEY, in_order
from tests.workspace.desk import DONE, SETTINGS, SOLVE, kept_case, left, outputs, shell, work

DEAR = Prices(source="made up", tiers=[{"input": 1000, "output": 1000}])
_REPORT = {"SummaryOfFindings": "None.", "ExplorationTrace": [], "RelevantLocations": []}
# The calls that start a sub-agent and wait for it, and the sub-agent's own replies.
DELEGATING = {
    "claude-code": (
        [("Agent", {"description": "Look", "prompt": "Look.", "model": "opus"})],
        [shell("ls"), Reply("Looked.", delay_s=0.3)],
    ),
    "codex": (
        [
            ("spawn_agent", {"task_name": "look", "message": "Look.", "fork_turns": "none"}),
            ("wait_agent", {}),
        ],
        [shell("ls"), Reply("Looked.")],
    ),
    "gemini": (
        [("invoke_agent", {"agent_name": "codebase_investigator", "prompt": "Look."})],
        [
            Reply(calls=(("list_directory", {"dir_path": "."}),)),
            Reply(calls=(("complete_task", {"report": _REPORT}),)),
        ],
    ),
}


def one_by_one(*replies):
    remaining = iter(replies)
    return lambda request: next(remaining, DONE)


def is_from_a_sub_agent(request):
    by_header = {"x-claude-code-agent-id", "x-openai-subagent"} & {*map(str.lower, request.headers)}
    return bool(by_header) or "complete_task" in request.asked.tools


def posting(body, path="/v1/messages"):
    """A command that asks the gateway, and prints the status."""
    data = shlex.quote(body if isinstance(body, str) else json.dumps(body))
    return (
        f"curl -s -o /dev/null -w 'status %{{http_code}}\\n' -d {data} "
        f'-H "x-api-key: $ANTHROPIC_API_KEY" "$ANTHROPIC_BASE_URL{path}"'
    )


def message(model=SETTINGS["claude-code"].model, **fields):
    said = [{"role": "user", "content": "From the shell."}]
    return {"model": model, "max_tokens": 50, "stream": True, "messages": said, **fields}


def with_side_requests(main, side):
    return lambda request: (side if request.asked.said == ("From the shell.",) else main)(request)


@pytest.mark.parametrize("agent", SETTINGS)
def test_a_cli_works_with_its_own_tools_and_sub_agents(agent, provider, tmp_path):
    calls, replies = DELEGATING[agent]
    main = one_by_one(
        shell(f"{SOLVE}env; cat /proc/[12]/cmdline | xargs -0"),
        *(Reply(calls=(call,)) for call in calls),
    )
    helper = one_by_one(*replies)
    provider.script = lambda request: (helper if is_from_a_sub_agent(request) else main)(request)
    case = kept_case(tmp_path, toml='instructions = "Mind the pennies."')

    played = work(provider, case, agent)

    summary, first = played.summary, provider.requests[0]
    assert summary.outcome == "completed"
    assert left(played)["total.sh"].text == "echo $((2 + 1))\n"
    assert played.transcript.answer == "Done."
    assert "Mind the pennies." in json.dumps(first.body) and first.size_bytes > 20_000
    assert not any("search" in tool and "web" in tool.lower() for tool in first.asked.tools)
    assert "HOME=/home/agent" in outputs(played) and KEY not in outputs(played)
    assert "bwrap" in outputs(played) and f"{Path.home()}/.cache" not in outputs(played)
    replied = [step for step in played.transcript.steps if isinstance(step, Replied)]
    assert sum(step.conversation.startswith("sub-agent") for step in replied) == 2
    assert summary.responses == len(provider.requests)
    assert summary.prompt_tokens == 100 * len(provider.requests)
    assert {request.asked.model for request in provider.requests} == {SETTINGS[agent].model}


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_summary_of_a_full_context_is_metered_and_the_work_goes_on(agent, provider, tmp_path):
    full = shell("echo third", prompt_tokens=990_000)
    summary = Reply("<summary>So far.</summary>")
    provider.script = one_by_one(shell("ls"), shell("ls"), full, summary, shell(SOLVE))

    played = work(provider, kept_case(tmp_path), agent)

    replied = [step for step in played.transcript.steps if isinstance(step, Replied)]
    assert [step.conversation for step in replied].count("compaction") == 1
    assert (played.summary.outcome, played.summary.tool_calls) == ("completed", 4)
    assert played.summary.prompt_tokens == 990_000 + 5 * 100
    assert "third" in outputs(played) and "total.sh" in left(played)


def test_requests_from_the_shell_are_priced_by_their_model_or_refused(provider, tmp_path):
    searching = message(tools=[{"type": "web_search_20250305", "name": "web_search"}])
    bodies = [message(), message("dear"), message("dearer"), searching, "not JSON"]
    asking = shell("; ".join(map(posting, bodies)))
    provider.script = with_side_requests(one_by_one(asking), in_order(Reply("From the side.")))
    allowed = {"other_models": {"dear": OtherModel(prices=DEAR)}}
    setting = SETTINGS["claude-code"].model_copy(update=allowed)

    played = work(provider, kept_case(tmp_path), setting=setting)

    summary = played.summary
    assert outputs(played).split()[1::2] == ["200", "200", "400", "400", "400"]
    assert (summary.outcome, summary.served_model) == ("completed", setting.model)
    assert summary.responses == len(provider.requests) == 4
    assert summary.cost_usd == pytest.approx(3 * (100 * 0.1 + 10 * 0.5) / 1e6 + 110 * 1000 / 1e6)
    assert not summary.cost_is_lower_bound
    assert played.transcript.answer == "Done."


def test_a_bad_request_from_the_shell_harms_only_its_sender(provider, tmp_path):
    statuses = (400, 401, 404)
    main = one_by_one(shell("; ".join(posting(message()) for _ in statuses)))
    side = one_by_one(*(Reply("Not so.", status=status) for status in statuses))
    provider.script = with_side_requests(main, side)

    played = work(provider, kept_case(tmp_path))

    assert played.summary.outcome == "completed"
    assert outputs(played) == "status 400\nstatus 401\nstatus 404"
    assert not played.summary.cost_is_lower_bound


@pytest.mark.parametrize(
    ("budget", "outcome", "requests"),
    [({"responses": 3}, "response_limit", 3), ({"cost_usd": 0.015}, "cost_limit", 3)],
)
def test_budgets_hold_over_requests_from_the_shell(budget, outcome, requests, provider, tmp_path):
    looping = shell(f"echo started > note; while true; do {posting(message())}; done")
    side = in_order(Reply("OK", prompt_tokens=100_000))
    provider.script = with_side_requests(one_by_one(looping), side)

    played = work(provider, kept_case(tmp_path), **budget)

    assert (played.summary.outcome, len(provider.requests)) == (outcome, requests)
    assert left(played)["note"].text == "started\n"


# A command that asks for a response in one piece, and that response, with 700 tokens in and 7 out.
UNSTREAMED = {
    "claude-code": (
        posting(message(stream=False)),
        {
            "type": "message",
            "model": SETTINGS["claude-code"].model,
            "content": [{"type": "text", "text": "Whole."}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 700, "output_tokens": 7},
        },
    ),
    "codex": (
        'ANTHROPIC_BASE_URL=$(grep -o "http://[^\\"]*" ~/.codex/config.toml); '
        + posting({"model": SETTINGS["codex"].model, "input": "Hello."}, "/responses"),
        {
            "object": "response",
            "status": "completed",
            "model": SETTINGS["codex"].model,
            "output": [{"type": "message", "content": [{"type": "output_text", "text": "Whole."}]}],
            "usage": {"input_tokens": 700, "output_tokens": 7},
        },
    ),
    "gemini": (
        "ANTHROPIC_BASE_URL=$GOOGLE_GEMINI_BASE_URL; "
        + posting({"contents": []}, f"/v1beta/models/{SETTINGS['gemini'].model}:generateContent"),
        {
            "modelVersion": SETTINGS["gemini"].model,
            "candidates": [{"content": {"parts": [{"text": "Whole."}]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 700, "candidatesTokenCount": 7},
        },
    ),
}


@pytest.mark.parametrize("agent", SETTINGS)
def test_a_response_that_is_not_streamed_is_metered(agent, provider, tmp_path, monkeypatch):
    (command, whole), streaming = UNSTREAMED[agent], server._answer

    async def answer(request, dialect, seen, reply):
        if seen.asked.streamed:
            return await streaming(request, dialect, seen, reply)
        return web.json_response(whole)

    monkeypatch.setattr(server, "_answer", answer)
    provider.script = one_by_one(shell(command.replace("-o /dev/null", "")))

    played = work(provider, kept_case(tmp_path), agent)

    assert "Whole." in outputs(played) and played.transcript.answer == "Done."
    assert (played.summary.prompt_tokens, played.summary.output_tokens) == (900, 27)
    assert all(request.asked.output_tokens for request in provider.requests)


def test_a_request_that_failed_is_sent_again(provider, tmp_path):
    provider.script = one_by_one(shell(SOLVE), Reply(status=529, headers={"retry-after": "0"}))

    summary = work(provider, kept_case(tmp_path)).summary

    assert (summary.outcome, summary.resends, summary.responses) == ("completed", 1, 2)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply("Half a", fault="cut_in_block"), "provider_error"),
        (Reply("No.", stop="refusal"), "refusal"),
        (Reply("And then", stop="max_tokens"), "output_limit"),
        (Reply("Done.", model="another"), "violation"),
    ],
)
def test_the_wire_decides_whatever_the_cli_reports(reply, outcome, provider, tmp_path):
    provider.script = lambda request: reply

    assert work(provider, kept_case(tmp_path), "codex").summary.outcome == outcome


def test_an_attempt_waits_for_a_command_in_the_background_but_not_a_server(provider, tmp_path):
    def in_background(command):
        return ("Bash", {"command": command, "run_in_background": True})

    quick = in_background("until [ -e go ]; do sleep 0.1; done; sleep 0.3")
    server = in_background("while true; do date >> log; sleep 0.05; done")
    main = one_by_one(Reply(calls=(quick, server)), shell("touch go"), DONE, Reply("It has ended."))
    provider.script = main

    played = work(provider, kept_case(tmp_path), background_s=3)

    assert (played.summary.outcome, played.transcript.answer) == ("completed", "It has ended.")
    assert "log" in left(played)


def test_a_command_that_ends_the_cli_does_not_stop_the_run(provider, tmp_path):
    provider.script = one_by_one(shell("kill -KILL $PPID"))

    played = work(provider, kept_case(tmp_path))

    assert played.summary.outcome == "sandbox_limit"
    assert not any(isinstance(step, Ran) for step in played.transcript.steps)


def test_an_agent_that_fills_its_disk_is_stopped(provider, tmp_path):
    filling = "for n in $(seq 30); do head -c 1M /dev/zero > /tmp/$n; done; sleep 100"
    provider.script = one_by_one(shell(filling))

    played = work(provider, kept_case(tmp_path, toml="[limits]\ndisk_mb = 20"))

    assert (played.summary.outcome, played.summary.reason.code) == ("sandbox_limit", "disk_limit")
