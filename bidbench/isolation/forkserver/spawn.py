"""Starting a confined program, with its listener in place first."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Collection
from typing import NamedTuple

from bidbench.isolation.forkserver import linux
from bidbench.isolation.forkserver.launch import Launch

_IP_FREEBIND = 15


class Started(NamedTuple):
    # Kept, because a discarded Popen reaps its process and the exit code is lost.
    process: subprocess.Popen[bytes]
    listener: socket.socket


class Program(NamedTuple):
    launch: Launch
    env: dict[str, str]
    home: str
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
        info, their_info = os.pipe()
        gate, their_gate = (end.detach() for end in socket.socketpair())
        passed = {"--info-fd": their_info, "--block-fd": their_gate}
        if self.launch.seccomp:
            passed["--seccomp"], writer = os.pipe()
            os.write(writer, self.launch.seccomp)
            os.close(writer)
        program, *arguments = self.launch.argv
        options = [str(word) for pair in passed.items() for word in pair]
        process = self._execute([program, *options, *arguments], passed.values())
        for descriptor in passed.values():
            os.close(descriptor)
        with os.fdopen(info, "rb") as document:
            linux.enter_network_of(json.load(document)["child-pid"])
        listener = socket.socket()
        # The loopback interface may not be up yet.
        listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen()
        # bwrap reads this byte once the sandbox is built. If it dies first, the read here fails.
        os.write(gate, b".")
        os.read(gate, 1)
        return Started(process, listener)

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
