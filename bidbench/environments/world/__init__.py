"""One attempt's world: a new database, and the tools that the case declares."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio

from bidbench.environments.tool import Result, Tool
from bidbench.environments.world import policy, proposals, sql
from bidbench.environments.world.declared import call_declared
from bidbench.suite.case import Case
from bidbench.suite.database import Database, seeded
from bidbench.suite.scenario import POLICY_TOOL, SQL_TOOL, Row, World

_INTERRUPT_EVERY_S = 0.02


@dataclass(frozen=True)
class OpenWorld:
    tools: list[Tool]
    # Table name to rows, or None if the case has no world.
    state: Callable[[], dict[str, list[Row]] | None]


@contextmanager
def open_world(case: Case) -> Iterator[OpenWorld]:
    """Call its tools one at a time, and let the last call end before leaving."""
    world = case.world
    if world is None:
        yield OpenWorld([], lambda: None)
        return
    with ExitStack() as stack:
        database = stack.enter_context(closing(seeded(world.now, world.all_tables)))
        tools = list(_tools(world, database, stack))
        yield OpenWorld(tools, lambda: {name: database.dump(name) for name in world.all_tables})


def _tools(world: World, database: Database, stack: ExitStack) -> Iterator[Tool]:
    for name, action in world.tools.items():
        work = partial(call_declared, database, world, action)
        yield _tool(name, action.description, action.parameters, work, database.interrupt)
    for name, proposal in world.proposals.items():
        work = partial(proposals.propose, database, world, name)
        description = f"{proposal.description} {proposals.NOTICE}"
        yield _tool(name, description, proposal.parameters, work, database.interrupt)
    if world.sql:
        reader = stack.enter_context(closing(sql.SqlTool(database, world, world.sql)))
        description = sql.describe(world, world.sql)
        yield _tool(SQL_TOOL, description, sql.SCHEMA, reader.call, reader.interrupt)
    if world.policies:
        work = partial(policy.search, world.policies, world.sections)
        yield _tool(POLICY_TOOL, policy.DESCRIPTION, policy.SCHEMA, work, lambda: None)


def _tool(
    name: str,
    description: str,
    schema: dict[str, Any],
    work: Callable[[dict[str, Any]], Result],
    interrupt: Callable[[], None],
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

    return Tool(name, description, schema, call)
