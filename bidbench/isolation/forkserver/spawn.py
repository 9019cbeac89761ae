"""Starting a confined program, with its listener in place first."""

import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from bidbench.isolation.forkserver import linux
from bidbench.isolation.forkserver.launch import Launch
from bidbench.isolation.forkserver.processes import fork

STOP_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_IP_FREEBIND = 15


class Program(NamedTuple):
    launch: Launch
    env: dict[str, str]
    home: str
    stdio: list[socket.socket]

    def start(self, reserved: socket.socket) -> tuple[int, socket.socket]:
        """The program's process, which leads a new session, and its listener."""
        if self.launch.is_bubblewrap:
            return self._start_bubblewrap(reserved.getsockname()[1])
        reserved.listen()
        return self._execute(self.launch.argv, self._confine), reserved

    def _confine(self) -> None:
        if self.launch.ruleset:
            linux.drop_privileges()
            linux.landlock(self.launch.ruleset)
        if self.launch.seccomp:
            linux.filter_system_calls(self.launch.seccomp)

    def _start_bubblewrap(self, port: int) -> tuple[int, socket.socket]:
        info, their_info = socket.socketpair()
        gate, their_gate = socket.socketpair()
        # Never closed, because bwrap would take that as leave to start without a listener.
        os.dup(gate.fileno())
        passed = {"--info-fd": their_info.detach(), "--block-fd": their_gate.detach()}
        if self.launch.seccomp:
            passed["--seccomp"], writer = os.pipe()
            os.write(writer, self.launch.seccomp)
            os.close(writer)

        def inherit() -> None:
            for descriptor in passed.values():
                os.set_inheritable(descriptor, True)

        options = [str(word) for pair in passed.items() for word in pair]
        pid = self._execute([self.launch.argv[0], *options, *self.launch.argv[1:]], inherit)
        for descriptor in passed.values():
            os.close(descriptor)
        with info, info.makefile() as text:
            inside = json.load(text)["child-pid"]
        listener = _listen_beside(inside, port)
        # bwrap reads this byte once the sandbox is built. If it dies first, recv raises an error.
        gate.send(b".")
        gate.recv(1)
        return pid, listener

    def _execute(self, argv: list[str], prepare: Callable[[], None]) -> int:
        failure, their_failure = socket.socketpair()

        def become_program() -> None:
            try:
                self._detach()
                prepare()
                os.execve(argv[0], argv, self.env)
            except Exception as error:
                their_failure.send(ascii(str(error))[1:-1].encode())

        with failure:
            pid = fork(become_program)
            for each in (their_failure, *self.stdio):
                each.close()
            if message := failure.recv(4096):
                raise OSError(message.decode())
        return pid

    def _detach(self) -> None:
        os.setsid()
        if sys.platform == "linux":
            linux.die_with_parent()
        for number in (*STOP_SIGNALS, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        for target, end in enumerate(self.stdio):
            os.dup2(end.fileno(), target)
        os.chdir(self.home)


def _listen_beside(pid: int, port: int) -> socket.socket:
    """A socket in another process's network namespace. There is no way back, hence the fork."""
    near, far = socket.socketpair()

    def listen() -> None:
        with suppress(OSError):
            linux.enter_network_of(pid)
            listener = socket.socket()
            # The loopback interface may not be up yet.
            listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, 1)
            listener.bind(("127.0.0.1", port))
            listener.listen()
            socket.send_fds(far, [b"."], [listener.fileno()])

    with near:
        with far:
            helper = fork(listen)
        _, descriptors, _, _ = socket.recv_fds(near, 1, 1)
    os.waitpid(helper, 0)
    if not descriptors:
        raise OSError("could not listen inside the sandbox's network namespace")
    return socket.socket(fileno=descriptors[0])
