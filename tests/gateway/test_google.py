import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidbench.gateway.providers.google import Google
from bidbench.ledger.events import Request
from bidbench.replay.api import ShownResult
from bidbench.simulator.dialects.google import GoogleDialect
from tests.gateway import streams
from tests.gateway.streams import judge, replies, seeded

DIALECT = GoogleDialect()
API = Google()
REQUEST = Request(
    1,
    "main",
    "/v1beta/models/m:streamGenerateContent?alt=sse",
    {
        "contents": [{"role": "user", "parts": [{"text": "Hi."}]}],
        "generationConfig": {"maxOutputTokens": 32_768},
    },
)


def last(reason="STOP"):
    return {"modelVersion": "m", "candidates": [{"finishReason": reason}]}


@seeded
@given(replies())
def test_a_stream_is_read_back_as_it_was_written(reply):
    assert streams.check_read_back(API, REQUEST, DIALECT, reply).cache_write == 0


@seeded
@given(replies())
def test_a_stream_cut_anywhere_is_an_error_with_unknown_output(reply):
    streams.check_every_cut(API, REQUEST, DIALECT, reply)


@seeded
@given(replies(), st.data())
def test_a_damaged_frame_gives_no_impossible_usage(reply, data):
    streams.check_damage(API, DIALECT, reply, data)


def test_thoughts_are_output_even_when_counted_after_the_stop_reason():
    counts = {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 800,
        "candidatesTokenCount": 50,
        "thoughtsTokenCount": 250,
    }
    summary = judge(API, REQUEST, [last(), {"usageMetadata": counts}]).summary
    assert (summary.outcome, summary.cache_read_tokens) == ("completed", 800)
    assert (summary.prompt_tokens, summary.output_tokens) == (1000, 300)


def test_a_connection_that_breaks_after_the_stop_reason_is_an_error():
    assert judge(API, REQUEST, [last()], hangup="reset").summary.outcome == "provider_error"


@pytest.mark.parametrize(
    ("frame", "outcome"),
    [
        (last("MAX_TOKENS"), "output_limit"),
        (last("RECITATION"), "refusal"),
        (last("MALFORMED_FUNCTION_CALL"), "completed"),
        (last("NOVELTY"), "unclassified"),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "refusal"),
        ({"error": {"code": 429}}, "rate_limited"),
    ],
)
def test_each_way_to_stop_has_its_outcome(frame, outcome):
    assert judge(API, REQUEST, [frame]).summary.outcome == outcome


@pytest.mark.parametrize(("ids", "first"), [("ab", "call-2"), ([None, None], "call-1")])
def test_a_result_belongs_to_the_call_with_its_id_or_else_in_its_place(ids, first):
    calls = [{"functionCall": {"id": id, "name": "t"}} for id in ids]
    result = {"functionResponse": {"id": ids[1], "name": "t", "response": {"error": "No."}}}
    contents = [{"role": "model", "parts": calls}, {"role": "user", "parts": [result]}]
    assert API.read_request(REQUEST.path, {"contents": contents}).results == (
        ShownResult(first, "No.", True),
    )


def test_the_wait_after_a_rate_limit_is_read_from_the_body():
    body = json.dumps({"error": {"details": [{"violations": []}, {"retryDelay": "12.5s"}]}})
    assert API.reset_s({}, body) == 12.5
    assert API.reset_s({"retry-after": "3"}, "busy") == 3
