"""What a node does: prove itself, then run attempts on its own `Machine`."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace
from functools import partial

import anyio
from anyio import to_thread

from bidbench.controller import checks
from bidbench.controller.attempt import Attempt, Job, Machine, open_machine
from bidbench.controller.cluster import orders
from bidbench.controller.cluster.messages import ADMISSION
from bidbench.controller.conversation import Seat
from bidbench.controller.plan import seated
from bidbench.controller.probe import ProbeResult
from bidbench.controller.seats import (
    check_builds,
    install_all,
    platform_name,
    scripted_endpoint,
    seats_of,
)
from bidbench.errors import BidbenchError, first_error
from bidbench.isolation import Backend, choose_backend
from bidbench.ledger.events import Entry
from bidbench.ledger.evidence import Encoder

Answer = Callable[[object], None]
_LOOK_EVERY_S = 0.1


@dataclass(frozen=True)
class _Held:
    play: anyio.Event = field(default_factory=anyio.Event)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class Node:
    def __init__(self, send: Callable[[int, object], None]) -> None:
        self._send = send
        self._seats: dict[str, Seat] = {}
        self._held: dict[int, _Held] = {}

    async def serve(self, incoming: AsyncIterator[tuple[int, orders.Order]]) -> str:
        """Returns why it can't go on. Nothing is raised, since Ray would write that to its logs."""
        try:
            await self._obey(incoming)
        except Exception as raised:
            error = first_error(raised)
            why = str(error) if isinstance(error, BidbenchError | OSError) else repr(error)
            for seat in self._seats.values():
                why = seat.endpoint.redact(why)
            return why
        return "its orders ended"

    async def _obey(self, incoming: AsyncIterator[tuple[int, orders.Order]]) -> None:
        _, check = await anext(incoming)
        assert isinstance(check, orders.Check)
        backend = await to_thread.run_sync(self._set_up, check, abandon_on_cancel=True)
        async with open_machine(backend) as machine, anyio.create_task_group() as group:
            scored = [self._seats[setting.name] for setting in check.manifest.config.settings]
            canaries = await checks.scripted_canaries(machine, scored, check.private)
            self._send(ADMISSION, orders.Checked(platform_name(), backend, canaries))
            async for number, order in incoming:
                if isinstance(order, orders.Connect):
                    self._send(ADMISSION, await self._connect(machine, order))
                elif isinstance(order, orders.Prepare):
                    self._held[number] = held = _Held()
                    answer = partial(self._send, number)
                    group.start_soon(_attempt, machine, self._job(order), held, answer)
                elif order == "play":
                    self._held[number].play.set()
                else:
                    self._held.pop(number).scope.cancel()
            group.cancel_scope.cancel()

    def _set_up(self, check: orders.Check) -> Backend:
        config = check.manifest.config
        backend = choose_backend(check.sandbox)
        installs = install_all(seated(config), lambda text: None)
        check_builds(check.manifest, installs)
        feigned = {
            s.name: scripted_endpoint(s, "", check.variables[s.name]) for s in seated(config)
        }
        self._seats = seats_of(config, installs, feigned)
        return backend

    async def _connect(self, machine: Machine, order: orders.Connect) -> list[ProbeResult]:
        for name, endpoint in order.endpoints.items():
            self._seats[name] = replace(self._seats[name], endpoint=endpoint)
        return await checks.probe_each_provider(machine, self._seats)

    def _job(self, order: orders.Prepare) -> Job:
        def seat(place: orders.Place) -> Seat:
            own = self._seats[place.setting]
            return replace(own, endpoint=replace(own.endpoint, url=place.url))

        return Job(order.case, seat(order.agent), seat(order.caller) if order.caller else None)


async def _attempt(machine: Machine, job: Job, held: _Held, answer: Answer) -> None:
    with held.scope:
        try:
            async with machine.prepare(job) as attempt:
                answer(orders.Prepared(attempt.startup_s))
                await _wait_for_play(attempt, held.play, answer)
                answer(await attempt.play(partial(_forward, Encoder(), answer)))
        except* BidbenchError as group:
            if held.play.is_set():
                raise
            answer(first_error(group))


async def _wait_for_play(attempt: Attempt, play: anyio.Event, answer: Answer) -> None:
    while attempt.alive:
        with anyio.move_on_after(_LOOK_EVERY_S):
            return await play.wait()
    answer(orders.Exited())
    return await play.wait()


def _forward(encoder: Encoder, answer: Answer, entry: Entry) -> None:
    # An event that the ledger would refuse must be refused here, before anything acts on it.
    encoder.line(entry)
    answer(entry)
