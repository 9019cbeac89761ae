"""The life of one sandbox, in a process that outlives the controller to clean up."""

import os
import pickle
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from bidbench.isolation.forkserver.launch import Report
from bidbench.isolation.forkserver.processes import Family, kill_descendants
from bidbench.isolation.forkserver.spawn import Program


def guard(home: str, descriptors: list[int]) -> None:
    controller, *stdio, reserved = (socket.socket(fileno=each) for each in descriptors)
    # The controller takes the end of this socket to mean that nothing is left.
    os.dup(controller.fileno())
    try:
        _run(controller, home, stdio, reserved)
    except (EOFError, pickle.UnpicklingError):
        pass
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        with suppress(OSError):
            controller.sendall(Report(str(error), is_failure=True).encode())
    finally:
        kill_descendants()
        remove_home(home)


def _run(
    controller: socket.socket, home: str, stdio: list[socket.socket], reserved: socket.socket
) -> None:
    family = Family()
    Path(home).mkdir(0o700)
    controller.sendall(Report(home).encode())
    with controller.makefile("rb") as orders:
        launch, env = pickle.load(orders)
    process, listener = Program(launch, env, home, stdio).start(reserved)
    exit_code = 128 + signal.SIGKILL
    try:
        with listener:
            socket.send_fds(controller, [Report().encode()], [listener.fileno()])
        deaths = family.deaths_until_readable(controller)
        exit_code = next((code for ended, code in deaths if ended == process.pid), exit_code)
    finally:
        kill_descendants(leader=process.pid)
    controller.sendall(Report(str(exit_code)).encode())
    controller.recv(1)


def remove_home(home: str) -> None:
    try:
        shutil.rmtree(home)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        # Folders without permissions, or nested past Python's limit.
        subprocess.run(["chmod", "-R", "u+rwx", home])
        subprocess.run(["rm", "-rf", home])
