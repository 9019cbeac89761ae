"""Passing sockets to another process.

The receiver answers with a receipt of one byte, and the sender keeps its copies open until then.
On macOS a socket that is closed in transit can be lost (CPython issue 14669). The receipt also
tells a live receiver from a dying one.
"""

import os
import socket
from collections.abc import Sequence
from contextlib import suppress

_MAX_BYTES = 4096
_MAX_SOCKETS = 8


def send_sockets(link: socket.socket, sockets: Sequence[socket.socket], data: bytes = b".") -> None:
    """The caller waits for the receipt."""
    socket.send_fds(link, [data], [each.fileno() for each in sockets])


def hand_over(link: socket.socket, sockets: Sequence[socket.socket], data: bytes = b".") -> bool:
    """Send the sockets and wait for the receipt. False if the other side has gone."""
    try:
        send_sockets(link, sockets, data)
        return bool(link.recv(1))
    except ConnectionError:
        return False


def receive_sockets(link: socket.socket) -> tuple[bytes, list[socket.socket]]:
    """The next bytes and any sockets that came with them. No bytes: the other side has gone."""
    try:
        data, descriptors, _, _ = socket.recv_fds(link, _MAX_BYTES, _MAX_SOCKETS)
    except ConnectionError:
        return b"", []
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    if descriptors:
        with suppress(OSError):
            link.send(b".")
    return data, [socket.socket(fileno=descriptor) for descriptor in descriptors]
