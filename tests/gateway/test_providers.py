"""What real providers send, each with what it means, and when a request is sent again."""

import json
from dataclasses import replace
from pathlib import Path

import anyio
import pytest

from bidbench.gateway.providers import providers
from bidbench.ledger import events
from bidbench.ledger.manifest import Traits
from bidbench.replay.failures import Resending
from bidbench.replay.referee import Referee
from bidbench.replay.result import conclude, replay
from bidbench.replay.terms import Terms
from bidbench.suite.config import Budgets
from tests.live import LOW

RECORDED = Path(__file__).parents[3] / "shared" / "data" / "streams"
APIS = {provider.name: provider() for provider in providers()}
SETTING = LOW.model_copy(update={"model": "m", "effort": "default"})
_MESSAGES = {"max_tokens": 32768, "messages": [{"role": "user", "content": "Hi."}]}
REQUESTS = {
    "anthropic": ("/v1/messages", _MESSAGES),
    "bedrock": ("/model/m/invoke-with-response-stream", _MESSAGES),
    "openai": ("/v1/responses", {"max_output_tokens": 32768, "input": _MESSAGES["messages"]}),
    "google": (
        "/v1beta/models/m:streamGenerateContent?alt=sse",
        {
            "generationConfig": {"maxOutputTokens": 32768},
            "contents": [{"role": "user", "parts": [{"text": "Hi."}]}],
        },
    ),
}


def terms_of(api, resending=None, served=()):
    setting = SETTING.model_copy(update={"served_as": served})
    traits = Traits(tool_prefix="", max_result_length=9)
    return Terms(setting, Budgets(), traits, APIS[api], resending=resending)


def opening(api):
    path, body = REQUESTS[api]
    request = events.Request(1, "main", path, body | {"model": "m", "stream": True})
    return [events.Prompt("Hi.", []), request]


def frames_in(api, data):
    async def chunks():
        for start in range(0, len(data), 97):
            yield data[start : start + 97]

    async def read():
        return [frame async for frame in APIS[api].frames(chunks(), 1 << 24)]

    return anyio.run(read)


def heard(api, status, body, headers=None, **terms):
    """`body` is an error's, the bytes of a stream, or its frames."""
    if isinstance(body, list):
        body = b"".join(b"data: %b\n\n" % json.dumps(frame).encode() for frame in body)
    if status == 200:
        frames = [events.Frame(1, frame) for frame in frames_in(api, body)]
        answer = [events.Response(1, 200, {}), *frames, events.Hangup(1)]
    else:
        text = body if isinstance(body, str) else json.dumps(body)
        answer = [events.Response(1, status, headers or {}, text)]
    referee = Referee(terms_of(api, **terms))
    for event in [*opening(api), *answer]:
        referee.see(0, event)
    return referee


def error(**fields):
    return {"type": "error", "error": fields}


def message(reason):
    start = {"type": "message_start", "message": {"model": "m"}}
    stop = {"type": "message_delta", "delta": {"stop_reason": reason}}
    return [start, stop, {"type": "message_stop"}]


def response(*frames, **ending):
    created = {"type": "response.created", "response": {"model": "m"}}
    return [
        created,
        *frames,
        *([{"type": "response.completed", "response": ending}] * bool(ending)),
    ]


def candidate(reason):
    return [{"modelVersion": "m", "candidates": [{"finishReason": reason}]}]


def quota(id):
    details = [{"violations": [{"quotaId": id}]}, {"retryDelay": "7s"}]
    return {"error": {"code": 429, "details": details}}


FILTERED = error(type="invalid_request_error", message="Output blocked by content filtering policy")
TRY_AGAIN = error(code="rate_limit_exceeded", message="Please try again in 1.574s.")
BARE = b'data: {"modelVersion":"m"}\r\n\r\n' + json.dumps(quota("PerMinute"), indent=2).encode()


@pytest.mark.parametrize(
    ("api", "status", "body", "outcome", "resent"),
    [
        ("anthropic", 400, FILTERED, "refusal", False),
        ("anthropic", 200, [FILTERED], "refusal", False),
        ("anthropic", 200, message("server_timeout"), "provider_error", False),
        (
            "anthropic",
            400,
            error(message="Your credit balance is too low"),
            "account_failed",
            False,
        ),
        ("anthropic", 401, error(message="OAuth token has expired."), "account_failed", False),
        (
            "anthropic",
            400,
            error(message="This model's maximum context length is 4096"),
            "client_limit",
            False,
        ),
        (
            "anthropic",
            200,
            [message("")[0], error(type="overloaded_error")],
            "provider_error",
            True,
        ),
        ("anthropic", 200, b"<html>Bad gateway</html>", "provider_error", True),
        ("bedrock", 429, {"message": "Too many requests"}, "rate_limited", True),
        ("bedrock", 429, {"message": "Too many tokens per day"}, "rate_limited", False),
        (
            "openai",
            400,
            error(message="This model's maximum context length is 4096"),
            "client_limit",
            False,
        ),
        ("openai", 200, response(TRY_AGAIN), "rate_limited", True),
        ("openai", 200, response(error(code="slow_down")), "rate_limited", True),
        ("openai", 200, response(error(code="insufficient_quota")), "account_failed", False),
        ("openai", 429, error(type="insufficient_quota"), "account_failed", False),
        ("openai", 200, response(error(code="cyber_policy")), "refusal", False),
        ("openai", 400, error(code="bio_policy"), "refusal", False),
        ("openai", 403, error(code="misalignment_policy_violation"), "refusal", False),
        ("openai", 400, error(code="invalid_prompt"), "refusal", False),
        ("google", 200, candidate("MALFORMED_RESPONSE"), "provider_error", False),
        ("google", 499, {"error": {"code": 499, "status": "CANCELLED"}}, "provider_error", True),
        ("anthropic", 409, error(type="api_error"), "provider_error", True),
        ("google", 200, candidate("OTHER"), "provider_error", False),
        ("google", 200, candidate("ESCALATION"), "refusal", False),
        ("google", 200, candidate("CONTINUATION"), "output_limit", False),
        ("google", 200, BARE, "rate_limited", True),
        ("google", 429, quota("GenerateRequestsPerDayPerProjectPerModel"), "rate_limited", False),
    ],
)
def test_each_error_has_its_outcome(api, status, body, outcome, resent):
    assert heard(api, status, body).ending.outcome == outcome
    assert (heard(api, status, body, resending=Resending(300)).ending is None) == resent


@pytest.mark.parametrize(
    ("api", "status", "body", "headers", "reset_s"),
    [
        ("openai", 200, response(TRY_AGAIN), None, 1.574),
        ("openai", 429, error(message="Please try again in 1m2.5s"), None, 62.5),
        ("openai", 429, error(message="Please try again in 20ms"), None, 0.02),
        ("openai", 429, "", {"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ("google", 200, BARE, None, 7),
        ("google", 429, quota("GenerateRequestsPerDayPerProjectPerModel"), None, None),
    ],
)
def test_the_providers_wait_is_read_wherever_it_is(api, status, body, headers, reset_s):
    assert heard(api, status, body, headers).ending.reset_s == reset_s


def test_an_unknown_stop_is_quoted():
    ending = heard("google", 200, candidate("NOVELTY")).ending
    assert (ending.outcome, "NOVELTY" in str(ending.reason)) == ("unclassified", True)


@pytest.mark.parametrize(
    ("api", "frames"), [("anthropic", message("pause_turn")), ("openai", response(end_turn=False))]
)
def test_a_turn_that_the_provider_pauses_goes_on(api, frames):
    referee = heard(api, 200, frames)
    referee.see(0, replace(opening(api)[1], id=2))
    assert (referee.ending, list(referee.meter.open)) == (None, [2])


def test_the_final_answer_is_graded_and_commentary_stays_on_record():
    def said(phase, text):
        item = {
            "type": "message",
            "phase": phase,
            "content": [{"type": "output_text", "text": text}],
        }
        return {"type": "response.output_item.done", "item": item}

    frames = response(said("commentary", "Maybe 1. "), said("final_answer", "2"), id="r")
    transcript = conclude(heard("openai", 200, frames)).transcript
    assert (transcript.answer, transcript.steps[-1].text) == ("2", "Maybe 1. 2")


@pytest.mark.parametrize(
    ("api", "frames"),
    [
        ("openai", response(usage={"input_tokens": 0, "output_tokens": 0})),
        ("google", [candidate("STOP")[0] | {"usageMetadata": {"promptTokenCount": 0}}]),
    ],
)
def test_usage_of_all_zeros_is_unknown(api, frames):
    referee = heard(api, 200, frames)
    referee.see(0, events.Stop("done"))
    summary = conclude(referee).summary
    assert (summary.outcome, summary.cost_usd, summary.prompt_tokens) == ("completed", None, None)


def test_a_fallback_to_another_model_is_seen():
    block = {"type": "fallback", "from": {"model": "m"}, "to": {"model": "other"}}
    frames = message("end_turn")
    frames.insert(1, {"type": "content_block_start", "index": 0, "content_block": block})
    assert heard("anthropic", 200, frames).ending.outcome == "violation"


def after(*timed, limit_s=300):
    entries = [events.Entry(0, "agent", event) for event in opening("anthropic")]
    entries += [events.Entry(at_s, "agent", event) for at_s, event in timed]
    return replay(entries, {"agent": terms_of("anthropic", Resending(limit_s))})


def answer(at_s):
    frames = (events.Frame(1, json.dumps(frame)) for frame in message("end_turn"))
    return [(at_s, event) for event in (events.Response(1, 200, {}), *frames, events.Stop("done"))]


def test_a_wait_longer_than_the_deadline_is_no_part_of_it():
    limited = events.Response(1, 429, {"retry-after": "290"})
    summary = after((5, limited), (400, events.Sent(1)), *answer(403)).summary
    assert (summary.outcome, summary.elapsed_s, summary.model_s, summary.waited_s) == (
        "completed",
        3,
        3,
        400,
    )


def test_errors_are_borne_for_a_minute_and_a_rate_limit_for_max_pause():
    def tries(response, limit_s=300):
        failures = [[(n * 10, response), (n * 10 + 10, events.Sent(1))] for n in range(60)]
        return after(*(entry for pair in failures for entry in pair), limit_s=limit_s).summary

    down = tries(events.Response(1, 503, {}))
    assert (down.outcome, down.resends, "sent 11 times" in down.detail) == (
        "provider_error",
        10,
        True,
    )
    limited = events.Response(1, 429, {"retry-after": "10"})
    assert [tries(limited, limit_s).resends for limit_s in (0, 35, 300)] == [0, 3, 30]


@pytest.mark.parametrize("before", [[], answer(1)[:2], answer(1)[:3], answer(1)[:4]])
def test_the_audit_sees_a_request_sent_again_that_had_not_failed(before):
    assert after(*before, (2, events.Sent(1))).impossible


@pytest.mark.skipif(not RECORDED.is_dir(), reason="the recorded streams are not here")
def test_recorded_responses_give_what_was_read_from_them_independently():
    recorded = json.loads((RECORDED / "expected.json").read_text())
    errors = {}
    for name, wanted in recorded.items():
        data, api = (RECORDED / name).read_bytes(), wanted["api"]
        body = data if wanted["status"] == 200 else data.decode()
        referee = heard(api, wanted["status"], body, served=(wanted.get("model"),))
        if wanted["status"] != 200 or wanted.get("error"):
            errors[name] = referee.ending.outcome
            continue
        if "iterations" in wanted:
            # The provider bills its compaction too, which the top-level counts leave out.
            wanted |= {"prompt": 181 + 100 + 55_096, "cache_read": 55_096, "output": 8 + 83}
        [_, step] = conclude(referee).transcript.steps
        calls = [[call.name, call.arguments] for call in step.calls]
        found = {"model": referee.meter.served_model, "text": step.text, "calls": calls}
        found |= {
            key: getattr(step.usage, key)
            for key in ("prompt", "cache_read", "cache_write", "output")
        }
        assert found == {key: wanted[key] for key in found}, name
        assert step.stop in ("end", "tools", "refusal", "max_tokens"), name
    assert sorted(errors.values()) == [
        *["account_failed"] * 4,
        *["client_limit"] * 2,
        "rate_limited",
    ]
