"""The `javascript` tool."""

import json
from collections.abc import Mapping
from typing import Any

from bidbench.environments.tool import Result, Tool
from bidbench.isolation.js import LIMITS, Engine, Evaluation
from bidbench.suite.prompts import ToolSpec
from bidbench.suite.scenario import JAVASCRIPT
from bidbench.text import well_formed

_DESCRIPTION = (
    "Run JavaScript in QuickJS. You get back any console.log lines, then the value of the last "
    "expression or of a top-level return: a string as it is, anything else as JSON. A promise "
    "is awaited. The global `sources` maps each source id to its full text, as in "
    'sources["some-id"]. Each call starts afresh, so no variable carries over. Limits per '
    f"call: {LIMITS.steps / 1e6:g} million steps (branches and calls, about 1 s of a tight loop), "
    f"{LIMITS.cpu_s:g} s of CPU time, {LIMITS.memory_bytes >> 20} MiB of memory and "
    f"{LIMITS.output_bytes / 1e6:g} MB of output. There are no files, network, imports, "
    "timers, Intl or structuredClone. toLocaleString and localeCompare ignore locales and "
    "options. The time zone is UTC."
)
_SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string", "description": "The script to run."}},
    "required": ["code"],
    "additionalProperties": False,
}
SPEC = ToolSpec(name=JAVASCRIPT, description=_DESCRIPTION, input_schema=_SCHEMA, parallel=True)


def javascript(engine: Engine, sources: Mapping[str, str]) -> Tool:
    async def call(arguments: dict[str, Any]) -> Result:
        evaluation = await engine.evaluate(arguments["code"], sources)
        return Result(
            _shown(evaluation), evaluation.status != "value", {"status": evaluation.status}
        )

    return Tool(SPEC, call)


def _shown(evaluation: Evaluation) -> str:
    logs, value = evaluation.logs, evaluation.text
    text = logs.removesuffix("\n") if value is None else logs + value
    # The CLI puts a sentence of its own in place of a blank result.
    if not text.replace("\ufeff", "").strip():
        no_output = value is None and not logs
        return "undefined" if no_output else json.dumps(text)
    return well_formed(text)
