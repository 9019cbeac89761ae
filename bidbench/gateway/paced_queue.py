"""The queue in which requests wait for their turn under one provider's rate limit."""

from collections.abc import Callable
from math import inf
from typing import Protocol

import anyio

from bidbench.changes import Changes
from bidbench.gateway.pace import Departure, Pace, Refusal


class RequestQueue(Protocol):
    """A paced queue, or a node's line to the controller's."""

    @property
    def is_clear(self) -> bool: ...

    async def leave(self, came_at: float) -> Departure: ...

    def refused(self, refusal: Refusal) -> None: ...


# A provider's host and a model.
LimitKey = tuple[str, str]
NewQueue = Callable[[LimitKey], RequestQueue]


class PacedQueue:
    """The request that came first leaves first, so one that was refused keeps its place."""

    def __init__(self) -> None:
        self._pace = Pace()
        self._changes = Changes()
        self._waiting: list[float] = []

    @property
    def is_clear(self) -> bool:
        return not self._waiting and not self._pace.wait_s(anyio.current_time())

    async def leave(self, came_at: float) -> Departure:
        self._waiting.append(came_at)
        try:
            while wait_s := self._wait_s(came_at):
                with anyio.move_on_after(wait_s):
                    await self._changes.next()
        finally:
            self._waiting.remove(came_at)
            self._changes.announce()
        return self._pace.leave(anyio.current_time())

    def refused(self, refusal: Refusal) -> None:
        self._pace.refused(refusal, anyio.current_time())
        self._changes.announce()

    def _wait_s(self, came_at: float) -> float:
        return self._pace.wait_s(anyio.current_time()) if came_at == min(self._waiting) else inf
