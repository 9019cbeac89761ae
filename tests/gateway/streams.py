"""Streams for the readers of each API, and what any reader must make of them."""

import json

from hypothesis import settings
from hypothesis import strategies as st

from bidbench.gateway.providers.chat_completions import LAST_FRAME
from bidbench.ledger import events
from bidbench.ledger.manifest import Traits
from bidbench.replay.api import ParsedRequest
from bidbench.replay.result import replay
from bidbench.replay.terms import Terms
from bidbench.shapes import MalformedError
from bidbench.simulator.script import Reply
from bidbench.suite.config import Budgets, Setting

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
ASKED = ParsedRequest("m", None, 32_768, True, (), ("Hi.",), ())
_COUNTS = st.integers(0, 30_000)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@st.composite
def replies(draw):
    read, write = draw(_COUNTS), draw(_COUNTS)
    calls = st.tuples(st.just("tool"), st.dictionaries(st.text(max_size=3), _JSON, max_size=2))
    return Reply(
        text=draw(st.text(max_size=120)),
        thinking=draw(st.text(max_size=60)),
        calls=tuple(draw(st.lists(calls, max_size=3))),
        prompt_tokens=read + write + draw(_COUNTS) + 1,
        cache_read_tokens=read,
        cache_write_tokens=write,
        output_tokens=draw(_COUNTS),
    )


def frames_of(dialect, reply):
    stream = dialect.stream(reply, ASKED)
    sent = [*stream.opening, *(each for block in stream.blocks for each in block), *stream.closing]
    payloads = (each.partition(b"data: ")[2].decode().strip() for each in sent if each)
    return [each if each == LAST_FRAME else json.loads(each) for each in payloads]


def payload(frame):
    return frame if frame == LAST_FRAME else json.dumps(frame)


def judge(protocol, request, frames, hangup=None):
    """One response to `request`, as the referee sees it."""
    setting = Setting(name="s", effort="default", version="1.0.0", model="m")
    rules = Terms(setting, Budgets(), Traits(tool_prefix="", max_result_length=9), protocol)
    seen = [
        events.Prompt("Hi.", []),
        request,
        events.Response(1, 200, {}),
        *(events.Frame(1, payload(frame)) for frame in frames),
        events.Hangup(1, hangup),
        events.Stop("done"),
    ]
    return replay([events.Entry(0, "agent", event) for event in seen], {"agent": rules})


def check_read_back(protocol, request, dialect, reply):
    step = judge(protocol, request, frames_of(dialect, reply)).transcript.steps[1]
    assert (step.text, step.thinking) == (reply.text, reply.thinking)
    assert [(call.name, call.arguments) for call in step.calls] == list(reply.calls)
    assert step.stop == ("tools" if reply.calls else "end")
    assert (step.usage.prompt, step.usage.output) == (reply.prompt_tokens, reply.output_tokens)
    assert step.usage.cache_read == reply.cache_read_tokens
    return step.usage


def check_every_cut(protocol, request, dialect, reply):
    frames = frames_of(dialect, reply)
    for kept in range(len(frames)):
        summary = judge(protocol, request, frames[:kept]).summary
        assert (summary.outcome, summary.output_tokens) == ("provider_error", None)


def check_damage(protocol, dialect, reply, data):
    """With any one value replaced, a reader refuses the frame or keeps its usage possible."""
    frames, reading = frames_of(dialect, reply), protocol.reading()
    holder, key = frames, -1 - (frames[-1] == LAST_FRAME)
    while isinstance(inner := holder[key], dict | list) and inner and data.draw(st.integers(0, 5)):
        keys = list(inner) if isinstance(inner, dict) else range(len(inner))
        holder, key = inner, data.draw(st.sampled_from(keys))
    holder[key] = data.draw(_JSON)
    try:
        for frame in frames:
            reading.feed(payload(frame))
    except MalformedError:
        return
    usage = reading.usage
    assert 0 <= usage.cache_read + usage.cache_write <= (usage.prompt or 0)
    assert usage.output is None or (type(usage.output) is int and usage.output >= 0)
