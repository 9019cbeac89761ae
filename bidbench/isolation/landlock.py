"""The policy as Landlock rules, which need nothing installed."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from bidbench.isolation import seccomp
from bidbench.isolation.backend import Backend, SandboxError
from bidbench.isolation.policy import DEVICES, Grant
from bidbench.isolation.supervisor import linux
from bidbench.isolation.supervisor.messages import ConfinedCommand, Ruleset

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_BIND_AND_CONNECT_TCP = 0b11
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11

_TRUNCATE_ABI, _TCP_ABI, _SCOPES_ABI = 3, 4, 6
# The number of filesystem rights, by the ABI that raised it. They are the lowest bits.
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}

_GAPS = (
    "Landlock limits TCP by port and not by host: the program could reach another host on the "
    "port number of its own gateway.",
    "Landlock does not cover metadata: the program can see the names, sizes and times of files "
    "whose paths it knows, and change the modes, times and attributes of the user's files and "
    "the limits and priorities of the user's processes.",
)
_GAPS_BEFORE_ABI = {
    _TRUNCATE_ABI: "Before Linux 6.2, Landlock lets the program truncate the user's files.",
    _TCP_ABI: "Before Linux 6.7, Landlock does not limit TCP connections at all.",
    _SCOPES_ABI: "Before Linux 6.12, Landlock lets the program signal the user's processes.",
}


@dataclass(frozen=True)
class Landlock(Backend):
    name = "landlock"
    abi: int

    def render(self, argv: Sequence[str], grant: Grant) -> ConfinedCommand:
        rights = max(count for abi, count in _FILE_RIGHTS.items() if abi <= self.abi)
        everything = (1 << rights) - 1
        paths = {str(path): _EXECUTE | _READ_FILE | _READ_DIR for path in grant.real_paths}
        paths |= dict.fromkeys(DEVICES, _READ_FILE | _WRITE_FILE)
        paths["/proc/self"] = _READ_FILE | _READ_DIR
        paths[str(grant.home)] = everything & ~_MAKE_DEVICES
        ruleset = Ruleset(
            handled_files=everything,
            handled_network=_BIND_AND_CONNECT_TCP if self.abi >= _TCP_ABI else 0,
            scopes=_ABSTRACT_SOCKETS_AND_SIGNALS if self.abi >= _SCOPES_ABI else 0,
            paths=paths,
            port=grant.port,
        )
        return ConfinedCommand(list(argv), seccomp=seccomp.program(), ruleset=ruleset)


def at_abi(abi: int) -> Landlock:
    missing = [gap for since, gap in _GAPS_BEFORE_ABI.items() if abi < since]
    return Landlock(f"ABI {abi}", (*_GAPS, *missing, *seccomp.gaps()), abi)


def find() -> Landlock:
    if sys.platform != "linux":
        raise SandboxError("it is part of Linux")
    try:
        return at_abi(linux.landlock_abi())
    except OSError as error:
        raise SandboxError(f"the kernel does not offer it ({error.strerror})") from None
