"""The sandboxes' fork server. Its children are supervisors."""

import os
import signal
from itertools import chain
from pathlib import Path

from bidbench.isolation.forkserver.server import ForkServer
from bidbench.isolation.supervisor.boxes import supervise
from bidbench.isolation.supervisor.cleanup import adopt_orphans, kill_descendants, remove_home


def serve(temporary_folder: str) -> None:
    # Whoever signals every process at once must not stop those that clean up. A handler, because
    # programs would inherit SIG_IGN.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    adopt_orphans()
    token = os.urandom(4).hex()

    def home_prefix(supervisor: int) -> Path:
        return Path(temporary_folder, f"bidbench-{token}{supervisor:06x}")

    server = ForkServer(lambda link: supervise(link, home_prefix(os.getpid())))
    for ended, _ in chain(server.serve(), server.wait()):
        # A supervisor that was itself killed has not cleaned up.
        if ended.code:
            kill_descendants(spare=server.running)
            _remove_homes(home_prefix(ended.pid))
    os._exit(0)


def _remove_homes(prefix: Path) -> None:
    for home in prefix.parent.glob(f"{prefix.name}*"):
        if not home.is_symlink():
            remove_home(home)
