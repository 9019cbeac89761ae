"""The provider's trouble, through the real CLIs: what is sent again, and what is lost."""

import json

import psutil
import pytest

from benchmarks.weather import PROVIDERS
from bidbench.audit import audit_run
from bidbench.ledger.folder import RunFolder
from bidbench.replay.failures import Resending
from bidbench.simulator.script import Reply
from tests.agents.subject import READ, Subject, settings_of
from tests.audit.test_forgery import find, reseal
from tests.controller.test_campaigns import STALL, cases_asked, one_by_one, outcomes
from tests.live import KEY, LOW, RIGHT, eventually, in_order, play, resolved_for

OPEN = settings_of("opencode")["opencode"].model_copy(update={"prices": LOW.prices})
SETTINGS = [*settings_of("three-agents").values(), OPEN]
PATIENT = Resending(rate_limit_s=300)
CUT = Reply("Half a", fault="cut_in_block")
NEVER_BEGAN = [
    Reply(status=529),
    Reply(status=429, headers={"retry-after-ms": "100"}),
    Reply(fault="error_event"),
    Reply(fault="reset"),
]


def then(failures, script):
    left = iter(failures)
    return lambda request: next(left, None) or script(request)


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda s: s.agent)
def test_what_never_began_is_sent_again_unchanged_and_off_the_clock(provider, setting):
    provider.script = then(NEVER_BEGAN, in_order(READ, RIGHT))
    played = play(Subject(setting, provider).resolved(resending=PATIENT, responses=2))
    summary, bodies = played.summary, [json.dumps(r.body) for r in provider.requests]
    assert (summary.outcome, summary.responses, summary.resends) == ("completed", 2, 4)
    assert (len(bodies), len(set(bodies[:5]))) == (6, 1)
    assert (summary.prompt_tokens, summary.cost_is_lower_bound) == (200, False)
    last = played.transcript.steps[-1]
    assert summary.waited_s > 6
    assert summary.elapsed_s == pytest.approx(
        last.at_s + last.duration_s - summary.waited_s, abs=0.1
    )


def test_once_output_has_begun_nothing_is_asked_twice(claude, provider):
    for reply in (CUT, Reply("Then", fault="error_event")):
        provider.script, provider.requests = in_order(reply), []
        summary = play(resolved_for(claude, provider.url, resending=PATIENT)).summary
        assert (summary.outcome, summary.resends, len(provider.requests)) == (
            "provider_error",
            0,
            1,
        )


def test_a_cli_may_ask_again_without_what_a_gateway_refused(claude, provider):
    def gateway(request):
        if "display" in request.body["thinking"]:
            return Reply("thinking.adaptive.display: Input should be 'summarized'", status=400)
        if any(message["role"] == "system" for message in request.body["messages"]):
            return Reply('Unexpected role "system": not an input message role.', status=400)
        return RIGHT if request.asked.results else READ

    provider.script = gateway
    summary = play(resolved_for(claude, provider.url, resending=PATIENT, responses=2)).summary
    assert (summary.outcome, summary.responses) == ("completed", 2)
    assert (summary.resends, summary.cost_is_lower_bound) == (len(provider.requests) - 2, False)
    assert 2 <= summary.resends <= 4


def test_a_400_that_nothing_mends_ends_the_attempt_in_the_providers_words(claude, provider):
    provider.script = in_order(Reply("No such thing.", status=400))
    summary = play(resolved_for(claude, provider.url, resending=PATIENT)).summary
    assert (summary.outcome, "No such thing." in summary.detail) == ("unclassified", True)
    assert len(provider.requests) <= 5


def test_betas_can_be_switched_off(claude, provider):
    play(resolved_for(claude, provider.url, LOW.model_copy(update={"betas": False})))
    [request] = provider.requests
    assert ("context_management" in request.body, request.body["thinking"]) == (
        False,
        {"type": "adaptive"},
    )


def test_a_run_says_once_that_it_is_sending_again(bench, provider):
    provider.script = then([Reply(status=503), Reply(status=429)], in_order(RIGHT))
    told = bench(*bench.run_args(provider)).stderr
    assert ("The provider answered 503." in told, told.count("is sent again")) == (True, 1)


def test_an_odd_status_from_an_address_that_passed_its_probe_is_sent_again(bench, provider):
    provider.script = then([Reply(status=404), Reply(status=498)], in_order(RIGHT))
    bench(*bench.run_args(provider))
    assert [(row["accepted"], row["resends"]) for row in bench.rows()] == [(True, 2)]
    bench("audit", bench.run_folder)


@pytest.mark.parametrize("config", ["claude-haiku-5-5", "codex"])
def test_an_attempt_whose_cli_was_killed_is_lost_and_can_be_replaced(bench, provider, config):
    """As by the kernel, which picks the largest process when memory runs out."""
    provider.script, run = one_by_one(STALL), bench.run_folder
    args = bench.run_args(provider)
    bench.env[PROVIDERS[config]] = KEY
    process = bench.start(*args, "--config", config)
    eventually(lambda: provider.requests)
    family = psutil.Process(process.pid).children(recursive=True)
    max(family, key=lambda each: each.memory_info().rss).kill()
    assert "--replace-lost" in bench.wait(process).stdout
    assert outcomes(bench) == ["machine_failed"]

    bench("resume", run, "--replace-lost")
    assert [row["accepted"] for row in bench.rows()] == [True]
    bench("audit", run)


def test_lost_attempts_are_replaced_by_cause_and_stay_on_record(bench, provider):
    broke = Reply("Your credit balance is too low to access the Anthropic API.", status=400)
    provider.script = one_by_one(RIGHT, CUT, Reply('{"total": 4}'), broke, RIGHT, CUT)
    stopped = bench(*bench.run_args(provider, cases=5), code=3)
    assert "credit balance is too low" in stopped.stderr
    assert outcomes(bench) == ["completed", "provider_error", "completed", "account_failed", None]

    bench("resume", bench.run_folder, "--replace-lost")
    bench("resume", bench.run_folder, "--replace-lost")

    rows = bench.rows()
    assert [row["accepted"] for row in rows] == [True, True, False, True, True]
    assert [row["replaces"] for row in rows] == [[], ["00002", "00006"], [], ["00004"], []]
    assert [cases_asked(provider)[f"Case {row['case']}"] for row in rows] == [1, 3, 1, 2, 1]
    assert len(RunFolder(bench.run_folder).finished) == 8
    assert json.loads(bench("status", bench.run_folder, "--json").stdout)["state"] == "finished"
    bench("report", bench.run_folder)
    page = (bench.run_folder / "report/index.html").read_text()
    assert "3 lost attempts of" in page
    assert "Sent again, off the clock" in page
    reseal(bench.run_folder, lambda rs: find(rs, "replaced").update(attempts=["00002", "00003"]))
    assert "other attempts than all the lost ones" in "\n".join(audit_run(bench.run_folder).faults)


@pytest.mark.parametrize(
    ("path", "reply", "words"),
    [
        (
            "",
            Reply("This model does not support the effort parameter.", status=400),
            "the effort low",
        ),
        ("", Reply("model: claude-haiku-5-5", status=404), "has no model claude-haiku-5-5"),
        (
            "/x",
            Reply("Not Found", status=404),
            "Messages API at {url}/x/v1/messages, and that path",
        ),
    ],
)
def test_a_failed_probe_names_the_real_cause(bench, provider, path, reply, words):
    provider.check_script = lambda request: reply
    told = bench(*bench.run_args(provider), "--base-url", provider.url + path, code=2).stderr
    assert (words.format(url=provider.url) in told, "API_KEY" in told) == (True, False)
    assert provider.requests == []


def test_an_address_may_end_in_v1(bench, provider):
    bench(*bench.run_args(provider), "--base-url", f"{provider.url}/v1/")
    assert [request.label for request in provider.requests] == [""]


def test_max_cost_is_a_ceiling_even_when_the_deadline_cuts_long_responses(bench, provider):
    """The provider bills each of these to its output limit, and says so to nobody."""
    provider.script = in_order(Reply("Thinking", fault="stall"))
    args = *bench.run_args(provider, cases=8, workers=4), "--deadline", 2, "--max-cost", 0.04
    assert "--max-cost 0.04" in bench(*args, code=3).stderr
    bench("resume", bench.run_folder, code=3)
    assert 0 < len(provider.requests) * 32768 * 0.5e-6 <= 0.04
    provider.script = in_order(RIGHT)
    bench("resume", bench.run_folder, "--max-cost", 1)
    bench("audit", bench.run_folder)


def test_a_request_that_the_cap_has_no_room_for_never_leaves(bench, provider):
    assert (
        "--max-cost has left" in bench(*bench.run_args(provider), "--max-cost", 0.01, code=3).stderr
    )
    assert (provider.checks, provider.requests) == ([], [])
    provider.script = lambda request: Reply(calls=READ.calls, output_tokens=30_000)
    bench("resume", bench.run_folder, "--max-cost", 0.04, code=0)
    [row] = bench.rows()
    assert (row["cause"], len(provider.requests), row["cost_usd"] <= 0.04) == (
        "infrastructure",
        2,
        True,
    )
