import asyncio
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import AsyncExitStack, contextmanager

import anyio
import psutil
import pytest

from bidbench.isolation import SandboxError, open_sandboxes
from tests.isolation import helper
from tests.isolation.helper import eventually, processes_naming, shell, sleepers, start_stubborn

pytestmark = pytest.mark.anyio


async def start_detached(box, folder):
    child = await start_stubborn(box, folder)
    eventually(lambda: len(sleepers(folder)) == 2)
    return child


def assert_nothing_left(homes):
    assert processes_naming(homes.parent / "sleep") == []
    assert list(homes.iterdir()) == []


def server_and_supervisors(homes):
    """The fork server, then its supervisors."""
    (server,) = (each for each in processes_naming(homes) if each.ppid() == os.getpid())
    return [server, *server.children()]


@contextmanager
def controller(backend, homes, mode):
    with subprocess.Popen(
        [sys.executable, helper.__file__, backend.name, homes.parent, mode],
        env={**os.environ, "TMPDIR": str(homes)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield process
        finally:
            process.kill()


async def test_leaving_a_box_kills_detached_processes_and_removes_a_locked_home(sandboxes, homes):
    async with sandboxes.new() as box:
        child = await start_detached(box, homes.parent)
    assert_nothing_left(homes)
    assert child.listener.fileno() == -1
    assert await child.wait() == 128 + signal.SIGKILL


async def test_descendants_end_with_the_program_but_its_home_stays(sandboxes, homes):
    async with sandboxes.new() as box:
        child = await start_detached(box, homes.parent)
        child.stdin.write(b"\n")
        assert await child.wait() == 0
        assert sleepers(homes.parent) == []
        assert box.home.exists()


async def test_a_deep_home_is_removed_without_following_its_links(sandboxes, homes, tmp_path):
    (tmp_path / "kept").touch(0o400)
    script = f"ln -s {tmp_path} link && mkdir -p {'d/' * 1200} && chmod 000 d"
    assert (await shell(sandboxes, script, "ln", "mkdir", "chmod")).exit_code == 0
    assert list(homes.iterdir()) == []
    assert (tmp_path / "kept").stat().st_mode & 0o777 == 0o400


async def test_a_cancelled_scope_still_cleans_up(sandboxes, homes):
    with anyio.CancelScope() as scope:
        async with sandboxes.new() as box:
            child = await start_detached(box, homes.parent)
            scope.cancel()
            await child.wait()
    assert scope.cancelled_caught
    assert_nothing_left(homes)


async def test_a_task_cancelled_again_and_again_at_any_step_cleans_up(sandboxes, homes):
    async def attempt():
        async with sandboxes.new() as box:
            await (await start_stubborn(box, homes.parent)).wait()

    for delay_ms in range(0, 36, 3):
        task = asyncio.create_task(attempt())
        await asyncio.sleep(delay_ms / 1000)
        while task.cancel():
            await asyncio.sleep(0.001)
        assert task.cancelled()
        assert_nothing_left(homes)


async def test_closing_ends_boxes_that_are_still_held(backend, homes):
    async with AsyncExitStack() as held:
        async with open_sandboxes(backend) as sandboxes:
            await start_detached(await held.enter_async_context(sandboxes.new()), homes.parent)
        assert processes_naming(homes.parent) == []
        assert_nothing_left(homes)


def test_nothing_survives_a_controller_killed_at_any_moment(backend, homes):
    chance = random.Random(2)
    for kill in (os.kill, os.killpg):
        with controller(backend, homes, "churn") as process:
            time.sleep(chance.uniform(0, 0.1))
            assert processes_naming(homes.parent / "sleep")
            kill(process.pid, signal.SIGKILL)
        eventually(lambda: not processes_naming(homes.parent))
        assert_nothing_left(homes)


def test_ctrl_c_reaches_neither_the_program_nor_its_supervisors(backend, homes):
    with controller(backend, homes, "hold") as process:
        descendants = psutil.Process(process.pid).children(recursive=True)
        lasting = [each for each in descendants if each in processes_naming(homes)]
        assert lasting
        assert process.pid not in {os.getsid(each.pid) for each in lasting}
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(b"\n")[0] == b"0\nnext\n"


async def test_the_server_and_supervisors_hold_no_environment_and_outlast_sigterm(sandboxes, homes):
    async with sandboxes.new() as box:
        await start_detached(box, homes.parent)
        for process in server_and_supervisors(homes):
            assert set(process.environ()) <= {"LD_LIBRARY_PATH"}
            process.terminate()
    assert (await shell(sandboxes, "echo next")).stdout == "next\n"
    assert_nothing_left(homes)


async def test_a_supervisor_keeps_nothing_from_one_box_to_the_next(sandboxes, homes):
    await shell(sandboxes, "true")
    _, supervisor = server_and_supervisors(homes)
    for _ in range(5):
        with pytest.raises(SandboxError):
            await shell(sandboxes, "\0")
        await shell(sandboxes, "true")
    assert server_and_supervisors(homes)[1:] == [supervisor]
    assert supervisor.children() == []
    # Its three streams, its link to the controller and the pair that signals wake it through.
    eventually(lambda: supervisor.num_fds() == 6)


async def test_the_server_cleans_up_after_a_killed_supervisor(sandboxes, homes):
    async with sandboxes.new() as box:
        child = await start_detached(box, homes.parent)
        server_and_supervisors(homes)[1].kill()
        with pytest.raises(SandboxError, match="has ended"):
            await child.wait()
    eventually(lambda: not box.home.exists())
    assert (await shell(sandboxes, "echo next")).stdout == "next\n"
    assert_nothing_left(homes)


async def test_supervisors_outlive_a_killed_server(sandboxes, homes):
    async with sandboxes.new() as box:
        await start_detached(box, homes.parent)
        server_and_supervisors(homes)[0].kill()
        with pytest.raises(SandboxError, match="has ended"):
            await shell(sandboxes, "true")
    assert_nothing_left(homes)


async def test_a_program_that_leaves_nothing_behind_costs_no_search(sandboxes, homes):
    await shell(sandboxes, "true")
    async with sandboxes.new() as box:
        await box.start([shutil.which("cat")], {}, helper.programs("cat"))
    _, supervisor = server_and_supervisors(homes)
    assert [each.path for each in supervisor.memory_maps() if "psutil" in each.path] == []
