"""Seeded faults against the real CLI and a simulated provider. Any loss fails an assertion."""

import os
import random
import re
import resource
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import click
import psutil

from benchmarks.stage import Work, stage
from benchmarks.weather import ceiling, no_burst, no_burst_stated, overload, rate_limit, storms
from bidbench.ledger.folder import LEDGER, RunFolder
from bidbench.ledger.records import Repaired, Started
from bidbench.simulator.script import SHELL, Reply
from tests.live import RIGHT, eventually, js
from tests.workspace.desk import SOLVE, write_case

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
# About a quarter of a second of CPU.
BUSY = js("let n = 0; for (let i = 0; i < 2e6; i++) n += i % 7; n")
# Its command line is how a server that outlived its sandbox would be found.
SERVER = "exec -a left-by-an-agent sleep 1000"
LEAVES_A_SERVER = (SHELL, {"command": f"{SOLVE}setsid bash -c '{SERVER}' &> /dev/null &"})
STALL = Reply("Hm", fault="stall")
KILL_WORKERS, ANSWERS_PER_LIFE = 4, 2


@contextmanager
def paused_at(provider, request):
    """The provider stands still at this request, so the run can't get ahead of the fault."""
    script, reached, released = provider.script, threading.Event(), threading.Event()

    def pause(exchange):
        if len(provider.requests) == request:
            reached.set()
            released.wait()
        return script(exchange)

    provider.script = pause
    try:
        yield lambda: eventually(reached.is_set)
    finally:
        released.set()


def rationed(script, answers):
    """Stalls the first request and every answer past the ration, so the run can't end."""
    requests, answered = count(), count()

    def reply(exchange):
        is_stalled = not next(requests) or (exchange.step and next(answered) >= answers)
        return STALL if is_stalled else script(exchange)

    return reply


def settle(bench, provider):
    """Resume to the end, and check by the provider's count that nothing was lost or sent twice."""
    bench("resume", bench.run_folder)
    eventually(lambda: not bench.leftovers())
    names = (process.info["cmdline"] or [""] for process in psutil.process_iter(["cmdline"]))
    assert not any(words[0] == "left-by-an-agent" for words in names), "a server was left running"
    rows = bench.rows()
    sent = Counter(
        (re.findall(r"Case (\w+)\.", "".join(request.asked.said))[0], request.step)
        for request in provider.requests
    )
    assert set(sent.values()) == {1}, "a request was sent twice"
    for row in rows:
        assert row["outcome"] is not None, "an attempt is missing"
        assert row["outcome"] == "interrupted" or (row["case"], 0) in sent
        assert row["accepted"] == (row["outcome"] == "completed")
    bench("audit", bench.run_folder)
    return Counter(row["outcome"] for row in rows)


def crowd(workers=64, delay_s=40):
    """Every worker waits on the provider at once, then all calculate at once."""
    with stage() as (bench, provider):
        work = provider.script = Work(delay_s, BUSY)
        bench(*bench.run_args(provider, cases=workers, workers=workers))
        assert work.results == ["5999995"] * workers, "a call was cut short"
        peak = max(sum(a <= start < b for a, b in work.spans) for start, _ in work.spans)
        outcomes = settle(bench, provider)
    assert outcomes == {"completed": workers}
    return outcomes + Counter({"at once": peak})


def kills(times=100, seed=0, in_workspaces=False):
    """A third of the kills fall anywhere from start-up on, and the rest among running attempts.

    The sleeps choose the moment. Nothing that is asserted depends on how long they last.
    """
    rng = random.Random(seed)
    with stage() as (bench, provider):
        work = Work(0.3, LEAVES_A_SERVER if in_workspaces else js("1 + 1"))
        # However late each kill comes, there are cases left for the next.
        cases = (KILL_WORKERS + ANSWERS_PER_LIFE) * times
        args = bench.run_args(provider, cases=cases, workers=KILL_WORKERS)
        if in_workspaces:
            turn_into_workspaces(bench.folder / "suite")
        killed = 0
        while killed < times:
            provider.script = rationed(work, ANSWERS_PER_LIFE)
            asked, process = len(provider.requests), bench.start(*args)
            if not killed or rng.random() < 2 / 3:
                eventually(lambda: len(provider.requests) > asked)  # noqa: B023
                time.sleep(rng.uniform(0, 1))
            else:
                time.sleep(rng.uniform(0, 3))
            # The controller alone, or its whole group, as a service manager would.
            rng.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            bench.wait(process, code=-signal.SIGKILL)
            eventually(lambda: not bench.leftovers())
            killed, args = killed + 1, ["resume", bench.run_folder]
        provider.script = work
        return settle(bench, provider) + Counter({"kills": killed})


def workspace_kills(times=30, seed=0):
    """Each attempt changes its workspace and leaves a server running."""
    return kills(times, seed, in_workspaces=True)


def turn_into_workspaces(suite):
    names = [folder.name for folder in (suite / "cases").iterdir()]
    shutil.rmtree(suite)
    for name in names:
        write_case(suite, name, prompt=f"Case {name}.")


def full_disk(seed=0):
    """From some moment on, no file may grow past a size at which a write is cut in the middle."""
    with stage() as (bench, provider):
        provider.script = Work(0.2)
        with paused_at(provider, request=2) as wait:
            process = bench.start(*bench.run_args(provider, cases=6, workers=2))
            wait()
            written = (bench.run_folder / LEDGER).stat().st_size
            size = random.Random(seed).randrange(2000, written + 900)
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
        assert "can't be written" in bench.wait(process, code=3).stderr
        return settle(bench, provider)


def torn_ledger():
    """A power cut leaves half of the last line."""
    with stage() as (bench, provider):
        provider.script = Work(0.2)
        with paused_at(provider, request=3) as wait:
            process = bench.start(*bench.run_args(provider, cases=3))
            wait()
            process.kill()
            bench.wait(process, code=-signal.SIGKILL)
        half = RunFolder(bench.run_folder).chain.line(Started(attempt="00003"))[:100]
        with (bench.run_folder / LEDGER).open("ab") as ledger:
            ledger.write(half)
        outcomes = settle(bench, provider)
        assert [r.torn for r in RunFolder(bench.run_folder).of_kind(Repaired)] == [half.decode()]
        return outcomes


def bad_streams():
    """One stream stalls and one never ends."""
    replies = iter([STALL, Reply("x" * 100_000, fault="endless"), RIGHT])
    with stage() as (bench, provider):
        provider.script = lambda exchange: next(replies)
        bench(*bench.run_args(provider, cases=3, workers=2), "--deadline", 15)
        outcomes = settle(bench, provider)
    assert outcomes == {"deadline": 1, "provider_error": 1, "completed": 1}
    return outcomes


def killed_worker():
    """A JavaScript worker is killed in mid-call. That is never held against the model."""

    def kill_one():
        for child in controller.children():
            with suppress(psutil.Error):
                if "bidbench.isolation.js.server" in child.cmdline():
                    for worker in child.children(recursive=True):
                        if not worker.children() and worker.cpu_times().user > 0.05:
                            worker.kill()
                            return True
        return False

    with stage() as (bench, provider):
        provider.script = Work(0, js("for (;;);"))
        process = bench.start(*bench.run_args(provider, cases=2))
        controller = psutil.Process(process.pid)
        eventually(lambda: provider.requests)
        eventually(kill_one)
        assert "javascript failed" in bench.wait(process, code=3).stderr
        outcomes = settle(bench, provider)
    assert outcomes == {"machine_failed": 1, "completed": 1}
    return outcomes


def clock_change():
    """libfaketime moves the controller's clock by days, both ways, while attempts run."""
    assert FAKETIME, "install libfaketime"
    with stage() as (bench, provider):
        offset, work = bench.folder / "offset", Work(0.2)
        offset.write_text("+0")
        bench.env |= {
            "LD_PRELOAD": str(FAKETIME),
            "FAKETIME_TIMESTAMP_FILE": str(offset),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

        def jump(exchange):
            (bench.folder / "next").write_text("+9d" if len(provider.requests) % 4 < 2 else "-9d")
            (bench.folder / "next").replace(offset)
            return work(exchange)

        provider.script = jump
        bench(*bench.run_args(provider, cases=3))
        del bench.env["LD_PRELOAD"]
        assert len({record.at[:10] for record in RunFolder(bench.run_folder).records}) >= 3
        assert all(0.4 <= row["elapsed_s"] < 300 for row in bench.rows())
        outcomes = settle(bench, provider)
    assert outcomes == {"completed": 3}
    return outcomes


FAULTS = [crowd, kills, full_disk, torn_ledger, bad_streams, killed_worker, clock_change]
FAULTS += [storms, rate_limit, no_burst, no_burst_stated, overload, ceiling, workspace_kills]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([fault.__name__ for fault in FAULTS]))
@click.option("--seed", default=0)
def main(names, seed):
    for fault in FAULTS:
        if not names or fault.__name__ in names:
            counts = (
                fault(seed=seed)
                if fault in (kills, workspace_kills, full_disk, storms, overload, ceiling)
                else fault()
            )
            told = ", ".join(f"{number} {name}" for name, number in counts.items())
            print(f"{fault.__name__} (simulated): nothing lost. {told}", flush=True)


if __name__ == "__main__":
    main()
