import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidbench.controller.plan import Choices, choose_config
from bidbench.controller.resolve import live_endpoints
from bidbench.errors import InputError
from bidbench.gateway.providers.chat_completions import LAST_FRAME, PATH, ChatCompletions
from bidbench.ledger.events import Request
from bidbench.simulator.dialects.chat_completions import ChatCompletionsDialect
from tests.gateway import streams
from tests.gateway.streams import judge, payload, replies, seeded

DIALECT = ChatCompletionsDialect()
API = ChatCompletions()
BODY = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "Hi."}]}
REQUEST = Request(1, "main", PATH, BODY | {"max_tokens": 32_768})
USAGE = {"model": "m", "choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": 7}}


def chunk(finish=None, **delta):
    return {"model": "m", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def piece(index=None, id=None, **function):
    return {"index": index, "id": id, "function": function}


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


@seeded
@given(st.lists(st.integers(), min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_the_pieces_of_calls_may_come_in_turns(values, rng):
    queues = [
        [
            piece(n, f"c{n}"),
            piece(n, name=f"t{n}"),
            *(piece(n, arguments=c) for c in f'{{"v":{v}}}'),
        ]
        for n, v in enumerate(values)
    ]
    frames = []
    while left := [queue for queue in queues if queue]:
        frames.append(chunk(tool_calls=[rng.choice(left).pop(0)]))
    step = judge(API, REQUEST, [*frames, chunk("tool_calls"), LAST_FRAME]).transcript.steps[1]
    assert sorted((call.id, call.name, call.arguments) for call in step.calls) == [
        (f"c{n}", f"t{n}", {"v": v}) for n, v in enumerate(values)
    ]


def test_whole_calls_need_no_index_and_the_reason_may_be_stop():
    calls = [piece(id=name, name=name, arguments="{}") for name in "ab"]
    step = judge(API, REQUEST, [chunk("stop", tool_calls=calls), LAST_FRAME]).transcript.steps[1]
    assert ([call.name for call in step.calls], step.stop) == (["a", "b"], "tools")


@pytest.mark.parametrize("broken", [piece(0, name="t"), piece(0, "c", arguments="{}")])
def test_a_call_without_an_id_or_a_name_is_the_providers_fault(broken):
    frames = [chunk(tool_calls=[broken]), chunk("tool_calls"), LAST_FRAME]
    assert judge(API, REQUEST, frames).summary.outcome == "provider_error"


@pytest.mark.parametrize(
    ("finish", "outcome"),
    [
        ("stop", "completed"),
        ("length", "output_limit"),
        ("repetition", "output_limit"),
        ("content_filter", "refusal"),
        ("abort", "provider_error"),
        ("error", "provider_error"),
        ("novel", "unclassified"),
    ],
)
def test_the_usage_that_follows_a_finish_reason_is_counted(finish, outcome):
    summary = judge(API, REQUEST, [chunk(content="A"), chunk(finish), USAGE, LAST_FRAME]).summary
    assert (summary.outcome, summary.prompt_tokens, summary.output_tokens) == (outcome, 90, 7)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_usage_that_a_server_does_not_count_is_unknown(usage):
    summary = judge(
        API, REQUEST, [chunk("stop", content="A") | {"usage": usage}, LAST_FRAME]
    ).summary
    assert (summary.outcome, summary.prompt_tokens, summary.output_tokens) == (
        "completed",
        None,
        None,
    )


def test_thinking_is_read_under_either_name_and_only_once():
    frames = [
        chunk(reasoning="a"),
        chunk(reasoning_content="b"),
        chunk(reasoning="c", reasoning_content="c", content=None),
        chunk("stop", content="D"),
        LAST_FRAME,
    ]
    step = judge(API, REQUEST, frames).transcript.steps[1]
    assert (step.thinking, step.text) == ("abc", "D")


@pytest.mark.parametrize(
    ("frame", "has_output"),
    [
        (chunk(role="assistant", content=""), False),
        (chunk("error", content="") | {"error": {"code": 502}}, False),
        (chunk(reasoning_details=[{"type": "reasoning.encrypted"}]), True),
        (chunk(tool_calls=[piece(0, "c")]), True),
        (chunk("stop"), True),
    ],
)
def test_a_request_is_sent_again_only_before_output(frame, has_output):
    (reading := API.reading()).feed(payload(frame))
    assert reading.has_output == has_output


@pytest.mark.parametrize(
    ("frame", "outcome"),
    [
        ({"error": {"code": 400, "type": "BadRequestError"}}, "provider_error"),
        ({"error": {"code": 429}}, "rate_limited"),
        ({"error": {"code": 402}}, "account_failed"),
        ({"error": "Out of memory"}, "provider_error"),
        (chunk("error", content="") | {"error": {"code": "server_error"}}, "provider_error"),
        ({"choices": [{"error": {"code": 429}}]}, "rate_limited"),
        (chunk(content="") | {"model": ""}, "provider_error"),
        (chunk("stop", refusal="No."), "refusal"),
    ],
)
def test_an_error_in_the_stream_is_told_by_its_code(frame, outcome):
    assert judge(API, REQUEST, [chunk(content="A"), frame, LAST_FRAME]).summary.outcome == outcome


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (400, {"type": "exceed_context_size_error"}, "context"),
        (400, {"message": "This model's maximum context length is 4096 tokens."}, "context"),
        (403, {"metadata": {"reasons": ["x"], "flagged_input": "y"}}, "refusal"),
        (402, {"metadata": {"limit_source": "openrouter_in_flight_budget"}}, "rate_limit"),
        (402, {"message": "Insufficient credits"}, "account"),
        (404, "model not found", None),
    ],
)
def test_each_servers_errors_are_told_apart(status, error, kind):
    assert API.failure_kind(status, json.dumps({"error": error})) == kind


def endpoint(url):
    """Nothing is sent."""
    return live_endpoints(choose_config(Choices(models=["qwen3"], base_url=url)), False)[
        "qwen3/default"
    ]


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_written_as_any_guide_gives_it(ending):
    assert endpoint(f"http://127.0.0.1:8080{ending}").url == "http://127.0.0.1:8080/v1"


def test_a_key_goes_only_to_the_server_that_it_is_for(monkeypatch):
    local, router = "http://127.0.0.1:8080", "https://openrouter.ai/api/v1"
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("CHAT_COMPLETIONS_API_KEY", "for-mine")
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
    with pytest.raises(InputError, match="Set OPENROUTER_API_KEY"):
        endpoint(router)
    monkeypatch.setenv("OPENROUTER_API_KEY", "for-router")
    assert (endpoint(local).secret, endpoint(router).secret) == ("for-mine", "for-router")
    monkeypatch.delenv("CHAT_COMPLETIONS_API_KEY")
    assert not endpoint(local).secret.startswith("for-")


def test_an_open_model_needs_an_address():
    with pytest.raises(InputError, match="qwen3: give its server's address with --base-url"):
        endpoint(None)
