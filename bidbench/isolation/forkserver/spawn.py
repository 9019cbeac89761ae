"""Starting a confined program, with its listener in place first."""

import json
import socket
import subprocess
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from bidbench.isolation.forkserver import linux
from bidbench.isolation.forkserver.launch import Launch
from bidbench.isolation.forkserver.processes import fork

_IP_FREEBIND = 15


class Started(NamedTuple):
    # Kept, because a discarded Popen reaps its process and the exit code is lost.
    process: subprocess.Popen[bytes]
    listener: socket.socket


class Program(NamedTuple):
    launch: Launch
    env: dict[str, str]
    home: Path
    stdio: list[socket.socket]

    def start(self, reserved: socket.socket) -> Started:
        if self.launch.is_bubblewrap:
            return self._start_bubblewrap(reserved.getsockname()[1])
        reserved.listen()
        return Started(self._execute(self.launch.argv, prepare=self._confine), reserved)

    def _confine(self) -> None:
        try:
            if self.launch.ruleset:
                linux.die_with_parent()
                linux.drop_privileges()
                linux.landlock(self.launch.ruleset)
            if self.launch.seccomp:
                linux.filter_system_calls(self.launch.seccomp)
        except OSError as error:
            # Popen does not pass on the cause.
            print(error, file=sys.stderr, flush=True)
            raise

    def _start_bubblewrap(self, port: int) -> Started:
        wanted = ["--info-fd", "--block-fd", *(["--seccomp"] if self.launch.seccomp else [])]
        with ExitStack() as kept:
            with ExitStack() as handed_over:
                ours, theirs = {}, {}
                for option in wanted:
                    near, far = socket.socketpair()
                    ours[option] = kept.enter_context(near)
                    theirs[option] = handed_over.enter_context(far).fileno()
                program, *arguments = self.launch.argv
                options = [str(word) for pair in theirs.items() for word in pair]
                process = self._execute([program, *options, *arguments], theirs.values())
            if self.launch.seccomp:
                with ours["--seccomp"] as rules:
                    rules.sendall(self.launch.seccomp)
            with ours["--info-fd"].makefile("rb") as info:
                listener = _listen_beside(json.load(info)["child-pid"], port)
            kept.enter_context(listener)
            # bwrap reads this byte once the sandbox is built. If it dies first, recv fails.
            ours["--block-fd"].send(b".")
            ours["--block-fd"].recv(1)
            return Started(process, listener.dup())

    def _execute(
        self,
        argv: list[str],
        descriptors: Collection[int] = (),
        prepare: Callable[[], None] | None = None,
    ) -> subprocess.Popen[bytes]:
        stdin, stdout, stderr = (end.fileno() for end in self.stdio)
        process = subprocess.Popen(
            argv,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=self.env,
            cwd=self.home,
            pass_fds=tuple(descriptors),
            preexec_fn=prepare,
            start_new_session=True,
        )
        for end in self.stdio:
            end.close()
        return process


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
            fork(listen)
        descriptors = socket.recv_fds(near, 1, 1)[1]
    if not descriptors:
        raise OSError("could not listen inside the sandbox's network namespace")
    return socket.socket(fileno=descriptors[0])
