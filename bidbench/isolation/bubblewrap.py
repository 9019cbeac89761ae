"""The policy as namespaces, in which nothing else exists."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bidbench.isolation import seccomp
from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.policy import DEVICES, Grant, Readable, outermost
from bidbench.isolation.supervisor.messages import ConfinedCommand
from bidbench.isolation.usage import kernel_limits
from bidbench.isolation.workplace import Workplace, bubblewrap_options

_ROOT_GAP = "Under root, the program owns the devices it is given and can change their modes."


@dataclass(frozen=True)
class Bubblewrap(Backend):
    name = "bubblewrap"
    program: str

    def render(self, argv: Sequence[str], grant: Grant) -> ConfinedCommand:
        home = str(grant.home)
        options = ["--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]
        options += ["--hostname", "localhost", "--proc", "/proc", *_mounts(grant.readable)]
        for device in DEVICES:
            options += ["--dev-bind", device, device]
        options += ["--bind", home, home, "--chdir", home]
        options += ["--remount-ro", "/proc", "--remount-ro", "/"]
        command = [self.program, *options, "--", *argv]
        return ConfinedCommand(command, seccomp=seccomp.program(), is_bubblewrap=True)

    def render_workplace(
        self, argv: Sequence[str], grant: Grant, place: Workplace, hidden: Sequence[Path]
    ) -> ConfinedCommand:
        options = bubblewrap_options(place, grant.home, hidden, _mounts(grant.readable))
        return ConfinedCommand(
            [self.program, *options, "--", *argv],
            seccomp=seccomp.program(for_workplace=True),
            is_bubblewrap=True,
            limits=kernel_limits(place.limits),
            has_own_network=not place.network,
        )


@cache
def _mounts(readable: tuple[Readable, ...]) -> list[str]:
    """Links stay links, because programs find their other files from where they really are."""
    mounts = outermost(entry.real for entry in readable)
    targets = {entry.name: entry.real for entry in readable}
    options = [word for path in mounts for word in ("--ro-bind", str(path), str(path))]
    for name in outermost([*mounts, *targets]):
        if name not in mounts:
            options += ["--symlink", str(targets[name]), str(name)]
    return options


def find() -> Bubblewrap:
    program = shutil.which("bwrap")
    if program is None:
        raise SandboxError("bwrap is not on PATH")
    banner = subprocess.run([program, "--version"], capture_output=True, text=True, env={}).stdout
    gaps = seccomp.gaps() + ((_ROOT_GAP,) if os.geteuid() == 0 else ())
    return Bubblewrap(banner.removeprefix("bubblewrap").strip(), gaps, program)
