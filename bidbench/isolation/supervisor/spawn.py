"""Starting a confined program, with its listener in place first."""

import json
import os
import resource
import socket
import subprocess
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from bidbench.isolation.forkserver.children import fork
from bidbench.isolation.forkserver.handover import receive_sockets, send_sockets
from bidbench.isolation.supervisor import linux
from bidbench.isolation.supervisor.messages import ConfinedCommand

_IP_FREEBIND = 15


class RunningProgram(NamedTuple):
    # Kept, because a discarded Popen reaps its process and the exit code is lost.
    process: subprocess.Popen[bytes]
    listener: socket.socket
    # Under bubblewrap, the sandbox's own first process, whose end is the end of all the others.
    first_pid: int


class ProgramStarter(NamedTuple):
    command: ConfinedCommand
    env: dict[str, str]
    home: Path
    stdio: list[socket.socket]

    def start(self, reserved: socket.socket) -> RunningProgram:
        if self.command.is_bubblewrap:
            return self._start_bubblewrap(reserved.getsockname()[1])
        reserved.listen()
        process = self._execute(self.command.argv, prepare=self._confine)
        return RunningProgram(process, reserved, process.pid)

    def _confine(self) -> None:
        try:
            if self.command.ruleset:
                linux.die_with_parent()
                linux.drop_privileges()
                linux.landlock(self.command.ruleset)
            if self.command.seccomp:
                linux.filter_system_calls(self.command.seccomp)
        except OSError as error:
            # Popen does not pass on the cause.
            print(error, file=sys.stderr, flush=True)
            raise

    def _start_bubblewrap(self, port: int) -> RunningProgram:
        unlisted = b"".join(
            os.fsencode(word) + b"\0" for word in self.command.unlisted_options or ()
        )
        inputs = {"--args": unlisted, "--seccomp": self.command.seccomp}
        wanted = ["--info-fd", "--block-fd", *(option for option, data in inputs.items() if data)]
        with ExitStack() as kept:
            with ExitStack() as handed_over:
                ours, theirs = {}, {}
                for option in wanted:
                    near, far = socket.socketpair()
                    ours[option] = kept.enter_context(near)
                    theirs[option] = handed_over.enter_context(far).fileno()
                program, *arguments = self.command.argv
                options = [str(word) for pair in theirs.items() for word in pair]
                process = self._execute([program, *options, *arguments], theirs.values())
            for option in wanted[2:]:
                with ours[option] as end:
                    end.sendall(inputs[option])
            with ours["--info-fd"].makefile("rb") as info:
                pid = json.load(info)["child-pid"]
            own_network = self.command.has_own_network
            listener = _listen_beside(pid, port) if own_network else socket.socket()
            kept.enter_context(listener)
            if self.command.limits:
                _limit(pid, self.command.limits)
            # bwrap reads this byte once the sandbox is built. If it dies first, recv fails.
            ours["--block-fd"].send(b".")
            ours["--block-fd"].recv(1)
            return RunningProgram(process, listener.dup(), pid)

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


def _limit(pid: int, limits: dict[int, int]) -> None:
    """Set inside the user namespace, a limit on processes counts those of this sandbox alone."""
    for which, most in limits.items():
        resource.prlimit(pid, which, (most, most))
    # If the machine runs out of memory, the kernel takes these processes first.
    with suppress(OSError):
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")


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
            # Only Linux gets here, and it needs no receipt.
            send_sockets(far, [listener])

    with near:
        with far:
            helper = fork(listen)
        _, listeners = receive_sockets(near)
    os.waitpid(helper, 0)
    if not listeners:
        raise OSError("could not listen inside the sandbox's network namespace")
    return listeners[0]
