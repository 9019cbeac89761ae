"""A whole environment: a counter that the agent raises, from `start` in [environment.counter]."""

from contextlib import contextmanager

from bidbench.environments.base import Environment, OpenEnvironment
from bidbench.environments.tool import Result, Tool
from bidbench.suite.prompts import ToolSpec

RAISE = ToolSpec(name="raise_counter", description="Add one.", input_schema={"type": "object"})


class Counter(Environment):
    name = "counter"

    def check(self, case):
        if not isinstance(case.environment[self.name].get("start"), int):
            raise ValueError("start: give a whole number.")

    def notice(self, case):
        return "You have a counter."

    def tools(self, case):
        return [RAISE]

    @contextmanager
    def open(self, case, engine):
        values = [case.environment[self.name]["start"]]

        async def call(arguments):
            values.append(values[-1] + 1)
            return Result(f"It is {values[-1]}.")

        yield OpenEnvironment([Tool(RAISE, call)], left=lambda: values[-1])
