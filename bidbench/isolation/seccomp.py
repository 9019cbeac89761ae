"""A system call filter for what neither namespaces nor Landlock confine."""

import errno
import platform
import socket
import struct
from functools import cache
from typing import NamedTuple


class _Numbers(NamedTuple):
    x86_64: int
    aarch64: int


_ARCHITECTURE = _Numbers(0xC000003E, 0xC00000B7)
_SOCKET = _Numbers(41, 198)
_SOCKETPAIR = _Numbers(53, 199)
_CLONE3 = _Numbers(435, 435)
_REFUSED = {
    "io_uring_setup": _Numbers(425, 425),
    "add_key": _Numbers(248, 217),
    "request_key": _Numbers(249, 218),
    "keyctl": _Numbers(250, 219),
    "syslog": _Numbers(103, 116),
}
# Ordinary programs use these, and a workplace's namespaces keep them to itself.
_ONLY_IN_WORKPLACES = {
    # Landlock checks bind, but listen picks a port by itself.
    "listen": _Numbers(50, 201),
    "ptrace": _Numbers(101, 117),
    "shmget": _Numbers(29, 194),
    "shmat": _Numbers(30, 196),
    "shmctl": _Numbers(31, 195),
    "semget": _Numbers(64, 190),
    "semop": _Numbers(65, 193),
    "semctl": _Numbers(66, 191),
    "semtimedop": _Numbers(220, 192),
    "msgget": _Numbers(68, 186),
    "msgsnd": _Numbers(69, 189),
    "msgrcv": _Numbers(70, 188),
    "msgctl": _Numbers(71, 187),
}

_AF_NETLINK = 16
_CLONE_NEWUSER = 0x10000000
_MSG_FASTOPEN = 0x20000000
# Each is a call, the index of its flags argument, and the flag. A new user namespace would bring
# capabilities, and TCP Fast Open connects without calling connect.
_REFUSED_FLAGS = {
    "clone": (_Numbers(56, 220), 0, _CLONE_NEWUSER),
    "unshare": (_Numbers(272, 97), 0, _CLONE_NEWUSER),
    "sendto": (_Numbers(44, 206), 3, _MSG_FASTOPEN),
    "sendmsg": (_Numbers(46, 211), 2, _MSG_FASTOPEN),
    "sendmmsg": (_Numbers(307, 269), 3, _MSG_FASTOPEN),
}

_LOAD, _AND, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_X32_BIT = 0x40000000
_SOCKET_TYPE_MASK = 0xF


class _Step(NamedTuple):
    """One instruction of classic BPF."""

    code: int
    value: int
    skip_if_true: int = 0
    skip_if_false: int = 0


_ALLOW = _Step(_RETURN, 0x7FFF0000)
_REFUSE = _Step(_RETURN, 0x00050000 | errno.EACCES)
_ABSENT = _Step(_RETURN, 0x00050000 | errno.ENOSYS)


def gaps() -> tuple[str, ...]:
    if program():
        return ()
    return (
        f"There is no system call filter for {platform.machine()}, so sockets other than TCP, "
        "keyrings, System V IPC and user namespaces are not refused.",
    )


@cache
def program(for_workplace: bool = False) -> bytes:
    """The compiled filter, or nothing for a processor whose call numbers are not listed."""
    machine = platform.machine()
    if machine not in _Numbers._fields:
        return b""
    steps = [
        _Step(_LOAD, _ARCHITECTURE_OFFSET),
        *_require(getattr(_ARCHITECTURE, machine)),
        _Step(_LOAD, _NUMBER_OFFSET),
        *_refuse_bit(_X32_BIT),
    ]
    for call, body in _rules(for_workplace):
        steps += [_Step(_IF_EQUAL, getattr(call, machine), skip_if_false=len(body)), *body]
    return b"".join(
        struct.pack("HBBI", step.code, step.skip_if_true, step.skip_if_false, step.value)
        for step in [*steps, _ALLOW]
    )


def _rules(for_workplace: bool) -> list[tuple[_Numbers, list[_Step]]]:
    # Not every family of sockets stays within a network namespace.
    families = _require(socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, _AF_NETLINK)
    return [
        *([(_SOCKET, [_argument(0), *families, _ALLOW])] if for_workplace else _narrow_rules()),
        # A filter can't see the flags of clone3. C libraries fall back to clone.
        (_CLONE3, [_ABSENT]),
        *[(call, [_REFUSE]) for call in _REFUSED.values()],
        *[
            (call, [_argument(index), *_refuse_bit(flag), _ALLOW])
            for call, index, flag in _REFUSED_FLAGS.values()
        ],
    ]


def _narrow_rules() -> list[tuple[_Numbers, list[_Step]]]:
    socket_type = [_argument(1), _Step(_AND, _SOCKET_TYPE_MASK)]
    tcp_only = [
        *[_argument(0), *_require(socket.AF_INET, socket.AF_INET6)],
        *[*socket_type, *_require(socket.SOCK_STREAM)],
        *[_argument(2), *_require(0, socket.IPPROTO_TCP)],
    ]
    # One end of a datagram pair can still send to any address.
    connected_only = [
        *[_argument(0), *_require(socket.AF_UNIX)],
        *[*socket_type, *_require(socket.SOCK_STREAM, socket.SOCK_SEQPACKET)],
    ]
    return [
        (_SOCKET, [*tcp_only, _ALLOW]),
        (_SOCKETPAIR, [*connected_only, _ALLOW]),
        *[(call, [_REFUSE]) for call in _ONLY_IN_WORKPLACES.values()],
    ]


def _argument(index: int) -> _Step:
    return _Step(_LOAD, _ARGUMENTS_OFFSET + 8 * index)


def _require(*values: int) -> list[_Step]:
    matches = [
        _Step(_IF_EQUAL, value, skip_if_true=len(values) - index)
        for index, value in enumerate(values)
    ]
    return [*matches, _REFUSE]


def _refuse_bit(bit: int) -> list[_Step]:
    return [_Step(_IF_ANY_BIT, bit, skip_if_false=1), _REFUSE]
