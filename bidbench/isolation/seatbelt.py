"""The policy as a Seatbelt profile for macOS. It has never been run there."""

import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.policy import DEVICES, Grant, outermost
from bidbench.isolation.supervisor.messages import ConfinedCommand
from bidbench.paths import BUNDLED

_GAPS = (
    "The Seatbelt profile has never been run on macOS by this project's tests.",
    "On macOS only the program's process group is killed: a descendant that leaves the group "
    "stays sandboxed but can outlive the attempt.",
    "Seatbelt lets the program see the names, sizes and times of files whose paths it knows.",
    "Seatbelt lets the program look up user accounts, and read global and Codex preferences.",
)


@dataclass(frozen=True)
class Seatbelt(Backend):
    name = "seatbelt"
    template: str

    def render(self, argv: Sequence[str], grant: Grant) -> ConfinedCommand:
        # Paths travel as parameters, so that no character in one can alter the profile.
        paths = outermost([*grant.real_paths, *(entry.name for entry in grant.readable)])
        readable = {f"READABLE_{index}": path for index, path in enumerate(paths)}
        profile = Template(self.template).substitute(
            readable=" ".join(f'(subpath (param "{key}"))' for key in readable),
            devices=" ".join(f'(literal "{device}")' for device in DEVICES),
            port=grant.port,
        )
        parameters = [f"-D{key}={path}" for key, path in {**readable, "HOME": grant.home}.items()]
        return ConfinedCommand(["/usr/bin/sandbox-exec", "-p", profile, *parameters, "--", *argv])


def for_macos(release: str) -> Seatbelt:
    template = (BUNDLED / "sandbox" / "agent.sb").read_text(encoding="utf-8")
    return Seatbelt(f"macOS {release}", _GAPS, template)


def find() -> Seatbelt:
    if sys.platform != "darwin":
        raise SandboxError("it is part of macOS")
    return for_macos(platform.mac_ver()[0])
