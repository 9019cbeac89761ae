"""What every tool looks like to the bridge."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from bidbench.suite.prompts import ToolSpec


@dataclass(frozen=True)
class Result:
    # Exactly what the model is shown.
    text: str
    is_error: bool = False
    # JSON for the evidence, the grader and the pages, which the model never sees.
    detail: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    # The bridge has checked the arguments against the schema. A fault of the agent's is a `Result`
    # with `is_error`. An exception is a fault of the harness, and ends the attempt as one.
    call: Callable[[dict[str, Any]], Awaitable[Result]]

    @property
    def name(self) -> str:
        return self.spec.name
