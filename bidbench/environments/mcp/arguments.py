"""Checks a call's arguments against its tool's schema, which the CLIs don't."""

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from bidbench.environments.tool import Result, Tool


async def checked_call(tool: Tool, arguments: object) -> Result:
    if not isinstance(arguments, dict):
        return Result("Invalid arguments: give a JSON object.", is_error=True)
    if error := best_match(Draft202012Validator(tool.spec.input_schema).iter_errors(arguments)):
        field = ".".join(map(str, error.absolute_path))
        return Result(f"Invalid arguments: {field and field + ': '}{error.message:.500}", True)
    return await tool.call(arguments)
