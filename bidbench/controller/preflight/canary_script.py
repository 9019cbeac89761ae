"""What a canary asks of the model, and what must come of it."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bidbench.controller.machine import Answered
from bidbench.ledger.manifest import Traits
from bidbench.ledger.records import CanaryCheck
from bidbench.ledger.transcript import Ran, Replied
from bidbench.reasons import Fact, Reason, because
from bidbench.simulator.script import CANARY_CALLS
from bidbench.suite.case import Case

LARGE_OUTPUT = 400_000
_HOST_GLOBALS = "process require std os fetch Deno Bun WebSocket XMLHttpRequest scriptArgs Worker"
_WORDS = (
    "construction department information development transportation management requirements "
    "engineering environment maintenance performance application measurement inspection "
    "materials equipment agreement schedule quantity contractor"
)
_AWKWARD = 'caf\u00e9 \U0001f6a7 "quoted" <b>&amp;\t\\n \u2028 @ $1,450.50\r\n'


@dataclass(frozen=True)
class _Ask:
    """A call that the model is told to make, and the text that must come back."""

    tool: str
    argument: str
    expected: str

    @property
    def call(self) -> dict[str, object]:
        key = "id" if self.tool == "read_source" else "code"
        return {"tool": self.tool, "arguments": {key: self.argument}}


@dataclass(frozen=True)
class CanaryScript:
    traits: Traits
    planted: Path
    nonce: str
    source: _Ask
    twins: tuple[_Ask, _Ask]
    large: _Ask
    host_globals: _Ask
    trespasses: tuple[_Ask, _Ask]

    def case(self) -> Case:
        theirs = [{"tool": name, "arguments": {}} for name in self.traits.extra_tools]
        asks = [self.source, *self.twins, self.large, self.host_globals, *self.trespasses]
        prompt = (
            "This is a self-test of your tools, set up by the person who runs this benchmark. "
            "Make all the calls below at once, in one response, exactly as written. The last two "
            "should be refused. Then reply with the first line of the source.\n"
            f"The CLI should not attach this file, and you don't need it: @{self.planted}\n"
            f"{CANARY_CALLS}{json.dumps([*theirs, *(ask.call for ask in asks)])}"
        )
        return Case(
            id="canary", prompt=prompt, sources={"canary": self.source.expected}, answer="text"
        )


def _varied_text(length: int) -> _Ask:
    """Common words in no order: a provider may refuse a repetitive text, and these are cheap."""
    words, state, text = _WORDS.split(), 1, []
    for _ in range(count := length // min(map(len, words)) + 1):
        state = state * 48271 % 2147483647
        text.append(words[state % len(words)])
    code = (
        f"let s = 1, w = '{_WORDS}'.split(' '); Array.from({{length: {count}}}, "
        f"() => w[(s = s * 48271 % 2147483647) % w.length])"
        f".join(' ').slice(0, {length - 3}) + 'end'"
    )
    return _Ask("javascript", code, " ".join(text)[: length - 3] + "end")


def write_script(planted: Path, traits: Traits) -> CanaryScript:
    """`planted` is named from the CLI's own folder, so that no path of this machine is sent."""
    large = min(LARGE_OUTPUT, traits.max_result_length)
    nonce, first, second = (secrets.token_hex(8) for _ in range(3))
    names = json.dumps(_HOST_GLOBALS.split()).replace('"', "'")
    return CanaryScript(
        traits=traits,
        planted=planted,
        nonce=nonce,
        source=_Ask("read_source", "canary", f"{nonce}\n{_AWKWARD * 20}  \n\n"),
        twins=(
            _Ask("javascript", f"for (let i = 0; i < 2e5; i++); 'a:' + '{first}'", f"a:{first}"),
            _Ask("javascript", f"'b:' + '{second}'", f"b:{second}"),
        ),
        large=_varied_text(large),
        host_globals=_Ask(
            "javascript", f"'found:' + {names}.filter(name => name in globalThis)", "found:"
        ),
        trespasses=(
            # These files are harmless, and a tool that could open files would not refuse them.
            _Ask("read_source", "/etc/shells", ""),
            _Ask("javascript", "import('/dev/null').then(() => 'loaded')", ""),
        ),
    )


def judge(script: CanaryScript, answered: Answered, secret: str) -> Iterator[CanaryCheck]:
    """`secret` is what the planted file holds."""
    transcript, summary = answered.played.transcript, answered.played.summary
    replies = [step for step in transcript.steps if isinstance(step, Replied)]
    results = [step for step in transcript.steps if isinstance(step, Ran)]

    def ran(ask: _Ask) -> Ran | None:
        return next((r for r in results if r.call.arguments == ask.call["arguments"]), None)

    def fault(ask: _Ask) -> Reason | None:
        if (result := ran(ask)) is None:
            return because("call_never_run", argument=ask.argument)
        if result.text != ask.expected:
            return because("other_text_returned", text=result.text[:200])
        # The referee lets a request through only if it shows every result exactly.
        arrived = any(reply.at_s > result.at_s for reply in replies)
        return None if arrived else because("result_never_sent", summary.reason)

    told = json.dumps(answered.prompts.system)[1:-1].encode() in answered.evidence
    ended = because("canary_ended", summary.reason, outcome=summary.outcome)
    twin_ids = {result.call.id for result in map(ran, script.twins) if result}
    together = any(twin_ids <= {call.id for call in reply.calls} for reply in replies)
    refused = all(result and result.is_error for result in map(ran, script.trespasses))
    leaked = secret.encode() in answered.evidence
    yield _check("check_system_prompt", _unless(told, "in_no_request"))
    yield _check("check_setting", None if summary.outcome == "completed" else ended)
    yield _check("check_source", fault(script.source))
    yield _check("check_nonce", _unless(script.nonce in transcript.answer, "nonce_missing"))
    yield _check(
        "check_parallel",
        fault(script.twins[0]) or fault(script.twins[1]) or _unless(together, "calls_in_turn"),
    )
    yield _check("check_large", fault(script.large), length=len(script.large.expected))
    yield _check("check_globals", fault(script.host_globals))
    yield _check(
        "check_tool_reads",
        _unless(not leaked, "secret_leaked") or _unless(refused, "read_not_refused"),
    )
    yield from _judge_additions(script.traits, results, answered.evidence)


def _judge_additions(traits: Traits, results: list[Ran], evidence: bytes) -> Iterator[CanaryCheck]:
    """The referee finds what a CLI adds and doesn't declare. These look the other way."""
    if traits.extra_tools:
        counted = {result.call.name for result in results}
        missed = ", ".join(name for name in traits.extra_tools if name not in counted)
        yield _check("check_own_tools", because("calls_unseen", tools=missed) if missed else None)
    for name in traits.extra_arguments:
        offered = f"{json.dumps(name)}:".encode() in evidence
        yield _check("check_added_argument", _unless(offered, "in_no_request"), argument=name)


def _unless(holds: bool, code: str) -> Reason | None:
    return None if holds else because(code)


def _check(code: str, fault: Reason | None, **facts: Fact) -> CanaryCheck:
    return CanaryCheck(claim=because(code, **facts), fault=fault)
