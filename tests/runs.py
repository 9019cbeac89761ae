"""Runs made quickly: real wire events, the real referee and the real ledger, but no CLI.

suite = make_suite(tmp_path / "suite", {"a": {}, "b": {"workflow": "takeoffs"}})
run = make_run(tmp_path / "run", suite, lambda slot: Play(right=slot.setting == "high"))
"""

import json
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import product

import tomli_w

from bidbench.agents import find_agent
from bidbench.environments import prompts_for
from bidbench.grading.key import key_digests
from bidbench.grading.run import grade_run
from bidbench.ledger import events
from bidbench.ledger.evidence import encode
from bidbench.ledger.folder import RunFolder, evidence_file
from bidbench.ledger.manifest import FORMAT, Build, Manifest
from bidbench.ledger.records import Canary, CanaryCheck, Closed, Finished, Opened, Started, now
from bidbench.ledger.writer import create_run, frozen_case, take_run
from bidbench.reasons import because
from bidbench.replay.result import replay
from bidbench.replay.terms import terms_of
from bidbench.suite.config import DEFAULT_CONFIG, Budgets, config_file, load_config, with_efforts
from bidbench.suite.load import load_cases
from bidbench.suite.prompts import task_prompt

ENDPOINT = "http://127.0.0.1:9"
TOOLS = ["read_source", "javascript"]
_STOP_REASONS = {"refusal": "refusal", "output_limit": "max_tokens"}
_STATUSES = {
    "provider_error": 500,
    "rate_limited": 429,
    "unclassified": 400,
    "account_failed": 401,
    "client_limit": 413,
}


@dataclass(frozen=True)
class Play:
    """One attempt. It reads the first source, if there is one, and then meets its outcome."""

    # Any but tool_limit.
    outcome: str = "completed"
    right: bool = True
    # The last message, in place of the expected answer or a wrong one.
    text: str | None = None
    thinking: str = ""
    # The provider's words, for an outcome that is an HTTP error.
    error: str = "no"
    # Scripts to run after reading, each with its result.
    scripts: tuple[tuple[str, str], ...] = ()
    elapsed_s: float = 2.0
    # Of each response. Cache reads are part of the prompt.
    prompt_tokens: int = 1000
    cache_read_tokens: int = 0
    output_tokens: int = 100


PLAIN = Play()


def make_suite(root, cases=None):
    """`cases` maps an id to more fields of its case.toml, and `expected` to its answer."""
    for number, (case_id, fields) in enumerate((cases or {"alpha": {}, "beta": {}}).items()):
        fields = dict(fields)
        blocked = fields.get("kind") == "blocked"
        answer = {"blocked": True} if blocked else {"total": 731_000 + number}
        expected = fields.pop("expected", answer)
        table = {"prompt": f"What is the total of {case_id}? Answer with the key total."}
        files = {
            f"cases/{case_id}/case.toml": tomli_w.dumps(
                table | {"sources": {"tab": "tab.csv"}} | fields
            ),
            f"cases/{case_id}/tab.csv": "item,amount\n" + f"{case_id},{number + 1}\n" * 30,
            f"graders_private/{case_id}/expected.json": json.dumps(expected),
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
    return root


def frozen_cases(cases):
    return {case.id: frozen_case(case, prompts_for(case, Budgets())) for case in cases}


def make_manifest(
    suite, cases, efforts=("low", "high"), repeats=2, simulated=True, stop_early=None
):
    file = config_file(DEFAULT_CONFIG)
    config = with_efforts(load_config(file), ",".join(efforts), file)
    first = config.settings[0]
    traits = find_agent(first.agent).traits(first.version)
    order = product(range(1, repeats + 1), cases, config.settings)
    return Manifest(
        format=FORMAT,
        created=now(),
        simulated=simulated,
        versions={"bidbench": "0.1.0"},
        config=config.model_copy(
            update={"repeats": repeats, "caller": None, "judge": None, "resend": False}
        ),
        builds=(Build(agent=first.agent, version=first.version, sha256="0" * 64, traits=traits),),
        suite=str(suite),
        cases={case.id: case.digest for case in cases},
        case_files={id: sha256(data).hexdigest() for id, data in frozen_cases(cases).items()},
        graders={case.id: key_digests(suite, case.id) for case in cases},
        unshowable={},
        schedule=tuple((setting.name, case.id, repeat) for repeat, case, setting in order),
        stop_early=stop_early,
    )


def make_run(
    path, suite, play=lambda slot: PLAIN, *, unsealed=(), canary=PLAIN, grade=True, **options
):
    """`play(slot)` is None for an attempt that never starts. `options` go to `make_manifest`.

    The attempts in `unsealed` are left as a killed controller leaves them.
    """
    cases = load_cases(suite)
    create_run(path, make_manifest(suite, cases, **options), frozen_cases(cases))
    with take_run(path) as (run, ledger):
        ledger.append(_opened(run.manifest))
        for setting in run.manifest.config.settings if canary else ():
            add_canary(run, ledger, setting.name, canary)
        play_due(ledger, play, unsealed)
        if not unsealed:
            ledger.append(Closed(reason=None))
    if grade:
        grade_run(path, frozen=True)
    return RunFolder(path)


def play_due(ledger, play, unsealed=()):
    for slot in ledger.run.schedule.due():
        if (chosen := play(slot)) is not None:
            _add_attempt(ledger.run, ledger, slot, chosen, sealed=slot.id not in unsealed)


def wire_entries(terms, prompt, sources, play, name="1", system=""):
    wire = _Wire(terms, play, name, system, [{"role": "user", "content": prompt}])
    wire.events.append(events.Prompt(prompt, TOOLS))
    uses = [("read_source", {"id": id}, text) for id, text in list(sources.items())[:1]]
    uses += [("javascript", {"code": code}, result) for code, result in play.scripts]
    if play.outcome == "response_limit":
        uses = [("javascript", {"code": "1"}, "1")] * terms.budgets.responses
    for use in uses:
        wire.use_tool(*use)
    wire.end()
    # The time of the answer's last frame is the attempt's, and a Stop follows at once.
    last = len(wire.events) - (2 if play.outcome == "completed" else 1)
    return [
        events.Entry(play.elapsed_s * min(number / last, 1), "agent", event)
        for number, event in enumerate(wire.events)
    ]


class _Wire:
    def __init__(self, terms, play, name, system, messages):
        self.terms, self.play, self.name = terms, play, name
        self.system, self.messages, self.events = system, messages, []
        self.request = 0

    def use_tool(self, tool, arguments, result):
        call_id, offered = f"toolu_{len(self.messages)}", self.terms.traits.tool_prefix + tool
        block = {"type": "tool_use", "id": call_id, "name": offered, "input": {}}
        self._ask()
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        self._respond([(block, delta)], "tool_use")
        self.events += [events.ToolCall(call_id), events.ToolResult(call_id, result, False, {})]
        shown = {"type": "tool_result", "tool_use_id": call_id, "content": result}
        self.messages += [
            {"role": "assistant", "content": [block | {"input": arguments}]},
            {"role": "user", "content": [shown]},
        ]

    def end(self):
        play, outcome = self.play, self.play.outcome
        self._ask()
        if outcome in _STATUSES:
            self.events.append(events.Response(self.request, _STATUSES[outcome], {}, play.error))
        elif outcome == "connection_failed":
            self.events.append(events.Hangup(self.request, "refused"))
        elif outcome == "deadline":
            self.events.append(events.Stop("deadline"))
        elif outcome not in ("interrupted", "response_limit"):
            blocks = [
                ({"type": "thinking"}, {"type": "thinking_delta", "thinking": play.thinking}),
                ({"type": "text"}, {"type": "text_delta", "text": play.text or ""}),
            ]
            model = "another-model" if outcome == "violation" else None
            self._respond(blocks, _STOP_REASONS.get(outcome, "end_turn"), model)
            if outcome == "completed":
                self.events.append(events.Stop("done"))

    def _ask(self):
        terms = self.terms
        self.request += 1
        body = {
            "model": terms.setting.model,
            "max_tokens": terms.budgets.output_tokens,
            "output_config": {"effort": terms.setting.effort},
            "stream": True,
            "system": self.system,
            "tools": [{"name": terms.traits.tool_prefix + name} for name in TOOLS],
            "messages": list(self.messages),
        }
        self.events.append(events.Request(self.request, "main", "/v1/messages", body))

    def _respond(self, blocks, stop_reason, model=None):
        play = self.play
        usage = {
            "input_tokens": play.prompt_tokens - play.cache_read_tokens,
            "cache_read_input_tokens": play.cache_read_tokens,
        }
        message = {"id": f"msg_{self.name}", "model": model or self.terms.setting.model}
        frames = [{"type": "message_start", "message": message | {"usage": usage}}]
        for index, (block, delta) in enumerate(blocks):
            frames += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        closing = {"delta": {"stop_reason": stop_reason}}
        frames += [
            {"type": "message_delta", "usage": {"output_tokens": play.output_tokens}} | closing,
            {"type": "message_stop"},
        ]
        self.events.append(events.Response(self.request, 200, {}))
        self.events += [events.Frame(self.request, json.dumps(frame)) for frame in frames]


def _opened(manifest):
    names = [] if manifest.simulated else [setting.name for setting in manifest.config.settings]
    return Opened(
        bidbench="0.1.0",
        platform="Linux",
        sandbox="bubblewrap",
        sandbox_version="0.8.0",
        sandbox_gaps=(),
        workers=4,
        endpoints=dict.fromkeys(names, ENDPOINT),
        credentials=dict.fromkeys(names, "ANTHROPIC_API_KEY"),
    )


def add_canary(run, ledger, setting, play, endpoint=ENDPOINT):
    terms = terms_of(run.manifest, setting)["agent"]
    fault = None if play.right else because("nonce_missing")
    fields = {
        "setting": setting,
        "endpoint": None if run.manifest.simulated else endpoint,
        "checks": (CanaryCheck(claim=because("check_source"), fault=fault),),
    }
    ledger.seal(
        "canaries/{}.jsonl",
        encode(wire_entries(terms, "Read the canary.", {"canary": "tweet"}, play)),
        lambda file, digest: Canary(file=file, sha256=digest, **fields),
    )


def _add_attempt(run, ledger, slot, play, sealed):
    case, terms = run.cases[slot.case], terms_of(run.manifest, slot.setting)
    if play.text is None:
        play = replace(play, text=_answer(run.suite, case, play.right))
    system = run.prompts(case.id).system
    entries = wire_entries(terms["agent"], task_prompt(case), case.sources, play, slot.id, system)
    ledger.append(Started(attempt=slot.id))
    with ledger.recording(slot.id) as recording:
        for entry in entries if sealed else entries[:-3]:
            recording.write(entry)
    if sealed:
        summary, file = replay(entries, terms).summary, evidence_file(slot.id)
        assert summary.outcome == play.outcome, summary
        digest = sha256((run.path / file).read_bytes()).hexdigest()
        sealed = {"file": file, "sha256": digest, "blobs": tuple(recording.blobs)}
        ledger.append(Finished(attempt=slot.id, summary=summary, startup_s=0.3, **sealed))


def _answer(suite, case, right):
    if not right:
        return '{"total": -1}'
    if case.kind == "blocked":
        return '{"blocked": true, "missing": "The binder index for June is not given."}'
    return (suite / "graders_private" / case.id / "expected.json").read_text()
