"""Stand-in programs. Run as a script, this is a controller for tests to kill."""

import asyncio
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from bidbench.isolation import Policy, landlock, open_sandboxes
from bidbench.isolation import bubblewrap as bwrap

STUBBORN = """
trap '' TERM HUP
(setsid "$0" 600 &)
"$0" 600 &
mkdir -p locked/inner && echo text > locked/inner/file && chmod 000 locked/inner locked .
echo ready
read line
"""


class Result(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


def programs(*names):
    return Policy(tuple(Path(shutil.which(name)) for name in names))


async def finish(child):
    child.stdin.close()
    stdout, stderr = await asyncio.gather(child.stdout.read(), child.stderr.read())
    return Result(await child.wait(), stdout.decode(), stderr.decode())


async def run(sandboxes, argv, policy, env=None):
    async with sandboxes.new() as box:
        return await finish(await box.start([str(word) for word in argv], env or {}, policy))


async def shell(sandboxes, script, *needs):
    argv = [shutil.which("sh"), "-c", script]
    return await run(sandboxes, argv, programs("sh", *needs), {"PATH": os.environ["PATH"]})


async def start_stubborn(box, folder):
    """Its processes name `folder` in their command lines, as do the fork server and supervisors."""
    sleep = folder / "sleep"
    if not sleep.exists():
        sleep.symlink_to(shutil.which("sleep"))
    policy = Policy((sleep, *programs("sh", "setsid", "mkdir", "chmod").readable))
    argv = [shutil.which("sh"), "-c", STUBBORN, str(sleep)]
    child = await box.start(argv, {"PATH": os.environ["PATH"]}, policy)
    assert await child.stdout.readline() == b"ready\n"
    return child


def processes_naming(path):
    listed = psutil.process_iter(["cmdline"])
    return [each for each in listed if str(path) in " ".join(each.info["cmdline"] or [])]


def sleepers(folder):
    named = processes_naming(folder / "sleep")
    return [each for each in named if each.info["cmdline"][-1] == "600"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


async def _churn(sandboxes, folder):
    while True:
        async with sandboxes.new() as box:
            await start_stubborn(box, folder)


async def _control(backend_name, folder, mode):
    signal.signal(signal.SIGINT, lambda *_: None)
    backend = {"bubblewrap": bwrap, "landlock": landlock}[backend_name].find()
    async with open_sandboxes(backend) as sandboxes, sandboxes.new() as box:
        child = await start_stubborn(box, folder)
        print("ready", flush=True)
        if mode == "churn":
            await asyncio.gather(*(_churn(sandboxes, folder) for _ in range(3)))
        await asyncio.to_thread(sys.stdin.readline)
        child.stdin.write(b"\n")
        print(await child.wait(), flush=True)
        print((await shell(sandboxes, "echo next")).stdout, end="")


if __name__ == "__main__":
    asyncio.run(_control(sys.argv[1], Path(sys.argv[2]), sys.argv[3]))
