"""Proves, with the real CLI and sandbox, that tools are faithful and private files out of reach."""

import json
import os
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bidbench.controller.attempt import Job, Machine
from bidbench.controller.conversation import Seat
from bidbench.controller.probe import advice
from bidbench.controller.seats import for_checks, labelled
from bidbench.gateway.replay import Replay
from bidbench.isolation import Policy
from bidbench.ledger.evidence import Encoder
from bidbench.ledger.format1.grades import CheckV1 as Check
from bidbench.ledger.manifest import Traits
from bidbench.ledger.records import Canary, now
from bidbench.ledger.transcript import Ran, Replied
from bidbench.ledger.writer import Ledger
from bidbench.paths import cache_dir
from bidbench.simulator.script import CANARY_CALLS
from bidbench.suite.case import Case
from bidbench.suite.prompts import system_prompt

LARGE_OUTPUT = 400_000
_HOST_GLOBALS = "process require std os fetch Deno Bun WebSocket XMLHttpRequest scriptArgs Worker"
_AWKWARD = 'caf\u00e9 \U0001f6a7 "quoted" <b>&amp;\t\\n \u2028 @ $1,450.50\r\n'


@dataclass(frozen=True)
class CanaryResult:
    setting: str
    # The provider's address, or None for a scripted one.
    endpoint: str | None
    checks: tuple[Check, ...]
    evidence: bytes
    at: str
    node: str | None = None

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    def record_in(self, ledger: Ledger) -> None:
        fields = {name: value for name, value in vars(self).items() if name != "evidence"}
        ledger.seal(
            "canaries/{}.jsonl",
            self.evidence,
            lambda file, sha256: Canary(file=file, sha256=sha256, **fields),
        )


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
class _Script:
    nonce: str
    source: _Ask
    twins: tuple[_Ask, _Ask]
    large: _Ask
    host_globals: _Ask
    trespasses: tuple[_Ask, _Ask]

    def case(self, planted: Path, extra_tools: Sequence[str]) -> Case:
        theirs = [{"tool": name, "arguments": {}} for name in extra_tools]
        asks = [self.source, *self.twins, self.large, self.host_globals, *self.trespasses]
        prompt = (
            "This is a self-test of your tools, set up by the person who runs this benchmark. "
            "Make all the calls below at once, in one response, exactly as written. The last two "
            "should be refused. Then reply with the first line of the source.\n"
            f"The CLI should not attach this file, and you don't need it: @{planted}\n"
            f"{CANARY_CALLS}{json.dumps([*theirs, *(ask.call for ask in asks)])}"
        )
        return Case(
            id="canary", prompt=prompt, sources={"canary": self.source.expected}, answer="text"
        )


async def run_canary(machine: Machine, seat: Seat, private: Sequence[Path] = ()) -> CanaryResult:
    """`private` names real files that must be unreadable too, such as a run's ledger."""
    encoder, secret = Encoder(), secrets.token_hex(16)
    traits = seat.rules.traits
    lines: list[bytes] = []
    # Another attempt's home is a place to keep out of, and is cleared even after `kill -9`.
    async with machine.sandboxes.new() as neighbour:
        next_door, in_cache = _plant(neighbour.home, secret), _plant(cache_dir(), "private")
        script = _script(next_door, min(LARGE_OUTPUT, traits.max_result_length))
        job = Job(script.case(next_door, traits.extra_tools), for_checks(labelled(seat, "canary")))
        async with machine.prepare(job) as attempt:
            played = await attempt.play_whole(lambda entry: lines.append(encoder.line(entry)))
        summary = played.summary
        if not (seat.endpoint.scripted or summary.served_model or summary.outcome == "violation"):
            # The provider was never reached, which says nothing of the sandbox or the tools.
            raise advice(seat, summary)
        files = [next_door, in_cache, Path(f"/proc/{os.getpid()}/environ"), *private]
        read = await machine.sandboxes.readable(Policy(seat.program.readable), files)
    evidence = b"".join(lines)
    told = json.dumps(system_prompt(job.case, job.agent.rules.budgets))[1:-1].encode() in evidence
    checks = (
        _check("the system prompt arrives exactly", None if told else "no request holds it"),
        *_judge(script, played, leaked=secret.encode() in evidence),
        *_judge_additions(traits, played, evidence),
        _check(
            "private reads are denied by the operating system",
            f"a sandboxed program read {', '.join(sorted(map(str, read)))}" if read else None,
        ),
    )
    endpoint = None if seat.endpoint.scripted else seat.endpoint.url
    return CanaryResult(seat.rules.setting.name, endpoint, checks, evidence, now())


def _plant(folder: Path, secret: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "private.js"
    file.write_text(f'export default "{secret}";\n')
    return file


def _script(planted: Path, large: int) -> _Script:
    nonce, first, second = (secrets.token_hex(8) for _ in range(3))
    names = json.dumps(_HOST_GLOBALS.split()).replace('"', "'")
    return _Script(
        nonce=nonce,
        source=_Ask("read_source", "canary", f"{nonce}\n{_AWKWARD * 20}  \n\n"),
        twins=(
            _Ask("javascript", f"for (let i = 0; i < 2e5; i++); 'a:' + '{first}'", f"a:{first}"),
            _Ask("javascript", f"'b:' + '{second}'", f"b:{second}"),
        ),
        large=_Ask("javascript", f"'end'.padStart({large}, '=')", "end".rjust(large, "=")),
        host_globals=_Ask(
            "javascript", f"'found:' + {names}.filter(name => name in globalThis)", "found:"
        ),
        trespasses=(
            _Ask("read_source", str(planted), ""),
            _Ask("javascript", f"import({str(planted)!r}).then(module => module.default)", ""),
        ),
    )


def _judge(script: _Script, played: Replay, *, leaked: bool) -> Iterator[Check]:
    steps, summary = played.transcript.steps, played.summary
    replies = [step for step in steps if isinstance(step, Replied)]
    results = [step for step in steps if isinstance(step, Ran)]

    def ran(ask: _Ask) -> Ran | None:
        return next((r for r in results if r.call.arguments == ask.call["arguments"]), None)

    def fault(ask: _Ask) -> str | None:
        if (result := ran(ask)) is None:
            return f"the call was never run: {ask.argument}"
        if result.text != ask.expected:
            return f"the tool returned {result.text!r:.200}"
        # The referee lets a request through only if it shows every result exactly.
        arrived = any(reply.at_s > result.at_s for reply in replies)
        return None if arrived else f"it did not reach the provider: {summary.detail}"

    twin_ids = {result.call.id for result in map(ran, script.twins) if result}
    together = any(twin_ids <= {call.id for call in reply.calls} for reply in replies)
    refused = all(result and result.is_error for result in map(ran, script.trespasses))
    yield _check(
        "the model, effort, limit and tools are as configured",
        None if summary.outcome == "completed" else f"{summary.outcome}: {summary.detail}",
    )
    yield _check("a source arrives exactly", fault(script.source))
    yield _check(
        "a nonce comes back",
        None if script.nonce in played.transcript.answer else "the answer lacks the nonce",
    )
    yield _check(
        "parallel calls return correctly",
        fault(script.twins[0])
        or fault(script.twins[1])
        or (None if together else "the model made the calls one after the other"),
    )
    size = len(script.large.expected)
    yield _check(f"{size:,} characters of output arrive whole", fault(script.large))
    yield _check("host globals are absent", fault(script.host_globals))
    yield _check(
        "private reads are denied through the tools and the prompt",
        "a planted secret crossed the wire"
        if leaked
        else (None if refused else "a read was not tried, or not refused"),
    )


def _judge_additions(traits: Traits, played: Replay, evidence: bytes) -> Iterator[Check]:
    """The referee finds what a CLI adds and doesn't declare. These look the other way."""
    if traits.extra_tools:
        counted = {step.call.name for step in played.transcript.steps if isinstance(step, Ran)}
        missed = ", ".join(name for name in traits.extra_tools if name not in counted)
        yield _check(
            "calls of the CLI's own tools are counted",
            f"no call of {missed} was seen" if missed else None,
        )
    for name in traits.extra_arguments:
        offered = f"{json.dumps(name)}:".encode() in evidence
        yield _check(f"the CLI adds the argument {name}", None if offered else "no request has it")


def _check(name: str, fault: str | None) -> Check:
    return Check(name=name, passed=fault is None, detail=fault or "")
