"""Leaving no process and no home behind."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from bidbench.isolation.supervisor import linux


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent ends becomes a child of this process."""
    if sys.platform == "linux":
        linux.adopt_orphans()


def kill_group(group: int) -> None:
    """Kill a process group, and reap those of its members that are children of this process."""
    with suppress(ChildProcessError):
        while True:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
            os.waitpid(-group, 0)


def kill_descendants(spare: Collection[int] = ()) -> None:
    """Kill one generation after another until only `spare` is left."""
    while doomed := _children().difference(spare):
        groups = {os.getpgid(pid) for pid in doomed} - {os.getpgrp()}
        for pid in doomed:
            os.kill(pid, signal.SIGKILL)
        # A group dies at once, however fast its members fork.
        for group in groups:
            kill_group(group)
        for pid in doomed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def _children() -> set[int]:
    if sys.platform != "linux":
        return set()
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return set()
    # Imported late, because it costs several launches and few programs leave a child.
    import psutil

    return {child.pid for child in psutil.Process().children()}


def remove_home(home: Path) -> None:
    try:
        shutil.rmtree(home)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        # Folders without permissions, or nested past Python's limit.
        subprocess.run(["chmod", "-R", "u+rwx", home])
        subprocess.run(["rm", "-rf", home])
