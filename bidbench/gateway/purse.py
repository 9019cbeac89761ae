"""The ceiling of `--max-cost`: a request's worst case is set aside before it leaves."""

from collections.abc import Callable
from math import inf
from typing import Protocol

from bidbench.changes import Changes


class Funds(Protocol):
    """A purse, or a node's line to the controller's."""

    @property
    def is_capped(self) -> bool: ...

    def reserve_now(self, usd: float) -> bool:
        """False if that would mean waiting."""

    async def reserve(self, usd: float) -> bool:
        """Waits while other requests may yet give back enough. False if it can never fit."""

    def settle(self, reserved_usd: float, spent_usd: float) -> None: ...


class Purse:
    def __init__(self, cap_usd: float | None = None, spent_usd: float = 0) -> None:
        self.cap_usd = inf if cap_usd is None else cap_usd
        # With whatever is unknown at its worst.
        self.spent_usd = spent_usd
        # For the judge, who is asked by another process.
        self.kept_usd = 0.0
        # Hears the most that can have been spent, before a request leaves and when it has ended.
        self.on_change: Callable[[float], None] | None = None
        self._reserved: list[float] = []
        self._changes: Changes | None = None

    @property
    def is_capped(self) -> bool:
        return self.cap_usd < inf

    @property
    def left_usd(self) -> float:
        return self.cap_usd - self.spent_usd - self.kept_usd

    def reserve_now(self, usd: float) -> bool:
        if fits := not usd or usd + sum(self._reserved) <= self.left_usd:
            self._reserved.append(usd)
            self._tell(usd)
        return fits

    async def reserve(self, usd: float) -> bool:
        # Made here, since a purse is made before its event loop.
        self._changes = self._changes or Changes()
        while usd <= self.left_usd:
            if self.reserve_now(usd):
                return True
            await self._changes.next()
        return False

    def settle(self, reserved_usd: float, spent_usd: float) -> None:
        self._reserved.remove(reserved_usd)
        self.spent_usd += spent_usd
        if self._changes:
            self._changes.announce()
        self._tell(reserved_usd)

    def _tell(self, worst_usd: float) -> None:
        if worst_usd and self.on_change:
            self.on_change(self.spent_usd + sum(self._reserved))
