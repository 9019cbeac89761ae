"""Holding a workplace to its limits. Without cgroups, totals can only be measured from outside."""

import os
import resource
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import anyio
from anyio import to_thread

from bidbench.reasons import Reason, because
from bidbench.suite.workspace import Limits

_INTERVAL_S = 0.25
# The disk is measured in at most this share of the time.
_DISK_SHARE = 0.02
# The places in /proc/PID/stat, after the program's name.
_THREADS, _RESIDENT_PAGES = 17, 21


def kernel_limits(limits: Limits) -> dict[int, int]:
    wanted = {
        resource.RLIMIT_NPROC: limits.processes,
        resource.RLIMIT_FSIZE: limits.disk_mb << 20,
        resource.RLIMIT_CORE: 0,
    }
    ours = {which: resource.getrlimit(which)[1] for which in wanted}
    return {
        which: most if ours[which] == resource.RLIM_INFINITY else min(most, ours[which])
        for which, most in wanted.items()
    }


def how_limits_hold() -> tuple[Reason, ...]:
    """On this machine, for the run's record."""
    # The kernel lets root start any number of processes.
    processes = "processes_measured" if os.geteuid() == 0 else "processes_refused"
    return because(processes), because("memory_measured"), because("disk_measured")


async def limit_passed(pid: int, box: Path, limits: Limits) -> Reason:
    """Returns only once the sandbox whose first process is `pid` has passed a limit."""
    disk_due = 0.0
    while True:
        await anyio.sleep(_INTERVAL_S)
        if passed := await to_thread.run_sync(_check_processes, pid, limits):
            return passed
        if (began := time.monotonic()) >= disk_due:
            if await to_thread.run_sync(sum, _sizes(box)) >= limits.disk_mb << 20:
                return because("disk_limit", limit_mb=limits.disk_mb)
            disk_due = began + (time.monotonic() - began) / _DISK_SHARE


def _check_processes(pid: int, limits: Limits) -> Reason | None:
    """The sandbox's own /proc lists its processes and no others."""
    folders, threads, resident = [], 0, 0
    with suppress(OSError):
        folders = [each for each in Path(f"/proc/{pid}/root/proc").iterdir() if each.name.isdigit()]
    for folder in folders:
        with suppress(OSError, IndexError):
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            threads += int(fields[_THREADS])
            resident += int(fields[_RESIDENT_PAGES]) * resource.getpagesize()
    if threads > limits.processes:
        return because("process_limit", limit=limits.processes)
    most = limits.memory_mb << 20
    # The quick sum counts a page once for each process that shares it.
    if resident > most and sum(map(_own_share, folders)) > most:
        return because("memory_limit", limit_mb=limits.memory_mb)
    return None


def _own_share(process: Path) -> int:
    with suppress(OSError, IndexError):
        return int((process / "smaps_rollup").read_bytes().partition(b"\nPss:")[2].split()[0]) << 10
    return 0


def _sizes(box: Path) -> Iterator[int]:
    todo = [str(box)]
    while todo:
        with suppress(OSError), os.scandir(todo.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    yield entry.stat(follow_symlinks=False).st_blocks * 512
                    if entry.is_dir(follow_symlinks=False):
                        todo.append(entry.path)
