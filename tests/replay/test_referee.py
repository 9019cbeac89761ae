"""The referee on events alone: what no real CLI can be made to do, and seeded disorder."""

import json
import random
from dataclasses import replace

import pytest

from bidbench.agents import find_agent
from bidbench.ledger import events
from bidbench.replay.meter import Meter
from bidbench.replay.result import replay
from bidbench.replay.terms import Terms
from bidbench.suite.config import Budgets
from tests.live import LOW

AGENT = find_agent(LOW.agent)
TERMS = {"agent": Terms(LOW, Budgets(), AGENT.traits(LOW.version), AGENT.protocol(LOW))}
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
    return events.Request(1, "main", "/v1/messages", body | changes)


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
    return [events.Response(1, 200, {}), *(events.Frame(1, json.dumps(frame)) for frame in frames)]


def begun(kind):
    """A response whose first block is still open."""
    block = {"type": "content_block_start", "index": 0, "content_block": {"type": kind, kind: "Hm"}}
    return [*response()[:2], events.Frame(1, json.dumps(block))]


def ran(id):
    return [events.ToolCall(id), events.ToolResult(id, "text", False, {})]


def numbered(happened):
    """Each request gets the next id, and what follows it is its response."""
    last = 0
    for event in happened:
        if isinstance(event, events.Request):
            event = replace(event, id=(last := last + 1))
        yield replace(event, request=last) if hasattr(event, "request") else event


def summary(*happened, step_s=0.01):
    entries = (events.Entry(n * step_s, "agent", e) for n, e in enumerate(numbered(happened)))
    return replay(entries, TERMS).summary


FIRST = [PROMPT, request(), *response("a", prompt=60_000), *ran("a")]
WHOLE = [*FIRST, request(("a", "text")), *response(prompt=60_000), DONE]


@pytest.mark.parametrize(("prompt", "cost"), [(100_000, 0.0105), (100_001, 0.0525005)])
def test_the_price_tier_follows_the_prompt(prompt, cost):
    assert summary(PROMPT, request(), *response(prompt=prompt), DONE).cost_usd == cost


def test_the_price_tier_is_chosen_per_request():
    assert (summary(*WHOLE).outcome, summary(*WHOLE).cost_usd) == ("completed", 0.013)


def test_a_stream_cut_before_its_count_has_unknown_output_and_a_lower_bound():
    cut = summary(PROMPT, request(), *response()[:2], events.Hangup(1))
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
    late = replay([*entries, events.Entry(900, "agent", DONE)], TERMS).summary
    assert (late.outcome, late.elapsed_s) == ("completed", 2)


@pytest.mark.parametrize(("step_s", "outcome"), [(60, "completed"), (60.000001, "deadline")])
def test_an_end_at_the_deadline_has_one_outcome(step_s, outcome):
    assert summary(PROMPT, request(), *response(), DONE, step_s=step_s).outcome == outcome


@pytest.mark.parametrize(
    ("asked_s", "answer", "outcome"),
    [
        (1, [], "connection_failed"),
        (250, [], "deadline"),
        (1, response()[:2], "connection_failed"),
        (1, response("a")[:3], "deadline"),
        (1, begun("thinking"), "deadline"),
        (1, begun("text"), "connection_failed"),
        (250, begun("text"), "deadline"),
        (1, [*begun("text"), events.Frame(1, '{"type": "ping"}')], "connection_failed"),
        (1, [*begun("text"), response("a")[2]], "deadline"),
    ],
)
def test_a_long_silence_at_the_deadline_is_an_outage(asked_s, answer, outcome):
    timed = [(0, PROMPT), *((asked_s, event) for event in [request(), *answer])]
    entries = (events.Entry(s, "agent", e) for s, e in [*timed, (300, events.Stop("deadline"))])
    assert replay(entries, TERMS).summary.outcome == outcome


def test_an_attempt_cut_at_any_event_is_interrupted_and_never_claims_a_whole_cost():
    for kept in range(len(WHOLE)):
        cut = summary(*WHOLE[:kept])
        assert (cut.outcome, cut.cost_is_lower_bound) == ("interrupted", True)
        assert (cut.cost_usd or 0) <= 0.013


def test_events_in_any_order_give_an_outcome_within_budget():
    rng = random.Random(1)
    strays = [
        events.Hangup(1),
        events.Frame(1, "[]"),
        events.Request(1, "main", "/", 7),
        events.Response(1, 500, {}),
    ]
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
    # No order of these events holds a refusal, a rate limit or a spent budget.
    assert seen == {
        "completed",
        "violation",
        "provider_error",
        "unclassified",
        "connection_failed",
        "interrupted",
    }


def test_a_slip_in_a_reader_is_never_blamed_on_the_provider(monkeypatch):
    reading = type(TERMS["agent"].api.reading())
    monkeypatch.setattr(reading, "_count", lambda self, usage: usage.no_such_attribute)
    with pytest.raises(AttributeError):
        summary(*WHOLE)


def test_the_meter_keeps_requests_apart_however_their_frames_interleave():
    rng, parsed = random.Random(3), TERMS["agent"].api.read_request("", request().body)
    for _ in range(50):
        meter = Meter(TERMS["agent"])
        streams = {id: response(prompt=id * 100, output=id) for id in (1, 2, 3)}
        for id in streams:
            meter.begin(0, replace(request(), id=id, conversation=f"agent {id}"), parsed)
        while left := [id for id in streams if streams[id]]:
            id = rng.choice(left)
            meter.see(meter.open[id], streams[id].pop(0), 0)
        usages = [(each.usage.prompt, each.usage.output) for each in meter.exchanges.values()]
        assert usages == [(100, 1), (200, 2), (300, 3)]
        assert meter.totals(complete=True)["cost_usd"] == 0.000063
