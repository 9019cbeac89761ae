"""The loop of a fork server, whose standard input is a socket to its parent."""

import gc
import os
import signal
import socket
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from bidbench.isolation.forkserver.children import ChildExit, ChildWatcher, fork, reap
from bidbench.isolation.forkserver.handover import receive_sockets

Exits = Iterator[tuple[ChildExit, socket.socket]]


class ForkServer:
    """Runs `work` on each socket in a new child. Its own copy closes once that child is reaped."""

    def __init__(self, work: Callable[[socket.socket], None]) -> None:
        self._work = work
        self._parent = socket.socket(fileno=0)
        self._parent.setblocking(True)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        self._watcher = ChildWatcher()
        self.running: dict[int, socket.socket] = {}
        # A collection in a fork would copy every page that it visits.
        gc.freeze()

    def serve(self) -> Exits:
        """Each child that ends, with its socket, until the parent hangs up or dies."""
        while True:
            yield from self._with_sockets(self._watcher.exits_until_readable(self._parent))
            _, links = receive_sockets(self._parent)
            if not links:
                return
            self._fork(links[0])

    def wait(self) -> Exits:
        """The same for the children that are left after that."""
        while self.running and (ended := reap(options=0)):
            yield from self._with_sockets([ended])

    def _with_sockets(self, exits: Iterable[ChildExit]) -> Exits:
        for ended in exits:
            # Any other process is an adopted orphan.
            if link := self.running.pop(ended.pid, None):
                with link:
                    yield ended, link

    def _fork(self, link: socket.socket) -> None:
        link.setblocking(True)
        try:
            self.running[fork(partial(self._become_child, link))] = link
        except OSError:
            # When no process can be made, the parent learns of it from the closed socket.
            link.close()

    def _become_child(self, link: socket.socket) -> None:
        self._watcher.close()
        for other in self.running.values():
            other.close()
        # /dev/null takes its place, so that the parent sees it close when the server ends.
        os.dup2(1, 0)
        self._work(link)
