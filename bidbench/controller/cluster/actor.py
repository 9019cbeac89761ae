"""The one Ray actor of a node: a pipe of bytes in front of a `Node`."""

import asyncio
from importlib.metadata import version

import anyio

from bidbench.controller.cluster.messages import CHUNK_BYTES, LEASE_S, pack, unpack

_POLL_S = 2


def versions() -> str:
    return " and ".join(f"{name} {version(name)}" for name in ("bidbench", "quickjs-ng"))


class NodeActor:
    async def open(self) -> str:
        # The driver imports this module too, and needs none of that.
        from bidbench.controller.cluster.node import Node

        self._incoming, self._outgoing = asyncio.StreamReader(), asyncio.StreamReader()
        self._lease = anyio.CancelScope(deadline=anyio.current_time() + LEASE_S)
        node = Node(lambda number, answer: self._outgoing.feed_data(pack((number, answer))))

        async def serve() -> str:
            try:
                with self._lease:
                    return await node.serve(unpack(self._incoming))
                return f"it heard nothing from the controller for {LEASE_S} s"
            finally:
                self._outgoing.feed_eof()

        self._serving = asyncio.create_task(serve())
        return versions()

    async def write(self, data: bytes) -> None:
        self._incoming.feed_data(data)

    async def read(self) -> bytes | str:
        """The next bytes, if any come soon, or why no more will. Each call renews the lease."""
        self._lease.deadline = anyio.current_time() + LEASE_S
        with anyio.move_on_after(_POLL_S):
            return await self._outgoing.read(CHUNK_BYTES) or await asyncio.shield(self._serving)
        return b""

    async def close(self) -> None:
        """On return no request, CLI or home is left."""
        self._lease.cancel()
        await self._serving
