"""Forks wardens, until the controller hangs up or dies."""

import gc
import os
import signal
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path

from bidbench.isolation.forkserver import warden
from bidbench.isolation.forkserver.processes import Family, fork, kill_descendants


def serve(temporary_folder: str) -> None:
    # Whoever signals every process at once must not stop those that clean up. A handler, because
    # programs would inherit SIG_IGN.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    # A collection in a fork would copy every page that it visits.
    gc.freeze()
    controller = socket.socket(fileno=0)
    family = Family()
    home_prefixes: dict[int, Path] = {}

    def become_warden(link: socket.socket, home_prefix: Path) -> None:
        family.close()
        # /dev/null takes its place, so that the controller sees it close when the server ends.
        os.dup2(1, controller.detach())
        warden.serve(link, home_prefix)

    while True:
        for pid, exit_code in family.deaths_until_readable(controller):
            _bury(home_prefixes, pid, exit_code)
        descriptors = socket.recv_fds(controller, 1, 1)[1]
        if not descriptors:
            break
        prefix = Path(temporary_folder, f"bidbench-{os.urandom(6).hex()}")
        # When no process can be made, the controller learns of it from the closed socket.
        with socket.socket(fileno=descriptors[0]) as link, suppress(OSError):
            home_prefixes[fork(partial(become_warden, link, prefix))] = prefix
    while home_prefixes:
        _bury(home_prefixes, *os.wait())
    os._exit(0)


def _bury(home_prefixes: dict[int, Path], pid: int, status: int) -> None:
    """Finish the job of a warden that was itself killed."""
    prefix = home_prefixes.pop(pid, None)
    if prefix and status:
        kill_descendants(spare=home_prefixes)
        for home in prefix.parent.glob(f"{prefix.name}*"):
            if not home.is_symlink():
                warden.remove_home(home)
