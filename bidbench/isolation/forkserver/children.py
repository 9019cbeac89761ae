"""Forking children, and learning that they have ended."""

import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple


class ChildExit(NamedTuple):
    pid: int
    # Minus the signal, if one ended it.
    code: int
    cpu_s: float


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


def reap(options: int = os.WNOHANG) -> ChildExit | None:
    """A child that has ended, if there is one."""
    try:
        pid, status, usage = os.wait4(-1, options)
    except ChildProcessError:
        return None
    if not pid:
        return None
    return ChildExit(pid, os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime)


class ChildWatcher:
    """Waits for this process's children and for a socket at once."""

    def __init__(self) -> None:
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._ringer.fileno(), warn_on_full_buffer=False)

    def close(self) -> None:
        signal.set_wakeup_fd(-1)
        self._bell.close()
        self._ringer.close()

    def exits_until_readable(self, link: socket.socket) -> Iterator[ChildExit]:
        while True:
            ready, _, _ = select.select([link, self._bell], [], [])
            if self._bell in ready:
                self._bell.recv(4096)
                yield from iter(reap, None)
            if link in ready:
                return
