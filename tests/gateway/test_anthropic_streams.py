"""The Messages API and Bedrock, from bytes through the real framing to the referee."""

import json
import random
from zlib import crc32

import anyio
import pytest

from bidbench.ledger import events
from bidbench.ledger.manifest import Traits
from bidbench.replay.referee import Referee
from bidbench.replay.result import conclude
from bidbench.replay.terms import Terms
from bidbench.simulator.dialects import anthropic, bedrock
from bidbench.suite.config import Budgets
from tests.live import LOW

SSE, AWS = anthropic.DIALECT(), bedrock.DIALECT()
both = pytest.mark.parametrize("dialect", [SSE, AWS], ids=["anthropic", "bedrock"])
LETTERS = 'ab \n\r"\\:\0\u00e9\u0085\u2028\ufeff\u4e2d\U0001f6a7'
JUNK = [None, True, -1, 0, 1.5, 10**30, float("nan"), "", "\ud800", "tool_use", [], [[]], {}]
COUNTS = {"input_tokens": 7, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}


def frames_of(parts, opening=COUNTS, closing=None):
    def delta(index, kind, **fields):
        return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}

    call = {"type": "tool_use", "id": "t1", "name": "javascript", "input": {}}
    arguments = json.dumps({"code": parts[-1][:50]}, ensure_ascii=False)
    return [
        {"type": "message_start", "message": {"model": LOW.model, "usage": dict(opening)}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(delta(0, "text_delta", text=part) for part in parts),
        {"type": "content_block_start", "index": 1, "content_block": call},
        *(delta(1, "input_json_delta", partial_json=p) for p in (arguments[:11], arguments[11:])),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": closing or {"output_tokens": 42},
        },
        {"type": "message_stop"},
    ]


def encode(dialect, frames, newline=b"\n"):
    """Characters go as UTF-8, unescaped, so that a chunk can end inside one."""
    texts = [json.dumps(f, ensure_ascii=False).encode(errors="backslashreplace") for f in frames]
    if dialect is AWS:
        return b"".join(map(bedrock.chunk, texts))
    return b"".join(newline.join([b": hi", b"event: e", b"data: " + t, b"", b""]) for t in texts)


def cut(data, size):
    """`size` gives each chunk's length in turn."""
    start = 0
    while start < len(data):
        yield data[start : (start := start + size())]


def asked(dialect):
    """A referee that has let a request through."""
    traits = Traits(tool_prefix="", max_result_length=1)
    referee = Referee(Terms(LOW, Budgets(), traits, dialect.protocol))
    body = {
        "model": LOW.model,
        "max_tokens": Budgets().output_tokens,
        "stream": True,
        "output_config": {"effort": LOW.effort},
        "tools": [{"name": "javascript"}],
        "messages": [{"role": "user", "content": "Go."}],
    }
    path = f"/model/{LOW.model}/invoke-with-response-stream" if dialect is AWS else "/v1/messages"
    referee.see(0, events.Prompt("Go.", ["javascript"]))
    referee.see(0, events.Request(1, "main", path, body))
    assert referee.meter.open
    return referee


def judge(dialect, chunks):
    referee = asked(dialect)
    referee.see(0, events.Response(1, 200, {}, None))

    async def arriving():
        for chunk in chunks:
            yield chunk

    async def read():
        try:
            async for frame in dialect.protocol.frames(arriving(), 16 << 20):
                referee.see(0, events.Frame(1, frame))
        except ValueError as error:
            return str(error)

    referee.see(0, events.Hangup(1, anyio.run(read)))
    return referee


@both
def test_any_chunking_gives_the_same_response(dialect):
    rng = random.Random(1)
    for longest in [1, 2, 3, 7, 64, 1000] * 10:
        parts = ["".join(rng.choices(LETTERS, k=rng.randrange(12))) for _ in range(4)]
        data = encode(dialect, frames_of(parts), rng.choice([b"\n", b"\r\n"]))
        referee = judge(dialect, cut(data, lambda n=longest: rng.randint(1, n)))
        reply = referee.conversations.steps[-1]
        assert (referee.ending, reply.text, reply.stop) == (None, "".join(parts), "tools")
        assert [call.arguments for call in reply.calls] == [{"code": parts[-1]}]
        assert (reply.usage.prompt, reply.usage.cache_read, reply.usage.output) == (327, 20, 42)


@both
def test_a_character_split_between_frames_is_joined(dialect):
    data = encode(dialect, frames_of(["a\ud83d", "\udea7b", "c"]))
    assert judge(dialect, [data]).conversations.steps[-1].text == "a\U0001f6a7bc"


@both
def test_a_4_mb_event_in_odd_chunks_arrives_whole(dialect):
    text = "\u4e2d\U0001f6a7x" * (1 << 19)
    referee = judge(dialect, cut(encode(dialect, frames_of([text])), lambda: 16_381))
    assert referee.ending is None
    assert crc32(referee.conversations.steps[-1].text.encode()) == crc32(text.encode())


@both
def test_a_stream_cut_anywhere_is_a_provider_error(dialect):
    data = encode(dialect, frames_of(["caf\u00e9"]))
    for end in range(0, len(data) - 2, 7):
        assert judge(dialect, [data[:end]]).ending.outcome == "provider_error", end


def spoil(value, rng):
    """Replaces or drops one part of a frame, at any depth."""
    if not isinstance(value, dict) or not value or rng.random() < 0.1:
        return rng.choice(JUNK)
    key = rng.choice(list(value))
    rest = {name: item for name, item in value.items() if name != key}
    return rest if rng.random() < 0.2 else rest | {key: spoil(value[key], rng)}


@both
def test_arbitrary_frames_never_crash_the_referee(dialect):
    rng, outcomes = random.Random(2), set()
    known = [*frames_of(["a", "b"]), {"type": "error", "error": {"type": "rate_limit_error"}}]
    for _ in range(600):
        frames = frames_of(["a", "b"])
        for _ in range(rng.randrange(3)):
            frames.insert(rng.randrange(len(frames)), rng.choice(known))
        frames = [spoil(frame, rng) if rng.random() < 0.2 else frame for frame in frames]
        summary = conclude(judge(dialect, [encode(dialect, frames)])).summary
        json.dumps(summary.model_dump(), allow_nan=False)
        assert all(n is None or n >= 0 for n in (summary.prompt_tokens, summary.output_tokens))
        outcomes.add(summary.outcome)
    assert outcomes >= {"provider_error", "rate_limited", "violation", "unclassified"}


@both
def test_damaged_bytes_never_crash_the_referee(dialect):
    rng, whole = random.Random(3), encode(dialect, frames_of(["caf\u00e9"]))
    outcomes = set()
    for _ in range(300):
        data = bytearray(whole)
        data[rng.randrange(len(data))] ^= rng.randrange(1, 256)
        outcomes.add(conclude(judge(dialect, [bytes(data)])).summary.outcome)
    # Only Bedrock has checksums.
    assert outcomes == {"provider_error"} if dialect is AWS else "provider_error" in outcomes


@pytest.mark.parametrize(
    ("opening", "closing", "tokens"),
    [
        ({"input_tokens": 0}, {"input_tokens": 9, "output_tokens": 4}, (9, 4)),
        ({"input_tokens": 9}, {"input_tokens": 0, "output_tokens": 4}, (9, 4)),
        ({"input_tokens": 0}, {"input_tokens": 0, "output_tokens": 0}, (None, None)),
        ({"input_tokens": 9, "output_tokens": 1}, {"other": 1}, (9, None)),
    ],
)
def test_what_an_endpoint_does_not_count_is_unknown(opening, closing, tokens):
    usage = (
        judge(SSE, [encode(SSE, frames_of(["a"], opening, closing))]).conversations.steps[-1].usage
    )
    assert (usage.prompt, usage.output) == tokens


@pytest.mark.parametrize(
    ("status", "kind", "said", "outcome", "reset_s"),
    [
        (429, "throttlingException", "Too many requests, please wait.", "rate_limited", 60),
        (429, "throttlingException", "Too many tokens per day, please wait.", "rate_limited", None),
        (
            400,
            "validationException",
            "Input is too long for requested model.",
            "client_limit",
            None,
        ),
        (408, "modelTimeoutException", "Timed out.", "provider_error", None),
        (424, "modelStreamErrorException", "Failed.", "provider_error", None),
        (503, "serviceUnavailableException", "Unavailable.", "provider_error", None),
    ],
)
def test_a_bedrock_error_means_the_same_as_a_status_and_as_a_frame(
    status, kind, said, outcome, reset_s
):
    refused = asked(AWS)
    refused.see(0, events.Response(1, status, {}, json.dumps({"message": said})))
    broken = judge(AWS, [encode(AWS, frames_of(["a"])[:3]), bedrock.exception(kind, said)])
    for ending in (refused.ending, broken.ending):
        assert (ending.outcome, ending.reset_s) == (outcome, reset_s)


@pytest.mark.parametrize(
    "data",
    [
        b"<html>Sign in to the network</html>",
        bedrock.message({":message-type": "event", ":event-type": "chunk"}, {"bytes": 7}),
        bedrock.message({":message-type": "error", ":error-code": "InternalFailure"}, None),
    ],
)
def test_what_is_no_frame_of_bedrocks_is_a_provider_error(data):
    whole = encode(AWS, frames_of(["a"]))
    assert judge(AWS, [data, whole]).ending.outcome == "provider_error"
