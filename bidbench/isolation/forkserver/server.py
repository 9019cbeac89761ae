"""Forks a warden for each sandbox, until the controller hangs up or dies."""

import gc
import os
import signal
import socket
from contextlib import suppress
from functools import partial

from bidbench.isolation.forkserver import warden
from bidbench.isolation.forkserver.processes import Family, fork, kill_descendants

_SOCKETS_PER_BOX = 5


def serve(temporary_folder: str) -> None:
    # Whoever signals every process at once must not stop those that clean up. A handler, because
    # programs would inherit SIG_IGN.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    # A collection in a fork would copy every page that it visits.
    gc.freeze()
    controller = socket.socket(fileno=0)
    family = Family()
    homes: dict[int, str] = {}

    def guard(home: str, descriptors: list[int]) -> None:
        family.close()
        os.dup2(1, controller.detach())
        warden.guard(home, descriptors)

    while True:
        for pid, exit_code in family.deaths_until_readable(controller):
            _bury(homes, pid, exit_code)
        message, descriptors, _, _ = socket.recv_fds(controller, 1, _SOCKETS_PER_BOX)
        if not message:
            break
        home = f"{temporary_folder}/bidbench-{os.urandom(8).hex()}"
        # When no process can be made, the controller learns of it from the closed sockets.
        with suppress(OSError):
            homes[fork(partial(guard, home, descriptors))] = home
        for descriptor in descriptors:
            os.close(descriptor)
    while homes:
        _bury(homes, *os.wait())
    os._exit(0)


def _bury(homes: dict[int, str], pid: int, status: int) -> None:
    """Finish the job of a warden that was itself killed."""
    home = homes.pop(pid, None)
    if home and status:
        kill_descendants(spare=homes)
        warden.remove_home(home)
