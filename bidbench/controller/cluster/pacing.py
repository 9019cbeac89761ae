"""One pace for the whole cluster: a node that has been refused asks before each request."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from math import inf

import anyio

from bidbench.controller.cluster.link import NodeChannel, NodeLostError
from bidbench.controller.cluster.orders import MayLeave, Queued, Refused
from bidbench.controller.cluster.tickets import Tickets
from bidbench.gateway.pace import Departure, Refusal
from bidbench.gateway.paced_queue import LimitKey, PacedQueue


class NodeQueue:
    def __init__(
        self, send: Callable[[Queued | Refused], None], turns: Tickets[Departure], key: LimitKey
    ) -> None:
        self._send, self._turns, self._key = send, turns, key
        # Until its first refusal, so that a run under no limit never waits for the controller.
        self.is_clear = True
        self._unasked = 0

    async def leave(self, came_at: float) -> Departure:
        if self.is_clear:
            self._unasked += 1
            # This machine's clock means nothing to the controller.
            return Departure(-inf, 0, self._unasked - 1)
        waited_s = anyio.current_time() - came_at
        return await self._turns.ask(lambda ticket: self._send(Queued(ticket, self._key, waited_s)))

    def refused(self, refusal: Refusal) -> None:
        self.is_clear = False
        self._send(Refused(self._key, refusal))


async def give_turns(queues: defaultdict[LimitKey, PacedQueue], channel: NodeChannel) -> None:
    """Answer one node until it is lost."""

    async def give(asked: Queued) -> None:
        departure = await queues[asked.key].leave(anyio.current_time() - asked.waited_s)
        channel.send(MayLeave(asked.ticket, departure))

    async with anyio.create_task_group() as group:
        with suppress(NodeLostError):
            while True:
                if isinstance(message := await channel.receive(), Queued):
                    group.start_soon(give, message)
                else:
                    queues[message.key].refused(message.refusal)
        group.cancel_scope.cancel()
