"""Runs one sandbox at a time, and outlives the controller to clean up."""

import os
import pickle
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from bidbench.isolation.forkserver.launch import CLEANED_UP, Report
from bidbench.isolation.forkserver.processes import Family, kill_descendants
from bidbench.isolation.forkserver.spawn import Program

_SOCKETS_PER_BOX = 5


def serve(link: socket.socket, home_prefix: Path) -> None:
    """A warden is used again, because a new fork costs more than all the rest of a launch."""
    family = Family()
    while descriptors := socket.recv_fds(link, 1, _SOCKETS_PER_BOX)[1]:
        with ExitStack() as opened:
            sockets = [opened.enter_context(socket.socket(fileno=each)) for each in descriptors]
            _guard(family, Path(f"{home_prefix}{os.urandom(4).hex()}"), sockets)


def _guard(family: Family, home: Path, sockets: list[socket.socket]) -> None:
    controller = sockets[0]
    try:
        _run(family, home, sockets)
    except (EOFError, pickle.UnpicklingError):
        pass  # The controller left without starting a program.
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        with suppress(OSError):
            controller.sendall(Report(str(error), is_failure=True).encode())
    finally:
        kill_descendants()
        remove_home(home)
    with suppress(OSError):
        controller.sendall(CLEANED_UP.encode())


def _run(family: Family, home: Path, sockets: list[socket.socket]) -> None:
    controller, *stdio, reserved = sockets
    home.mkdir(0o700)
    controller.sendall(Report(str(home)).encode())
    with controller.makefile("rb") as orders:
        launch, env = pickle.load(orders)
    process, listener = Program(launch, env, home, stdio).start(reserved)
    try:
        with listener:
            socket.send_fds(controller, [Report().encode()], [listener.fileno()])
        deaths = family.deaths_until_readable(controller)
        exit_code = next((code for pid, code in deaths if pid == process.pid), 128 + signal.SIGKILL)
    finally:
        kill_descendants(leader=process.pid)
    controller.sendall(Report(str(exit_code)).encode())
    # The home stays until the controller hangs up.
    controller.recv(1)


def remove_home(home: Path) -> None:
    try:
        shutil.rmtree(home)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        # Folders without permissions, or nested past Python's limit.
        subprocess.run(["chmod", "-R", "u+rwx", home])
        subprocess.run(["rm", "-rf", home])
