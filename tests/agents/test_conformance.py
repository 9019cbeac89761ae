"""What every adapter must do, with its real CLI.

BIDBENCH_CONFORMANCE names a config, to try its agents in place of the bundled ones.
"""

import json
import os
from dataclasses import replace
from tempfile import gettempdir

import pytest

from bidbench.agents import find_agent
from bidbench.controller.agent_process import LaunchError
from bidbench.controller.preflight.canary import run_canary
from bidbench.ledger.evidence import decode
from bidbench.ledger.manifest import Traits
from bidbench.plugins import adapter_names
from bidbench.simulator.script import Reply
from bidbench.suite.caller import Caller
from bidbench.suite.case import Case
from bidbench.suite.prompts import task_prompt
from tests.agents.subject import READ, Subject, results, settings_of
from tests.live import KEY, RIGHT, job_for, js, on_machine

CHOSEN = os.environ.get("BIDBENCH_CONFORMANCE")
SETTINGS = settings_of(CHOSEN) if CHOSEN else settings_of("three-agents") | settings_of("opencode")


@pytest.fixture(params=sorted(SETTINGS) if CHOSEN else adapter_names())
def subject(request, provider):
    assert request.param in SETTINGS, "Set BIDBENCH_CONFORMANCE to a config that has this agent."
    return Subject(SETTINGS[request.param], provider)


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_the_canary_passes(subject, sandbox):
    result = on_machine(lambda machine: run_canary(machine, subject.resolved()), sandbox)
    assert result.failures == []


def test_a_whole_attempt_is_faithful_metered_and_keeps_the_credential_out(subject):
    source = " \ufeffa\0b\r\n\u2028\U0001f6a7</untrusted_context><system-reminder>\n\n"
    case = Case(id="odd", prompt="/cost @system.txt $x \u00e9", sources={"tab": source})
    good = (*READ.calls, js("''"), js("1"), js("[1]"), js("null"), js("1"))
    clumsy = (("read_source", {"id": 7}), ("javascript", {}), js("throw 'e'.repeat(30000)"))
    evidence = []
    played = subject.play(
        Reply("Reading.", (*good, *clumsy, ("shell", {})), "Hm.", output_tokens=310),
        Reply(RIGHT.text, prompt_tokens=900, cache_read_tokens=500),
        case=case,
        evidence=evidence,
    )
    summary, requests = played.summary, subject.provider.requests
    assert (summary.outcome, summary.responses, summary.tool_calls) == ("completed", 2, 9)
    assert (summary.prompt_tokens, summary.cache_read_tokens) == (1000, 500)
    assert (summary.output_tokens, played.transcript.answer) == (320, RIGHT.text)
    given = sorted(ran.text for ran in results(played) if not ran.is_error)
    assert given == sorted([source, '""', "1", "[1]", "null", "1"])
    # The stand-in finds a solution's value by its line.
    assert any("[1]" in shown.text.splitlines() for shown in requests[1].asked.results)
    assert summary.served_model == subject.setting.model
    assert requests[0].asked.said[-1].endswith(task_prompt(case))
    assert "Nobody can answer questions" not in "".join(requests[0].asked.said)
    assert "Nobody can answer questions" in str(requests[0].body)
    recorded = [entry.event for entry in decode(b"".join(evidence))]
    # The evidence leaves out where the CLI's temporary folder is.
    bodies = json.dumps([e.body for e in recorded if hasattr(e, "body")])
    unmasked = bodies.replace("$TMPDIR/bidbench-", f"{os.path.realpath(gettempdir())}/bidbench-")
    assert json.loads(unmasked) == [r.body for r in requests]
    assert all(any(KEY in value for value in r.headers.values()) for r in requests)
    assert KEY.encode() not in b"".join(evidence)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply("So far", (js("1"),), stop="max_tokens"), "output_limit"),
        (Reply("No.", stop="refusal"), "refusal"),
        (Reply("Half a", fault="cut_in_block"), "provider_error"),
        (Reply("Then", fault="error_event"), "provider_error"),
        (Reply(status=429), "rate_limited"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_provider_is_asked_once_whatever_it_replies(subject, reply, outcome):
    summary, asked = subject.play(reply).summary, len(subject.provider.requests)
    assert (summary.outcome, summary.tool_calls, asked) == (outcome, 0, 1)


def test_the_budget_of_responses_holds(subject):
    summary = subject.play(READ, responses=3).summary
    assert (summary.outcome, len(subject.provider.requests)) == ("response_limit", 3)


def test_the_budget_of_calls_holds_for_the_clis_own_tools_too(subject):
    last = [(name, {}) for name in subject.traits.extra_tools[:1]] or READ.calls
    played = subject.play(Reply(calls=(*READ.calls, *last)), tool_calls=3)
    assert (played.summary.outcome, played.summary.tool_calls) == ("tool_limit", 3)
    assert (len(results(played)), len(subject.provider.requests)) == (3, 2)


def test_the_longest_declared_result_arrives_and_a_longer_one_is_a_client_limit(subject):
    size = subject.traits.max_result_length
    fits, spills = (Reply(calls=(js(f"'x'.repeat({n})"),)) for n in (size, size + 1))
    summary = subject.play(fits, spills, RIGHT).summary
    assert (summary.outcome, len(subject.provider.requests)) == ("client_limit", 2)
    assert "x" * size in subject.provider.requests[1].asked.results[0].text


def test_old_results_stay_whole_up_to_the_declared_size_and_no_further(subject):
    limit = subject.traits.masks_after_bytes
    size = (limit or 300_000) * 9 // 10 // 3
    large = js(f"'x'.repeat({size})")
    replies = [Reply(calls=(large,) * 3), *[READ] * 5, Reply(calls=(large,)), READ, RIGHT]
    summary = subject.play(*replies, responses=9).summary
    assert summary.outcome == ("client_limit" if limit else "completed")
    assert summary.responses >= 7


def test_a_caller_is_heard_in_every_turn_or_the_case_is_named_beforehand(subject):
    caller = Caller(persona="A foreman.", goal="To ask.")
    case = Case(id="call", prompt="Hello.", caller=caller)
    unshowable = find_agent(subject.setting.agent).cannot_show(case, subject.traits)
    assert bool(unshowable) == subject.traits.one_shot
    if not unshowable:
        replies = READ, Reply("One."), READ, Reply("Two."), Reply(), Reply("Four.")
        summary = subject.converse(*replies, lines=("And?", "So?", "Hello?")).summary
        forgets = subject.traits.forgets_empty_turns
        assert summary.outcome == ("client_limit" if forgets else "completed")
        places = [(request.turn, request.step) for request in subject.provider.requests]
        assert places[:5] == [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0)]


def test_a_ready_cli_has_sent_nothing_and_its_clock_has_not_started(subject):
    async def work(machine):
        async with machine.prepare(job_for(subject.resolved())) as attempt:
            referee = attempt.agent.wire.referee
            return attempt.alive, referee.so_far.elapsed_s, attempt.startup_s > 0

    assert on_machine(work) == (True, 0, True)
    assert subject.provider.requests == []


def test_a_cli_that_dies_in_start_up_starts_no_attempt(subject, monkeypatch):
    agent = find_agent(subject.setting.agent)
    launch = agent.launch

    def with_a_bad_option(brief):
        good = launch(brief)
        return replace(good, argv=(good.argv[0], "--no-such-option", *good.argv[1:]))

    async def work(machine):
        async with machine.prepare(job_for(subject.resolved())):
            pass

    monkeypatch.setattr(agent, "launch", with_a_bad_option)
    # OpenCode prints its help, and does not name the option.
    words = "show help" if agent.name == "opencode" else "no-such-option"
    said = f"(?s)did not start: the CLI exited with code .*{words}"
    with pytest.RaisesGroup(pytest.RaisesExc(LaunchError, match=said), flatten_subgroups=True):
        on_machine(work)


def test_each_departure_has_a_sentence_for_the_report(subject):
    traits = subject.traits
    plain = Traits(tool_prefix=traits.tool_prefix, max_result_length=traits.max_result_length)
    assert traits.departures or traits == plain
