"""One live conversation: each event is recorded, then judged, before anything acts on it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio

from bidbench.gateway.checks import Rules
from bidbench.gateway.referee import Referee
from bidbench.ledger.events import Entry, Event, Frame, State
from bidbench.ledger.transcript import Lane

Sink = Callable[[Entry], None]


class Changes:
    """Lets tasks wait for a condition on state that others change."""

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


class Wire:
    def __init__(self, rules: Rules, lane: Lane) -> None:
        self.referee = Referee(rules)
        self.changes = Changes()
        # Why an event could not be recorded. Nothing goes on unrecorded.
        self.failure: OSError | None = None
        self._lane = lane
        self._sink: Sink | None = None
        self._began = 0.0
        self._work: set[anyio.CancelScope] = set()

    def connect(self, sink: Sink, began: float) -> None:
        self._sink, self._began = sink, began

    def disconnect(self) -> None:
        self._sink = None

    @property
    def over(self) -> bool:
        return self.referee.ending is not None or self.failure is not None

    @property
    def live(self) -> bool:
        return self._sink is not None and bool(self.referee.turns) and not self.over

    def note(self, event: Event) -> None:
        if self._sink is None or self.failure or (self.over and not isinstance(event, State)):
            return
        entry = Entry(round(time.monotonic() - self._began, 6), self._lane, event)
        known_model = self.referee.served_model
        try:
            self._sink(entry)
        except OSError as error:
            self.failure = error
        else:
            self.referee.see(entry.at_s, event)
        if self.over:
            for scope in self._work:
                scope.cancel()
        in_mid_stream = isinstance(event, Frame) and self.referee.responding and known_model
        if self.over or not in_mid_stream:
            self.changes.announce()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Work that is cancelled when the conversation is over."""
        try:
            with anyio.CancelScope() as scope:
                self._work.add(scope)
                yield
        finally:
            self._work.discard(scope)
            self.changes.announce()

    async def quiet(self) -> None:
        """Cancel all work, and wait until no request or tool call is left."""
        for scope in self._work:
            scope.cancel()
        with anyio.CancelScope(shield=True):
            await self.changes.until(lambda: not self._work)
