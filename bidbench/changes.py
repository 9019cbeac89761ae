"""Lets tasks wait for a condition on state that others change."""

from collections.abc import Callable

import anyio


class Changes:
    def __init__(self) -> None:
        self._event = anyio.Event()

    def announce(self) -> None:
        self._event.set()
        self._event = anyio.Event()

    async def next(self) -> None:
        await self._event.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.next()
