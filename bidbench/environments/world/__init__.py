"""A scenario's world: a SQL database, a frozen clock, and the tools that the case declares."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from bidbench.environments.base import Environment, OpenEnvironment
from bidbench.environments.world.tools import open_world, specs
from bidbench.isolation.js import Engine
from bidbench.ledger.transcript import WORLD
from bidbench.suite.case import Case
from bidbench.suite.prompts import ToolSpec
from bidbench.suite.scenario import clock_notice

__all__ = ["ENVIRONMENT", "open_world"]


class WorldEnvironment(Environment):
    name = WORLD

    def applies(self, case: Case) -> bool:
        return case.world is not None

    def notice(self, case: Case) -> str | None:
        return clock_notice(case.world.now) if case.world and case.world.now else None

    def tools(self, case: Case) -> Iterable[ToolSpec]:
        return specs(case.world) if case.world else ()

    def open(self, case: Case, engine: Engine) -> AbstractContextManager[OpenEnvironment]:
        return open_world(case)


ENVIRONMENT = WorldEnvironment
