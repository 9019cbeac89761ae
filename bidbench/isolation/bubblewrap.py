"""The policy as namespaces, in which nothing else exists."""

import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bidbench.isolation import seccomp
from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.policy import DEVICES, Grant, Readable, outermost
from bidbench.isolation.supervisor.messages import ConfinedCommand
from bidbench.isolation.usage import kernel_limits
from bidbench.isolation.workplace import Workplace, bubblewrap_options
from bidbench.paths import cache_dir

_ROOT_GAP = (
    "As bidbench ran as root, the agent's CLI could change the modes of /dev/null and three other "
    "devices. Run it as an ordinary user to close this gap."
)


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
        own = _mounts(grant.readable, _in_workplace)
        return ConfinedCommand(
            [self.program, "--", *map(_in_workplace, argv)],
            unlisted_options=bubblewrap_options(place, grant.home, hidden, own),
            seccomp=seccomp.program(for_workplace=True),
            is_bubblewrap=True,
            limits=kernel_limits(place.limits),
            has_own_network=not place.network,
        )


def _in_workplace(word: object) -> str:
    """What an agent sees is evidence, so its CLI's path does not name the user's folders."""
    for folder, name in [(cache_dir(), "/opt/agent/cache"), (Path.home(), "/opt/agent/home")]:
        if str(word).startswith(prefix := f"{os.path.realpath(folder)}/"):
            return f"{name}/{str(word).removeprefix(prefix)}"
    return str(word)


@cache
def _mounts(readable: tuple[Readable, ...], inside: Callable[[object], str] = str) -> list[str]:
    """Links stay links, because programs find their other files from where they really are."""
    mounts = outermost(entry.real for entry in readable)
    targets = {entry.name: entry.real for entry in readable}
    options = [word for path in mounts for word in ("--ro-bind", str(path), inside(path))]
    for name in outermost([*mounts, *targets]):
        if name not in mounts:
            options += ["--symlink", inside(targets[name]), inside(name)]
    return options


def find() -> Bubblewrap:
    program = shutil.which("bwrap")
    if program is None:
        raise SandboxError("bwrap is not on PATH")
    banner = subprocess.run([program, "--version"], capture_output=True, text=True, env={}).stdout
    gaps = seccomp.gaps() + ((_ROOT_GAP,) if os.geteuid() == 0 else ())
    return Bubblewrap(banner.removeprefix("bubblewrap").strip(), gaps, program)
