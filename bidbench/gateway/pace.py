"""What all workers have learned of one provider's rate limit, and the queue that keeps to it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from math import inf

import anyio

from bidbench.changes import Changes

# With no more than this many requests between two refusals, the limit allows no burst.
_SMALL_BURST = 3
_LONGEST_GAP_S = 10.0


@dataclass
class Pace:
    """After a refusal nothing leaves until the provider's wait is over. Then one request does, and
    one more at once for each that is accepted. Under a limit that allows no burst, they are spaced.
    """

    # How many may be without an answer at once.
    window: float = inf
    unanswered: int = 0
    _closed_until: float = -inf
    # The time between two requests, and when the last one left.
    _gap_s: float = 0
    _sent_at: float = -inf
    # The last refusal, and how many were accepted since.
    _refused_at: float = -inf
    _accepted: int = 0

    def wait_s(self, now: float) -> float:
        if self.unanswered >= self.window:
            return inf
        return max(0, self._closed_until - now, self._sent_at + self._gap_s - now)

    def sent(self, now: float) -> None:
        self.unanswered += 1
        self._sent_at = now

    def answered(self, sent_at: float) -> None:
        """With anything but a rate limit, or not at all."""
        self.unanswered -= 1
        if sent_at > self._refused_at:
            self._accepted += 1
            self.window += 1
            # Slowly at first, and quickly once the limit seems to have gone.
            self._gap_s *= 0.998 if self._accepted < 100 else 0.9

    def refused(self, sent_at: float, now: float, wait_s: float) -> None:
        self.unanswered -= 1
        self._closed_until, self._sent_at = max(self._closed_until, now + wait_s), -inf
        # One that left before the last refusal came back says nothing new.
        if sent_at > self._refused_at:
            gap_s = self._gap_s
            if self._accepted and (gap_s or self._accepted <= _SMALL_BURST):
                # A short gap doubles, and a long one grows by an eighth.
                longer_s = max(gap_s * 1.125, min(gap_s * 2, gap_s + 0.06), 0.01)
                self._gap_s = min(longer_s, _LONGEST_GAP_S)
            self._refused_at, self._accepted, self.window = now, 0, 1


class Departure:
    """One try's place in the pace. Only the first thing that it is told counts."""

    def __init__(self, pace: Pace, changes: Changes) -> None:
        self._pace, self._changes = pace, changes
        self._sent_at: float | None = anyio.current_time()
        pace.sent(self._sent_at)

    def answered(self, refused_for_s: float | None = None) -> None:
        if (sent_at := self._sent_at) is not None:
            self._sent_at = None
            if refused_for_s is None:
                self._pace.answered(sent_at)
            else:
                self._pace.refused(sent_at, anyio.current_time(), refused_for_s)
            self._changes.announce()


class PacedQueue:
    """The request that came first leaves first, so one that was refused keeps its place."""

    def __init__(self) -> None:
        self._pace = Pace()
        self._changes = Changes()
        self._waiting: list[float] = []

    @property
    def is_clear(self) -> bool:
        return not self._waiting and not self._pace.wait_s(anyio.current_time())

    @asynccontextmanager
    async def departure(self, came_at: float) -> AsyncIterator[Departure]:
        self._waiting.append(came_at)
        try:
            while wait_s := self._wait_s(came_at):
                with anyio.move_on_after(wait_s):
                    await self._changes.next()
        finally:
            self._waiting.remove(came_at)
            self._changes.announce()
        departure = Departure(self._pace, self._changes)
        try:
            yield departure
        finally:
            departure.answered()

    def _wait_s(self, came_at: float) -> float:
        return self._pace.wait_s(anyio.current_time()) if came_at == min(self._waiting) else inf
