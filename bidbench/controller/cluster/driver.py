"""`python -m bidbench.controller.cluster.driver ADDRESS` carries bytes between the socket on its
standard input and one actor on each node.

It is a process of its own because Ray takes over signals, blocks while it connects, and ends its
driver without warning when the head is lost.
"""

import asyncio
import socket
import sys
from typing import Any

import anyio
import ray
from ray.exceptions import ActorDiedError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bidbench.controller.cluster.actor import NodeActor, versions
from bidbench.controller.cluster.address import means_this_machine
from bidbench.controller.cluster.messages import (
    CHUNK_BYTES,
    LEASE_S,
    Lost,
    Member,
    Parcel,
    Silenced,
    pack,
    unpack,
)
from bidbench.errors import first_error

_START_S = 180


class _Carrier:
    def __init__(self, member: Member, node_id: str, controller: asyncio.StreamWriter) -> None:
        self.orders = asyncio.StreamReader()
        self._name, self._is_local = member.name, member.is_local
        self._controller = controller
        # Ray rebuilds no result of an actor whose calls may not be retried.
        self._actor: Any = (
            ray.remote(NodeActor)
            .options(
                num_cpus=0,
                max_restarts=0,
                max_task_retries=0,
                enable_task_events=False,
                scheduling_strategy=NodeAffinitySchedulingStrategy(node_id, soft=False),
            )
            .remote()
        )
        self._is_open = False

    async def carry(self) -> None:
        try:
            await self._open()
            async with anyio.create_task_group() as group:
                group.start_soon(self._carry_answers)
                while chunk := await self.orders.read(CHUNK_BYTES):
                    await self._actor.write.remote(chunk)
                group.cancel_scope.cancel()
        except* (RayError, OSError) as faults:
            self._controller.write(pack(Lost(self._name, _in_brief(first_error(faults)))))
        if self._is_open:
            await self._silence()
        ray.kill(self._actor)
        self._controller.write(pack(Silenced(self._name)))

    async def _open(self) -> None:
        with anyio.fail_after(_START_S):
            theirs = await self._actor.open.remote()
        if theirs != versions():
            raise ConnectionError(f"it has {theirs}, but the controller has {versions()}")
        self._is_open = True

    async def _carry_answers(self) -> None:
        while True:
            with anyio.fail_after(LEASE_S):
                data = await self._actor.read.remote()
            if isinstance(data, str):
                raise ConnectionError(data)
            if data:
                self._controller.write(pack(Parcel(self._name, data)))

    async def _silence(self) -> None:
        """A node that is only cut off goes on asking the provider until its lease runs out."""
        with anyio.move_on_after(LEASE_S):
            while True:
                try:
                    await self._actor.close.remote()
                    return
                except ActorDiedError:
                    # Ray says so of a machine that it can't reach, too.
                    await anyio.sleep(0 if self._is_local else LEASE_S)
                    return
                except RayError:
                    await anyio.sleep(0.2)


def _in_brief(error: BaseException) -> str:
    """Ray's errors quote whole tracebacks."""
    if isinstance(error, TimeoutError):
        return "it does not answer"
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [repr(error)]
    if not isinstance(error, RayError):
        return " ".join(lines)
    missing = [line for line in lines if line.startswith(("ModuleNotFoundError", "ImportError"))]
    if missing:
        return f"{missing[-1]}. Install bidbench in the Python that runs Ray there"
    return f"Ray says: {lines[-1]:.600}"


def _members() -> dict[str, Member]:
    """By Ray's id. A node that was started with no CPUs is not meant to work."""
    nodes = {node["NodeID"]: node for node in ray.nodes() if node["Alive"]}  # type: ignore[no-untyped-call]
    here = nodes[ray.get_runtime_context().get_node_id()]["NodeManagerAddress"]
    return {
        id: Member(f"{node['NodeName']}/{id[:6]}", cpus, host == here or means_this_machine(host))
        for id, node in nodes.items()
        for host, cpus in [(node["NodeManagerAddress"], node["Resources"].get("CPU", 0))]
        if cpus
    }


async def _serve(connection: socket.socket, members: dict[str, Member]) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    carriers = {member.name: _Carrier(member, id, writer) for id, member in members.items()}
    async with anyio.create_task_group() as group:
        for carrier in carriers.values():
            group.start_soon(carrier.carry)
        async for parcel in unpack(reader):
            if parcel.data:
                carriers[parcel.node].orders.feed_data(parcel.data)
            else:
                carriers[parcel.node].orders.feed_eof()
        for carrier in carriers.values():
            carrier.orders.feed_eof()


def _main(address: str) -> None:
    with socket.socket(fileno=sys.stdin.fileno()) as connection:
        connection.sendall(pack("imported"))
        try:
            ray.init(address, log_to_driver=False)
            members = _members()
        except Exception as error:
            connection.sendall(pack(_in_brief(error)))
            return
        connection.sendall(pack(sorted(members.values(), key=lambda member: member.name)))
        asyncio.run(_serve(connection, members))
        ray.shutdown()


if __name__ == "__main__":
    _main(sys.argv[1])
