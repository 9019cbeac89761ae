import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidbench.gateway.providers.openai import OpenAI
from bidbench.ledger.events import Request
from bidbench.simulator.dialects.openai import OpenAIDialect
from tests.gateway import streams
from tests.gateway.streams import judge, replies, seeded

DIALECT = OpenAIDialect()
API = OpenAI()
BODY = {"model": "m", "stream": True, "input": [{"role": "user", "content": "Hi."}]}
REQUEST = Request(1, "main", "/v1/responses", API.with_output_limit(BODY, 32_768))


@seeded
@given(replies())
def test_a_stream_is_read_back_as_it_was_written(reply):
    usage = streams.check_read_back(API, REQUEST, DIALECT, reply)
    assert usage.cache_write == reply.cache_write_tokens


@seeded
@given(replies())
def test_a_stream_cut_anywhere_is_an_error_with_unknown_output(reply):
    streams.check_every_cut(API, REQUEST, DIALECT, reply)


@seeded
@given(replies(), st.data())
def test_a_damaged_frame_gives_no_impossible_usage(reply, data):
    streams.check_damage(API, DIALECT, reply, data)


def test_cached_and_reasoning_tokens_are_not_counted_twice():
    usage = {
        "input_tokens": 1000,
        "input_tokens_details": {"cached_tokens": 800},
        "output_tokens": 300,
        "output_tokens_details": {"reasoning_tokens": 250},
    }
    done = {"type": "response.completed", "response": {"model": "m-2026-10-01", "usage": usage}}
    summary = judge(API, REQUEST, [done]).summary
    assert (summary.outcome, summary.cache_read_tokens) == ("completed", 800)
    assert (summary.prompt_tokens, summary.output_tokens) == (1000, 300)


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        ("server_error", "provider_error"),
        ("rate_limit_exceeded", "rate_limited"),
        ("context_length_exceeded", "client_limit"),
        ("invalid_prompt", "refusal"),
    ],
)
def test_an_error_in_the_stream_is_told_by_its_code(code, outcome):
    for frame in (
        {"type": "response.failed", "response": {"error": {"code": code}}},
        {"type": "error", "error": {"code": code}},
        {"type": "error", "code": code},
    ):
        assert judge(API, REQUEST, [frame]).summary.outcome == outcome


def test_tools_are_found_wherever_a_request_can_hold_them():
    space = {"type": "namespace", "name": "ns", "tools": [{"type": "function", "name": "a"}]}
    late = {"type": "additional_tools", "tools": [space | {"name": "functions"}]}
    body = BODY | {"tools": [space, {"type": "web_search"}], "input": [late]}
    assert API.read_request("", body).tools == ("ns__a", "web_search", "a")


def test_a_limit_of_the_clis_own_is_left_for_the_referee_to_judge():
    assert API.with_output_limit({"max_output_tokens": 5}, 9) == {"max_output_tokens": 5}


def test_a_full_context_is_told_by_its_code():
    assert API.is_context_full(400, json.dumps({"error": {"code": "context_length_exceeded"}}))
    assert not API.is_context_full(400, "context_length_exceeded")
