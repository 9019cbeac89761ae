"""One purse for the whole cluster: a node asks the controller before each request."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import anyio

from bidbench.controller.cluster.link import NodeChannel, NodeLostError
from bidbench.controller.cluster.orders import Granted, Reserve, Settle
from bidbench.gateway.purse import Purse


class NodeFunds:
    is_capped = True

    def __init__(self, send: Callable[[Reserve | Settle], None]) -> None:
        self._send = send
        self._tickets = count()
        self._waiting: dict[int, asyncio.Future[bool]] = {}

    def reserve_now(self, usd: float) -> bool:
        return not usd

    async def reserve(self, usd: float) -> bool:
        ticket = next(self._tickets)
        self._waiting[ticket] = asyncio.get_running_loop().create_future()
        self._send(Reserve(ticket, usd))
        return await self._waiting[ticket]

    def settle(self, reserved_usd: float, spent_usd: float) -> None:
        if reserved_usd:
            self._send(Settle(reserved_usd, spent_usd))

    def hear(self, granted: Granted) -> None:
        if not (answer := self._waiting.pop(granted.ticket)).cancelled():
            answer.set_result(granted.usd is not None)
        elif granted.usd:
            self.settle(granted.usd, 0)


async def lend(purse: Purse, channel: NodeChannel) -> None:
    """Answer one node until it is lost. What it still held then counts as spent."""
    held: list[float] = []

    async def grant(asked: Reserve) -> None:
        if fits := await purse.reserve(asked.usd):
            held.append(asked.usd)
        channel.send(Granted(asked.ticket, asked.usd if fits else None))

    async with anyio.create_task_group() as group:
        with suppress(NodeLostError):
            while True:
                if isinstance(message := await channel.receive(), Reserve):
                    group.start_soon(grant, message)
                else:
                    held.remove(message.reserved_usd)
                    purse.settle(message.reserved_usd, message.spent_usd)
        group.cancel_scope.cancel()
    for usd in held:
        purse.settle(usd, usd)
