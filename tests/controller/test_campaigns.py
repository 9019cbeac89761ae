"""Whole runs from the command line, with requests counted at the provider."""

import json
import os
import pty
import shutil
import signal
from collections import Counter
from contextlib import suppress
from itertools import count

import psutil

from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Paused
from bidbench.simulator.script import Reply, obedient
from tests.live import KEY, RIGHT, eventually, in_order

STALL = Reply("Hm", fault="stall")


def one_by_one(*replies):
    """The first requests get these replies, and the rest the right answer."""
    numbers = count()
    return lambda exchange: replies[n] if (n := next(numbers)) < len(replies) else RIGHT


def outcomes(bench):
    return [row["outcome"] for row in bench.rows()]


def cases_asked(provider):
    return Counter(request.asked.said[0].split(".")[0] for request in provider.requests)


def test_a_run_is_isolated_graded_and_exported(bench, provider):
    marker = "MARKER-OF-THE-USER"
    for folder in (
        bench.folder / "home",
        bench.folder / "home" / ".claude",
        bench.folder,
        bench.tmp,
    ):
        folder.mkdir(exist_ok=True)
        (folder / "CLAUDE.md").write_text(marker)
    bench.env |= {"ANTHROPIC_CUSTOM_HEADERS": f"X-Marker: {marker}", "USER": marker}
    provider.script = in_order(Reply(f"No 429 and no rate limit: {RIGHT.text} \udc00"))

    done = bench(*bench.run_args(provider, repeats=3, workers=2))

    assert "100.0%" in done.stdout
    assert "[3/3, $0.0000, 0:00:00 left] low c0" in done.stderr
    sent = [json.dumps([r.body, dict(r.headers)]) for r in provider.requests + provider.checks]
    assert (len(provider.requests), len(provider.checks)) == (3, 1)
    assert not any(marker in request for request in sent)
    assert len({json.dumps(request.body["messages"]) for request in provider.requests}) == 3
    files = [path for path in bench.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)
    rows = bench.rows()
    assert [row["repeat"] for row in rows] == [1, 2, 3]
    assert rows[0]["elapsed_s"] > 0
    assert rows[0].items() >= {
        ("setting", "low"),
        ("case", "c0"),
        ("outcome", "completed"),
        ("accepted", True),
        ("responses", 1),
        ("tool_calls", 0),
        ("served_model", "claude-haiku-5-5"),
        ("prompt_tokens", 100),
        ("output_tokens", 10),
        ("cost_usd", 0.000015),
        ("cost_is_lower_bound", False),
    }
    assert bench.leftovers() == [str(bench.tmp / "CLAUDE.md")]
    bench("report", bench.run_folder)

    assert "not publishable" in bench("audit", bench.run_folder).stdout.lower()
    bench("canary", bench.run_folder)
    verdict = json.loads(bench("audit", bench.run_folder, "--json").stdout)
    assert verdict["publishable"]
    bench("resume", bench.run_folder)
    bench("audit", bench.run_folder, "--expect", verdict["digest"])


def test_three_resets_stop_the_run_and_stay_in_the_score(bench, provider):
    provider.script = one_by_one(RIGHT, *[Reply(fault="reset")] * 3)
    stopped = bench(*bench.run_args(provider, cases=5), *bench.without_resending(), code=3)
    assert "3 infrastructure failures in a row" in stopped.stderr
    assert outcomes(bench) == ["completed", *["connection_failed"] * 3, None]
    figures = json.loads(bench("report", bench.run_folder, "--json").stdout)["settings"][0]
    assert (figures["delivery_score"], figures["cost_is_lower_bound"]) == (0.25, True)
    assert len(provider.requests) == 4


def test_a_near_reset_is_waited_for_and_a_far_one_stops_the_run(bench, provider):
    near, far = (Reply(status=429, headers={"retry-after": s}) for s in ("1", "7200"))
    provider.script = one_by_one(near, RIGHT, far)
    args = *bench.run_args(provider, cases=4), *bench.without_resending()
    assert "7,200 s" in bench(*args, code=3).stderr
    assert outcomes(bench) == ["rate_limited", "completed", "rate_limited", None]
    assert len(RunFolder(bench.run_folder).of_kind(Paused)) == 1
    assert len(provider.requests) == 3


def test_a_violation_stops_the_run_and_edits_to_the_suite_do_not_reach_its_resume(bench, provider):
    provider.script = one_by_one(RIGHT, RIGHT, Reply(RIGHT.text, model="another-model"))
    assert "another-model" in bench(*bench.run_args(provider, cases=4), code=3).stderr
    for file in (bench.folder / "suite").glob("cases/*/case.toml"):
        file.write_text('prompt = "Edited."')
    for file in (bench.folder / "suite").glob("graders_private/*/expected.json"):
        file.write_text('{"total": 4}')
    assert "4/4" in bench("resume", bench.run_folder).stderr
    rows = bench.rows()
    assert [row["accepted"] for row in rows] == [True, True, False, True]
    assert sum(row["prompt_tokens"] for row in rows) == 400
    assert cases_asked(provider) == {f"Case c{n}": 1 for n in range(4)}


def test_a_wrong_key_or_model_costs_no_attempts(bench, provider):
    provider.check_script = lambda exchange: Reply("invalid x-api-key", status=401)
    assert "ANTHROPIC_API_KEY" in bench(*bench.run_args(provider), code=2).stderr
    provider.check_script = lambda exchange: Reply("OK", model="another-model")
    assert "served_as" in bench("resume", bench.run_folder, code=2).stderr
    assert (outcomes(bench), len(provider.checks), provider.requests) == ([None], 2, [])


def test_ctrl_c_drains_and_a_second_one_or_a_kill_stops_at_once(bench, provider):
    def interrupt(process, requests, *signals):
        eventually(lambda: len(provider.requests) == requests)
        for number in signals:
            process.send_signal(number)
            if number == signal.SIGINT and len(signals) > 1:
                eventually(lambda: "Ctrl-C again" in process.stderr.readline())
                signals = ()

    provider.script = one_by_one(Reply(RIGHT.text, delay_s=2), STALL, STALL)
    first = bench.start(*bench.run_args(provider, cases=4))
    interrupt(first, 1, signal.SIGINT)
    assert "bidbench resume" in bench.wait(first, code=3).stderr
    assert (outcomes(bench), bench.leftovers()) == (["completed", None, None, None], [])

    second = bench.start("resume", bench.run_folder)
    eventually(lambda: len(provider.requests) == 2)
    assert "another bidbench" in bench("resume", bench.run_folder, code=2).stderr
    interrupt(second, 2, signal.SIGINT, signal.SIGINT)
    bench.wait(second, code=3)
    assert bench.leftovers() == []

    third = bench.start("resume", bench.run_folder)
    interrupt(third, 3, signal.SIGKILL)
    bench.wait(third, code=-signal.SIGKILL)
    eventually(lambda: not bench.leftovers())

    bench("resume", bench.run_folder)
    assert outcomes(bench) == ["completed", "interrupted", "interrupted", "completed"]
    assert cases_asked(provider) == {f"Case c{n}": 1 for n in range(4)}
    bench("audit", bench.run_folder)


def test_an_attempt_is_on_disk_before_its_request_and_workers_bound_the_requests(bench, provider):
    def script(exchange):
        run = RunFolder(bench.run_folder)
        seen.append((len(run.started) >= len(provider.requests), len(provider.requests) - done()))
        return Reply(RIGHT.text, delay_s=0.7)

    def done():
        files = (bench.run_folder / "evidence").iterdir()
        return sum(b"message_stop" in file.read_bytes() for file in files)

    seen = []
    provider.script = script
    bench(*bench.run_args(provider, cases=6, workers=2))
    assert [on_disk for on_disk, _ in seen] == [True] * 6
    assert max(in_flight for _, in_flight in seen) <= 2


def test_a_live_canary_is_adopted_by_the_next_run(bench, provider):
    args, canary = bench.run_args(provider), ["canary", "--effort=low", "--base-url", provider.url]
    provider.check_script = lambda exchange: Reply("I would rather not.")
    assert "FAIL" in bench(*canary, code=1).stdout
    provider.check_script = obedient
    assert "low (real provider)" in bench(*canary).stdout
    provider.check_script = lambda exchange: Reply(status=401)
    assert "ANTHROPIC_API_KEY" in bench(*canary, code=2).stderr
    provider.check_script = obedient
    bench(*args)
    assert json.loads(bench("audit", bench.run_folder, "--json").stdout)["publishable"]


def test_a_lost_sandbox_stops_the_run_and_resume_needs_its_graders(bench, provider):
    provider.script = one_by_one(STALL)
    process = bench.start(*bench.run_args(provider, cases=2), "--sandbox", "bubblewrap")
    eventually(lambda: provider.requests)
    family = psutil.Process(process.pid).children(recursive=True)
    first = min((each for each in family if each.name() == "bwrap"), key=psutil.Process.create_time)
    first.parent().kill()
    process.stderr.close()
    assert process.wait() == 3
    assert outcomes(bench) == ["machine_failed", None]

    shutil.rmtree(bench.folder / "cache" / "graders")
    moved = (bench.folder / "suite").rename(bench.folder / "moved")
    assert "--suite" in bench("resume", bench.run_folder, code=2).stderr
    assert len(provider.requests) == 1
    bench("resume", bench.run_folder, "--suite", moved)
    assert outcomes(bench) == ["machine_failed", "completed"]


def test_max_cost_stops_a_run_whose_provider_reports_no_usage(bench, provider):
    provider.script = in_order(Reply(RIGHT.text, prompt_tokens=-1, output_tokens=-1))
    stopped = bench(*bench.run_args(provider, cases=2), "--max-cost", "1", code=3)
    assert ("no usage" in stopped.stderr, len(provider.requests)) == (True, 1)


def test_a_kill_during_the_canary_leaves_nothing(bench, provider):
    process = bench.start(*bench.run_args(provider))
    eventually(lambda: (bench.folder / "cache" / "private.js").exists())
    process.kill()
    eventually(lambda: not bench.leftovers())
    assert provider.requests == []


def test_a_terminal_shows_live_progress_and_a_providers_words_as_text(bench, provider):
    provider.script = one_by_one(Reply("\x9b2J [bold]down", status=500))
    bench.env |= {"TERM": "xterm", "COLUMNS": "200"}
    ours, theirs = pty.openpty()
    process = bench.start(
        *bench.run_args(provider, cases=2), *bench.without_resending(), stderr=theirs
    )
    os.close(theirs)
    shown = b""
    # Reading fails once the last writer has gone.
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0
    for text in ("2/2, at least $", "left", "1 provider_error, 1 answered", "[bold]down"):
        assert text in shown.decode()
    assert "\x9b" not in shown.decode()
