import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import anyio
import psutil
import pytest

from bidbench.isolation.js import BlockingEngine, EngineError, ScriptLimits, open_engine

SPIN = "for(;;){}"


def until(condition):
    while not (found := condition()):
        time.sleep(0.01)
    return found


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def server_of(engine):
    engine.evaluate("1", {})
    return psutil.Process(engine._server[0].pid)


@pytest.fixture
def engine():
    with closing(BlockingEngine(ScriptLimits(cpu_s=60))) as engine:
        yield engine


def test_the_server_has_its_own_session_and_none_of_the_environment(engine, monkeypatch):
    monkeypatch.setenv("PLANTED", "secret")
    monkeypatch.setenv("TZ", "America/Chicago")
    assert "PLANTED" not in server_of(engine).environ()
    assert engine.evaluate("new Date('2024-01-15').getDate()", {}).text == "15"


def test_a_killed_worker_is_the_harness_s_fault_and_later_calls_work(engine):
    server = server_of(engine)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(engine.evaluate, SPIN, {})
        until(server.children)[0].kill()
        with pytest.raises(EngineError):
            call.result()
    assert engine.evaluate("2", {}).text == "2"


def test_a_killed_server_is_the_harness_s_fault_and_is_replaced(engine):
    server = server_of(engine)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(engine.evaluate, SPIN, {})
        (worker,) = until(server.children)
        server.kill()
        until(lambda: gone(server))
        assert engine.evaluate("2", {}).text == "2"
        with pytest.raises(EngineError):
            call.result()
    assert until(lambda: gone(worker))


def test_nothing_outlives_a_parent_that_is_killed():
    script = (
        "from bidbench.isolation.js import *\n"
        f"BlockingEngine(ScriptLimits(cpu_s=600)).evaluate({SPIN!r}, {{}})"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        family = psutil.Process(parent.pid).children
        until(lambda: len(family(recursive=True)) == 2)
        descendants = family(recursive=True)
        parent.kill()
    assert until(lambda: all(map(gone, descendants)))


def test_each_of_many_parallel_calls_gets_its_whole_budget():
    """Together they use several times one call's limit."""
    results = {}

    async def main():
        async with (
            open_engine(ScriptLimits(cpu_s=0.25)) as engine,
            anyio.create_task_group() as group,
        ):

            async def call(n):
                code = "let s=0; for(let i=0;i<4e5;i++) s+=i; sources.n"
                results[n] = (await engine.evaluate(code, {"n": str(n)})).text

            for n in range(48):
                group.start_soon(call, n)

    anyio.run(main)
    assert results == {n: str(n) for n in range(48)}


def test_a_call_can_be_cancelled_and_closing_ends_its_worker():
    async def main():
        async with (
            open_engine(ScriptLimits(cpu_s=600)) as engine,
            anyio.create_task_group() as group,
        ):
            await engine.evaluate("1", {})
            server = psutil.Process(engine._blocking._server[0].pid)
            group.start_soon(engine.evaluate, SPIN, {})
            while not (workers := server.children()):
                await anyio.sleep(0.01)
            group.cancel_scope.cancel()
        return [server, *workers]

    processes = anyio.run(main)
    assert until(lambda: all(map(gone, processes)))
