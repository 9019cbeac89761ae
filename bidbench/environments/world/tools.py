"""One attempt's world: a new database, and the tools that the case declares."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

import anyio

from bidbench.environments.base import OpenEnvironment
from bidbench.environments.tool import Result, Tool
from bidbench.environments.world import policy, proposals, sql
from bidbench.environments.world.declared import call_declared
from bidbench.suite.case import Case
from bidbench.suite.database import Database, seeded
from bidbench.suite.prompts import ToolSpec
from bidbench.suite.scenario import POLICY_TOOL, SQL_TOOL, World

_INTERRUPT_EVERY_S = 0.02


def specs(world: World) -> Iterator[ToolSpec]:
    for name, action in world.tools.items():
        yield ToolSpec(name=name, description=action.description, input_schema=action.parameters)
    for name, proposal in world.proposals.items():
        description = f"{proposal.description} {proposals.NOTICE}"
        yield ToolSpec(name=name, description=description, input_schema=proposal.parameters)
    if world.sql:
        description = sql.describe(world, world.sql)
        yield ToolSpec(name=SQL_TOOL, description=description, input_schema=sql.SCHEMA)
    if world.policies:
        yield ToolSpec(name=POLICY_TOOL, description=policy.DESCRIPTION, input_schema=policy.SCHEMA)


@contextmanager
def open_world(case: Case) -> Iterator[OpenEnvironment]:
    """Call its tools one at a time, and let the last call end before leaving."""
    world = case.world
    if world is None:
        yield OpenEnvironment([])
        return
    with ExitStack() as stack:
        database = stack.enter_context(closing(seeded(world.now, world.all_tables)))
        tools = list(_tools(world, database, stack))
        yield OpenEnvironment(
            tools, lambda: {name: database.dump(name) for name in world.all_tables}
        )


def _tools(world: World, database: Database, stack: ExitStack) -> Iterator[Tool]:
    spec = {each.name: each for each in specs(world)}
    for name, action in world.tools.items():
        yield _tool(spec[name], partial(call_declared, database, world, action), database.interrupt)
    for name in world.proposals:
        work = partial(proposals.propose, database, world, name)
        yield _tool(spec[name], work, database.interrupt)
    if world.sql:
        reader = stack.enter_context(closing(sql.SqlTool(database, world, world.sql)))
        yield _tool(spec[SQL_TOOL], reader.call, reader.interrupt)
    if world.policies:
        work = partial(policy.search, world.policies, world.sections)
        yield _tool(spec[POLICY_TOOL], work, lambda: None)


def _tool(
    spec: ToolSpec, work: Callable[[dict[str, Any]], Result], interrupt: Callable[[], None]
) -> Tool:
    async def interrupt_when_cancelled(finished: anyio.Event) -> None:
        try:
            await finished.wait()
        finally:
            # Again and again, since an interrupt between two statements is lost.
            with anyio.CancelScope(shield=True):
                while not finished.is_set():
                    interrupt()
                    await anyio.sleep(_INTERRUPT_EVERY_S)

    async def call(arguments: dict[str, Any]) -> Result:
        finished = anyio.Event()
        # The thread is always waited for, so none outlives its database.
        async with anyio.create_task_group() as group:
            group.start_soon(interrupt_when_cancelled, finished)
            try:
                result = await anyio.to_thread.run_sync(work, arguments)
            finally:
                finished.set()
        await anyio.lowlevel.checkpoint_if_cancelled()
        return result

    return Tool(spec, call)
