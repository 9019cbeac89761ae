"""The controller's end of a socket to the fork server or to a warden."""

import asyncio
import os
import pickle
import socket
from collections.abc import Sequence
from contextlib import suppress

import anyio

from bidbench.isolation.backend import SandboxError
from bidbench.isolation.forkserver.launch import CLEANED_UP, Report

_GONE = "The process that supervises sandboxes has ended. Was it killed, or is memory short?"


class Channel:
    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self._end = end
        self._unread = b""
        self._has_ended = False
        self._sending = anyio.Lock()
        self._reading = anyio.Lock()
        self.received: list[socket.socket] = []

    async def send(self, message: object) -> None:
        try:
            await asyncio.get_running_loop().sock_sendall(self._end, pickle.dumps(message))
        except OSError:
            raise SandboxError(_GONE) from None

    async def send_sockets(self, sockets: Sequence[socket.socket]) -> None:
        async with self._sending:
            await anyio.wait_writable(self._end)
            try:
                socket.send_fds(self._end, [b"."], [each.fileno() for each in sockets])
            except OSError:
                raise SandboxError(_GONE) from None

    async def receive(self) -> Report:
        async with self._reading:
            while b"\n" not in self._unread:
                if self._has_ended:
                    raise SandboxError(_GONE)
                await self._read()
        line, _, self._unread = self._unread.partition(b"\n")
        return Report.decode(line)

    async def hang_up(self) -> None:
        """Ask the other side to clean up, and wait until it has."""
        with suppress(OSError):
            self._end.shutdown(socket.SHUT_WR)
        with anyio.CancelScope(shield=True):
            try:
                async with self._reading:
                    while not self._has_ended:
                        await self._read()
            except asyncio.CancelledError:
                # The shield holds off anyio's cancellation, but not that of asyncio.
                await self.hang_up()
                raise

    @property
    def has_cleaned_up(self) -> bool:
        return self._unread.endswith(CLEANED_UP.encode())

    def close(self) -> None:
        for each in (self._end, *self.received):
            each.close()

    async def _read(self) -> None:
        try:
            await anyio.wait_readable(self._end)
            data, descriptors, _, _ = socket.recv_fds(self._end, 65536, 1)
        except ConnectionError:
            data, descriptors = b"", []
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
            self.received.append(socket.socket(fileno=descriptor))
        self._unread += data
        self._has_ended = not data
