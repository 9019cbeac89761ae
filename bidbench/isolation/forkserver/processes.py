"""Forking, reaping and killing."""

import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from bidbench.isolation.forkserver import linux


def fork(body: Callable[[], object]) -> int:
    """Run `body` in a child, which never returns to the caller's code."""
    pid = os.fork()
    if pid:
        return pid
    try:
        body()
        os._exit(0)
    except BaseException as error:
        print(f"bidbench sandbox: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(1)


class Family:
    """This process's children. On Linux, orphaned descendants become children too."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            linux.adopt_orphans()
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._ringer.fileno(), warn_on_full_buffer=False)

    def close(self) -> None:
        signal.set_wakeup_fd(-1)
        self._bell.close()
        self._ringer.close()

    def deaths_until_readable(self, channel: socket.socket) -> Iterator[tuple[int, int]]:
        """Each child that ends, with its exit code, until the channel has news."""
        while True:
            yield from _reap()
            ready, _, _ = select.select([channel, self._bell], [], [])
            if channel in ready:
                return
            self._bell.recv(4096)


def kill_descendants(leader: int | None = None, spare: Collection[int] = ()) -> None:
    """Kill a leader's group, then one generation after another until only `spare` is left."""
    if leader is not None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.waitpid(leader, 0)
    while doomed := _children().difference(spare):
        for pid in doomed:
            os.kill(pid, signal.SIGKILL)
        for pid in doomed:
            os.waitpid(pid, 0)


def _reap() -> Iterator[tuple[int, int]]:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            code = os.waitstatus_to_exitcode(ended[1])
            yield ended[0], code if code >= 0 else 128 - code


def _children() -> set[int]:
    if sys.platform != "linux" or not _is_parent_of(os.P_ALL, 0):
        return set()
    with os.scandir("/proc") as entries:
        pids = [int(entry.name) for entry in entries if entry.name.isdigit()]
    return {pid for pid in pids if _is_parent_of(os.P_PID, pid)}


def _is_parent_of(kind: int, pid: int) -> bool:
    try:
        os.waitid(kind, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True
