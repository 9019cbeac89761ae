"""Linux system calls that Python 3.11 does not wrap."""

import ctypes
import fcntl
import os
import signal
import stat
import struct
from contextlib import suppress
from functools import cache

from bidbench.isolation.supervisor.messages import Ruleset

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_CAPBSET_DROP = 1, 22, 24
_PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 36, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_NS_GET_USERNS = 0xB701
_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_LANDLOCK_ASK_VERSION = 1
_LANDLOCK_RULE_PATH, _LANDLOCK_RULE_PORT = 1, 2
_LANDLOCK_READ_DIR, _LANDLOCK_CONNECT_TCP = 8, 2


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc(), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _prctl(option: int, value: int, data: int | bytes = 0) -> None:
    _call("prctl", option, value, data, 0, 0)


def adopt_orphans() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def enter_network_of(pid: int) -> None:
    """Entering takes the rights of the user namespace that owns the network."""
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    _call("setns", fcntl.ioctl(network, _NS_GET_USERNS), 0)
    _call("setns", network, 0)


def drop_privileges() -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    # Fails past the last capability, or at once for a user who has none to drop.
    with suppress(OSError):
        for capability in range(64):
            _prctl(_PR_CAPBSET_DROP, capability)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def filter_system_calls(program: bytes) -> None:
    steps = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header)


def landlock_abi() -> int:
    return _call("syscall", _LANDLOCK_CREATE_RULESET, 0, 0, _LANDLOCK_ASK_VERSION)


def landlock(ruleset: Ruleset) -> None:
    """Confine this process. The descriptors opened here close when it executes its program."""
    handled = struct.pack("QQQ", ruleset.handled_files, ruleset.handled_network, ruleset.scopes)
    rules = _call("syscall", _LANDLOCK_CREATE_RULESET, handled, len(handled), 0)
    for path, rights in ruleset.paths.items():
        target = os.open(path, os.O_PATH)
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= ~_LANDLOCK_READ_DIR
        rule = struct.pack("=Qi", rights, target)
        _call("syscall", _LANDLOCK_ADD_RULE, rules, _LANDLOCK_RULE_PATH, rule, 0)
    if ruleset.handled_network:
        rule = struct.pack("QQ", _LANDLOCK_CONNECT_TCP, ruleset.port)
        _call("syscall", _LANDLOCK_ADD_RULE, rules, _LANDLOCK_RULE_PORT, rule, 0)
    _call("syscall", _LANDLOCK_RESTRICT_SELF, rules, 0)
