"""The controller's end of a socket to the fork server or to a supervisor."""

import pickle
import socket
from collections.abc import Sequence
from contextlib import suppress

import anyio

from bidbench.isolation.backend import SandboxError
from bidbench.isolation.forkserver.handover import receive_sockets, send_sockets
from bidbench.isolation.supervisor.messages import CLEANED_UP, SupervisorReport

_GONE = "The process that supervises sandboxes has ended. Was it killed, or is memory short?"


class Channel:
    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self._end = end
        self._unread = b""
        self._has_ended = False
        self._receipts_due = 0
        self._reading = anyio.Lock(fast_acquire=True)
        self.received: list[socket.socket] = []

    async def send(self, message: object) -> None:
        unsent = memoryview(pickle.dumps(message))
        while unsent:
            try:
                unsent = unsent[self._end.send(unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._end)
            except OSError:
                raise SandboxError(_GONE) from None

    async def hand_over(self, sockets: Sequence[socket.socket]) -> None:
        """Send the sockets and wait for the receipt."""
        async with self._reading:
            try:
                send_sockets(self._end, sockets)
            except OSError:
                raise SandboxError(_GONE) from None
            # A call that was cancelled has left its receipt unread.
            self._receipts_due += 1
            while len(self._unread) < self._receipts_due:
                await self._read_more()
            self._unread, self._receipts_due = b"", 0

    async def receive(self) -> SupervisorReport:
        async with self._reading:
            while b"\n" not in self._unread:
                await self._read_more()
        line, _, self._unread = self._unread.partition(b"\n")
        return SupervisorReport.decode(line)

    async def hang_up(self) -> None:
        """Ask the other side to clean up, and wait until it has."""
        with suppress(OSError):
            self._end.shutdown(socket.SHUT_WR)
        with anyio.CancelScope(shield=True):
            try:
                async with self._reading:
                    while not self._has_ended:
                        await self._read()
            except anyio.get_cancelled_exc_class():
                # The shield holds off anyio's cancellation, but not that of asyncio.
                await self.hang_up()
                raise

    @property
    def has_cleaned_up(self) -> bool:
        return self._unread.endswith(CLEANED_UP.encode())

    def close(self) -> None:
        for each in (self._end, *self.received):
            each.close()

    async def _read_more(self) -> None:
        if self._has_ended:
            raise SandboxError(_GONE)
        await self._read()

    async def _read(self) -> None:
        """Take what has arrived, or else wait until there is something to take."""
        try:
            data, sockets = receive_sockets(self._end)
        except BlockingIOError:
            await anyio.wait_readable(self._end)
            return
        self.received += sockets
        self._unread += data
        self._has_ended = not data
