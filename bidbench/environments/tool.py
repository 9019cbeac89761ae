"""What every tool looks like to the bridge."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Result:
    # Exactly what the model is shown.
    text: str
    is_error: bool = False
    # JSON for the evidence, the grader and the pages, which the model never sees.
    detail: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    # The bridge has checked the arguments against `schema`. A fault of the agent's is a `Result`
    # with `is_error`. An exception is a fault of the harness, and ends the attempt as one.
    call: Callable[[dict[str, Any]], Awaitable[Result]]
    # It changes nothing, so its calls may overlap.
    parallel: bool = False
