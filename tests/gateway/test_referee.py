"""The referee on events alone: what no real CLI can be made to do, and seeded disorder."""

import json
import random

import pytest

from bidbench.agents import find_agent
from bidbench.gateway.checks import Rules
from bidbench.gateway.replay import replay
from bidbench.ledger import events
from bidbench.ledger.outcomes import OUTCOMES
from bidbench.suite.config import Budgets
from tests.live import LOW

AGENT = find_agent(LOW.agent)
RULES = {"agent": Rules(LOW, Budgets(), AGENT.traits(LOW.version), AGENT.protocol(LOW))}
PROMPT = events.Prompt("Go.", ["read_source"])
DONE = events.Stop("done")


def request(*results, said="Go.", **changes):
    shown = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in results]
    body = {
        "model": LOW.model,
        "max_tokens": 32768,
        "stream": True,
        "output_config": {"effort": "low"},
        "tools": [{"name": "mcp__bench__read_source"}],
        "messages": [{"role": "user", "content": said}, {"role": "user", "content": shown}],
    }
    return events.Request("/v1/messages", body | changes)


def response(call=None, prompt=100, output=1000):
    use = {"type": "tool_use", "id": call, "name": "mcp__bench__read_source"}
    usage = {"input_tokens": prompt, "output_tokens": 1}
    frames = [
        {"type": "message_start", "message": {"model": LOW.model, "usage": usage}},
        *([{"type": "content_block_start", "index": 0, "content_block": use}] if call else []),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": output},
        },
        {"type": "message_stop"},
    ]
    return [events.Response(200, {}), *(events.Frame(json.dumps(frame)) for frame in frames)]


def ran(id):
    return [events.ToolCall(id), events.ToolResult(id, "text", False, {})]


def summary(*happened, step_s=0.01):
    entries = (events.Entry(n * step_s, "agent", event) for n, event in enumerate(happened))
    return replay(entries, RULES).summary


FIRST = [PROMPT, request(), *response("a", prompt=60_000), *ran("a")]
WHOLE = [*FIRST, request(("a", "text")), *response(prompt=60_000), DONE]


@pytest.mark.parametrize(("prompt", "cost"), [(100_000, 0.0105), (100_001, 0.0525005)])
def test_the_price_tier_follows_the_prompt(prompt, cost):
    assert summary(PROMPT, request(), *response(prompt=prompt), DONE).cost_usd == cost


def test_the_price_tier_is_chosen_per_request():
    assert (summary(*WHOLE).outcome, summary(*WHOLE).cost_usd) == ("completed", 0.013)


def test_a_stream_cut_before_its_count_has_unknown_output_and_a_lower_bound():
    cut = summary(PROMPT, request(), *response()[:2], events.Hangup())
    assert (cut.outcome, cut.prompt_tokens, cut.output_tokens) == ("provider_error", 100, None)
    assert (cut.cost_usd, cut.cost_is_lower_bound) == (0.00001, True)


@pytest.mark.parametrize(
    "second",
    [
        request(("a", "text ")),
        request(("a", "text"), ("a", "text")),
        request(("a", "text"), ("b", "text")),
        request(),
        request(("a", "text"), said="Stop."),
        request(("a", "text"), model="other"),
        request(("a", "text"), max_tokens=64000),
        request(("a", "text"), output_config={"effort": "max"}),
        request(("a", "text"), tools=[]),
        request(("a", "text"), stream=False),
    ],
)
def test_a_later_request_is_checked_like_the_first(second):
    assert summary(*FIRST, second, *response(), DONE).outcome == "violation"


def test_an_old_result_that_changes_is_a_violation():
    later = [request(("a", "text")), *response("b"), *ran("b"), request(("a", "-"), ("b", "text"))]
    assert summary(*FIRST, *later).outcome == "violation"


def test_a_result_or_a_call_from_nowhere_is_a_violation():
    asked = [PROMPT, request(), *response("a")]
    assert summary(*asked, request(("a", "made up"))).outcome == "violation"
    assert summary(*asked, events.ToolCall("b")).outcome == "violation"


def test_latency_ends_with_the_last_response_however_long_the_cli_stays():
    entries = [events.Entry(1, "agent", PROMPT)]
    entries += [events.Entry(3, "agent", event) for event in [request(), *response()]]
    late = replay([*entries, events.Entry(900, "agent", DONE)], RULES).summary
    assert (late.outcome, late.elapsed_s) == ("completed", 2)


@pytest.mark.parametrize(("step_s", "outcome"), [(60, "completed"), (60.000001, "deadline")])
def test_an_end_at_the_deadline_has_one_outcome(step_s, outcome):
    assert summary(PROMPT, request(), *response(), DONE, step_s=step_s).outcome == outcome


@pytest.mark.parametrize(
    ("asked_s", "answer", "outcome"),
    [(1, [], "connection_failed"), (250, [], "deadline"), (1, response()[:2], "deadline")],
)
def test_a_long_silence_at_the_deadline_is_an_outage(asked_s, answer, outcome):
    timed = [(0, PROMPT), *((asked_s, event) for event in [request(), *answer])]
    entries = (events.Entry(s, "agent", e) for s, e in [*timed, (300, events.Stop("deadline"))])
    assert replay(entries, RULES).summary.outcome == outcome


def test_an_attempt_cut_at_any_event_is_interrupted_and_never_claims_a_whole_cost():
    for kept in range(len(WHOLE)):
        cut = summary(*WHOLE[:kept])
        assert (cut.outcome, cut.cost_is_lower_bound) == ("interrupted", True)
        assert (cut.cost_usd or 0) <= 0.013


def test_events_in_any_order_give_an_outcome_within_budget():
    rng = random.Random(1)
    strays = [events.Hangup(), events.Frame("[]"), events.Request("/", 7), events.Response(500, {})]
    seen = set()
    for _ in range(1500):
        happened = list(WHOLE)
        for _ in range(rng.randint(1, 3)):
            happened.insert(rng.randrange(len(happened)), rng.choice(WHOLE + strays))
            del happened[rng.randrange(len(happened))]
        result = summary(*happened)
        seen.add(result.outcome)
        assert result.tool_calls <= 1
        assert result.cost_is_lower_bound or result.output_tokens is not None
    assert {"completed", "violation", "provider_error", "unclassified"} <= seen <= set(OUTCOMES)
