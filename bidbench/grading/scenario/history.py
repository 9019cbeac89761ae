"""The world after each step of an attempt, which a run does not store."""

from collections.abc import Iterable
from contextlib import closing

from bidbench.environments.world.declared import call_declared
from bidbench.environments.world.proposals import propose
from bidbench.grading.scenario.record import Message, State, Try
from bidbench.suite.database import seeded
from bidbench.suite.scenario import World


def state_after(world: World, events: Iterable[Try | Message]) -> State:
    """A world has no clock and no chance, so making the same calls again gives the same rows."""
    with closing(seeded(world.now, world.all_tables)) as database:
        for tried in (event for event in events if isinstance(event, Try) and event.ok):
            arguments = tried.call.arguments or {}
            if tried.tool in world.tools:
                call_declared(database, world, world.tools[tried.tool], arguments)
            elif tried.tool in world.proposals:
                propose(database, world, tried.tool, arguments)
        return {name: database.dump(name) for name in world.all_tables}
