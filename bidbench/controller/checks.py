"""What is checked before any scored attempt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import anyio

from bidbench.controller.attempt import Machine
from bidbench.controller.canary import CanaryResult, run_canary
from bidbench.controller.conversation import Seat
from bidbench.controller.probe import ProbeResult, probe
from bidbench.controller.seats import scripted_endpoint
from bidbench.errors import CheckFailedError
from bidbench.simulator.script import obedient
from bidbench.simulator.server import serve

_AT_ONCE = 4


async def canaries(
    machine: Machine, seats: Sequence[Seat], private: Sequence[Path] = ()
) -> list[CanaryResult]:
    """Each seat's canary, against the seat's own provider."""
    results: dict[int, CanaryResult] = {}
    limiter = anyio.Semaphore(_AT_ONCE)

    async def one(number: int, seat: Seat) -> None:
        async with limiter:
            results[number] = await run_canary(machine, seat, private)

    async with anyio.create_task_group() as group:
        for number, seat in enumerate(seats):
            group.start_soon(one, number, seat)
    return [results[number] for number in sorted(results)]


async def scripted_canaries(
    machine: Machine, seats: Sequence[Seat], private: Sequence[Path] = ()
) -> list[CanaryResult]:
    async with serve(obedient) as url:
        scripted = [
            replace(s, endpoint=scripted_endpoint(s.rules.setting, url, s.endpoint.variable))
            for s in seats
        ]
        return await canaries(machine, scripted, private)


def require_passed(results: Sequence[CanaryResult]) -> None:
    faults = [
        f"  {result.setting}: {check.name}: {check.detail}"
        for result in results
        for check in result.failures
    ]
    if faults:
        raise CheckFailedError("\n".join(["The canary failed:", *faults]))


async def probe_each_provider(machine: Machine, seats: Mapping[str, Seat]) -> list[ProbeResult]:
    """Efforts share a connection, a credential and a model, so the first speaks for all."""
    distinct: dict[object, Seat] = {}
    for seat in seats.values():
        distinct.setdefault(
            (seat.rules.setting.agent, seat.rules.setting.model, seat.endpoint), seat
        )
    return [await probe(machine, seat) for seat in distinct.values()]
