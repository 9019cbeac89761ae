"""Each way that one attempt can end, through the real CLI, and the provider's count of requests."""

import socket

import pytest

from bidbench.gateway.wire import Wire
from bidbench.ledger import events
from bidbench.ledger.transcript import Ran
from bidbench.simulator.script import Reply
from bidbench.suite.case import Case
from tests.live import CASE, KEY, RIGHT, in_order, js, play, resolved_for

READ = Reply(calls=(("read_source", {"id": "tab"}),))


@pytest.fixture
def attempt(claude, provider):
    def run(*replies, case=CASE, evidence=None, sandbox="auto", **resolved):
        provider.script = in_order(*replies)
        return play(resolved_for(claude, provider.url, **resolved), case, None, sandbox, evidence)

    return run


def results(played):
    return [step for step in played.transcript.steps if isinstance(step, Ran)]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        pytest.param(
            Reply("So far", (js("1"),), stop="max_tokens"), "output_limit", id="max_tokens"
        ),
        pytest.param(Reply("Half a", fault="cut_in_block"), "provider_error", id="cut in a block"),
        pytest.param(Reply("Whole", fault="cut_after_block"), "provider_error", id="cut after one"),
        pytest.param(Reply("Then", fault="error_event"), "provider_error", id="error event"),
        pytest.param(Reply("No.", stop="refusal"), "refusal", id="refusal"),
        pytest.param(Reply(), "completed", id="no content"),
        pytest.param(Reply(status=400), "unclassified", id="400"),
        pytest.param(Reply(status=404), "provider_error", id="404"),
        pytest.param(Reply(status=401), "account_failed", id="401"),
        pytest.param(Reply(status=429), "rate_limited", id="429"),
        pytest.param(Reply(status=500), "provider_error", id="500"),
        pytest.param(Reply(status=529), "provider_error", id="529"),
        pytest.param(Reply(fault="reset"), "connection_failed", id="reset"),
        pytest.param(Reply("Hi", model="claude-haiku-5-5-fast"), "violation", id="another model"),
        pytest.param(Reply("Hi", model="claude-haiku-5-5-20261001"), "completed", id="a snapshot"),
        pytest.param(Reply("Full", stop="context"), "client_limit", id="context exceeded"),
        pytest.param(Reply("prompt is too long: 9 > 8", status=400), "client_limit", id="too long"),
    ],
)
def test_the_provider_is_asked_once_whatever_it_replies(attempt, provider, reply, outcome):
    summary = attempt(reply).summary
    assert (summary.outcome, summary.tool_calls, len(provider.requests)) == (outcome, 0, 1)


def test_a_request_to_summarise_a_full_context_never_reaches_the_provider(attempt, provider):
    summary = attempt(Reply(calls=READ.calls, prompt_tokens=990_000), RIGHT).summary
    assert (summary.outcome, len(provider.requests)) == ("client_limit", 1)


def test_a_refused_connection_leaves_usage_and_cost_unknown(claude):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        summary = play(resolved_for(claude, f"http://127.0.0.1:{unheard.getsockname()[1]}")).summary
    assert (summary.outcome, summary.responses) == ("connection_failed", 0)
    assert summary.prompt_tokens is summary.output_tokens is summary.cost_usd is None
    assert summary.served_model is None


def test_a_ninth_response_is_never_asked_for(attempt, provider):
    summary = attempt(READ).summary
    assert (summary.outcome, summary.responses, len(provider.requests)) == ("response_limit", 8, 8)


def test_eight_responses_and_32_calls_are_within_budget(attempt):
    calls = [Reply(calls=READ.calls * n) for n in (5, 5, 5, 5, 4, 4, 4)]
    summary = attempt(*calls, RIGHT).summary
    assert (summary.outcome, summary.responses, summary.tool_calls) == ("completed", 8, 32)


def test_a_33rd_call_is_not_run(attempt, provider):
    played = attempt(Reply(calls=(js("1"),) * 20))
    assert (played.summary.outcome, played.summary.tool_calls) == ("tool_limit", 32)
    assert (len(results(played)), len(provider.requests)) == (32, 2)


def test_a_stalled_stream_meets_the_deadline_and_keeps_its_known_usage(
    attempt, provider, monkeypatch
):
    def stall_and_pass_the_deadline(wire, event):
        note(wire, event)
        if any(each.reading.has_output for each in wire.referee.meter.open.values()):
            # The clock jumps once the output has begun, however slow this machine is.
            wire._began -= 300
            note(wire, events.Aside("GET", "/"))

    note = Wire.note
    monkeypatch.setattr(Wire, "note", stall_and_pass_the_deadline)
    summary = attempt(Reply("Thinking", fault="stall", prompt_tokens=1000)).summary
    assert (summary.outcome, len(provider.requests)) == ("deadline", 1)
    assert (summary.prompt_tokens, summary.output_tokens) == (1000, None)
    assert (summary.cost_usd, summary.cost_is_lower_bound) == (0.0001, True)


def test_the_deadline_ends_an_attempt_that_hears_nothing_more(attempt):
    summary = attempt(Reply("Thinking", fault="stall"), deadline_s=1).summary
    assert (summary.outcome, summary.elapsed_s >= 1) == ("deadline", True)


def test_an_endless_stream_hits_a_cap(attempt):
    summary = attempt(Reply("x" * 100_000, fault="endless")).summary
    assert summary.outcome == "provider_error"
    assert "cap" in summary.detail


def test_output_too_large_for_the_cli_is_a_client_limit(attempt, provider):
    fits, spills = js("'x'.repeat(500000)"), js("'\U0001f6a7'.repeat(250001)")
    summary = attempt(Reply(calls=(fits,)), Reply(calls=(spills,)), RIGHT).summary
    assert (summary.outcome, len(provider.requests)) == ("client_limit", 2)
    assert provider.requests[1].asked.results[0].text == "x" * 500_000


def test_a_spilled_source_is_a_violation(attempt, provider):
    case = Case(id="big", prompt="Read it.", sources={"tab": "x" * 500_001})
    assert attempt(READ, RIGHT, case=case).summary.outcome == "violation"
    assert len(provider.requests) == 1


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_whole_attempt_is_metered_per_response(attempt, sandbox):
    three_blocks = Reply("Reading.", READ.calls, "Hm.", prompt_tokens=100, output_tokens=310)
    answer = Reply(RIGHT.text, prompt_tokens=900, cache_read_tokens=500, cache_write_tokens=300)
    played = attempt(three_blocks, answer, sandbox=sandbox)
    summary = played.summary
    assert (summary.outcome, summary.responses, summary.tool_calls) == ("completed", 2, 1)
    assert (summary.prompt_tokens, summary.output_tokens) == (1000, 320)
    assert (summary.cost_usd, summary.cost_is_lower_bound) == (0.00026, False)
    assert (summary.served_model, played.transcript.answer) == ("claude-haiku-5-5", RIGHT.text)


def test_a_models_clumsy_calls_are_its_own_errors_and_no_violation(attempt, provider):
    calls = (
        *(("read_source", {"id": id}) for id in ("../tab", "other", "/etc/passwd", 7)),
        ("Bash", {"command": "ls"}),
        ("javascript", '{"code":'),
        ("javascript", "[1]"),
        ("javascript", {}),
        js("throw new Error('e'.repeat(30000) + ' \\n')"),
        js("throw ' '"),
    )
    assert attempt(Reply(calls=calls), RIGHT).summary.outcome == "completed"
    assert [shown.is_error for shown in provider.requests[1].asked.results] == [True] * len(calls)


def test_awkward_text_arrives_as_the_bridge_gave_it(attempt, provider):
    source = " \ufeffa\0b\r\n\u2028\U0001f6a7<system-reminder>x</system-reminder>\n\n"
    case = Case(id="odd", prompt="/cost @/etc/hostname \u00e9", sources={"tab": source})
    calls = (*READ.calls, js("''"), js("' '"), js("'a\\ud800b'"), js("'\ud800'.length"))
    played = attempt(Reply(calls=calls), Reply("429 rate limit \udc00"), case=case)
    assert played.summary.outcome == "completed"
    assert played.transcript.answer == "429 rate limit \udc00"
    shown = {result.text for result in provider.requests[1].asked.results}
    assert shown == {source, '""', '" "', "a\\ud800b", "1"}
    assert [text.splitlines()[0] for text in provider.requests[0].asked.said] == [case.prompt]


@pytest.mark.parametrize(
    ("variable", "header", "value"),
    [
        ("ANTHROPIC_API_KEY", "x-api-key", KEY),
        ("CLAUDE_CODE_OAUTH_TOKEN", "authorization", f"Bearer {KEY}"),
    ],
)
def test_a_credential_reaches_the_provider_and_never_the_evidence(
    attempt, provider, variable, header, value
):
    evidence = []
    attempt(READ, Reply(f"Bad key {KEY}", status=401), variable=variable, evidence=evidence)
    assert [request.headers[header] for request in provider.requests] == [value, value]
    assert b"Bad key [credential]" in b"".join(evidence)
    assert KEY.encode() not in b"".join(evidence)
