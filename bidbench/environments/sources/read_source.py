"""The `read_source` tool. It looks ids up in memory, so no argument can reach a file."""

from collections.abc import Mapping
from typing import Any

from bidbench.environments.tool import Result, Tool
from bidbench.suite.prompts import ToolSpec
from bidbench.suite.scenario import READ_SOURCE

SPEC = ToolSpec(
    name=READ_SOURCE,
    description="Return the whole, exact text of one source.",
    input_schema={
        "type": "object",
        "properties": {"id": {"type": "string", "description": "A source id that the task lists."}},
        "required": ["id"],
        "additionalProperties": False,
    },
    parallel=True,
)


def read_source(sources: Mapping[str, str]) -> Tool:
    async def call(arguments: dict[str, Any]) -> Result:
        if (text := sources.get(arguments["id"])) is None:
            return Result(f"No source has that id. The ids: {', '.join(sources) or 'none'}.", True)
        return Result(text)

    return Tool(SPEC, call)
