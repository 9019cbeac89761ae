"""A supervisor: it runs one sandbox at a time, and outlives the controller to clean up."""

import os
import pickle
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from bidbench.isolation.forkserver.children import ChildWatcher
from bidbench.isolation.forkserver.handover import hand_over, receive_sockets
from bidbench.isolation.supervisor.cleanup import (
    adopt_orphans,
    kill_descendants,
    kill_group,
    remove_home,
)
from bidbench.isolation.supervisor.messages import CLEANED_UP, SupervisorReport
from bidbench.isolation.supervisor.spawn import ProgramStarter


def supervise(link: socket.socket, home_prefix: Path) -> None:
    """A supervisor is used again, because a new fork costs more than all the rest of a launch."""
    adopt_orphans()
    watcher = ChildWatcher()
    while sockets := receive_sockets(link)[1]:
        with ExitStack() as opened:
            for each in sockets:
                opened.enter_context(each)
            _guard(watcher, Path(f"{home_prefix}{os.urandom(4).hex()}"), sockets)


def _guard(watcher: ChildWatcher, home: Path, sockets: list[socket.socket]) -> None:
    controller = sockets[0]
    try:
        _run(watcher, home, sockets)
    except (EOFError, pickle.UnpicklingError):
        pass  # The controller left without starting a program.
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        with suppress(OSError):
            controller.sendall(SupervisorReport(str(error), is_failure=True).encode())
    finally:
        kill_descendants()
        remove_home(home)
    with suppress(OSError):
        controller.sendall(CLEANED_UP.encode())


def _run(watcher: ChildWatcher, home: Path, sockets: list[socket.socket]) -> None:
    controller, *stdio, reserved = sockets
    home.mkdir(0o700)
    controller.sendall(SupervisorReport(str(home)).encode())
    with controller.makefile("rb") as orders:
        command, env = pickle.load(orders)
    process, listener, first_pid = ProgramStarter(command, env, home, stdio).start(reserved)
    try:
        with listener:
            hand_over(controller, [listener], SupervisorReport(str(first_pid)).encode())
        exits = watcher.exits_until_readable(controller)
        code = next((ended.code for ended in exits if ended.pid == process.pid), -signal.SIGKILL)
    finally:
        kill_group(process.pid)
        kill_descendants()
    controller.sendall(SupervisorReport(str(code if code >= 0 else 128 - code)).encode())
    # The home stays until the controller hangs up.
    controller.recv(1)
