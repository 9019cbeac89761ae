"""A command, as a call of the shell tool that each CLI ships with."""

import json
from typing import Any

from bidbench.replay.api import ParsedRequest
from bidbench.simulator.script import SHELL, SKILL

# Codex's tool that takes a script in place of arguments, and calls the others from it.
SCRIPT_TOOL = "exec"
_WAIT_MS = 600_000
_ToolCall = tuple[str, dict[str, Any] | str]


def as_offered(call: _ToolCall, asked: ParsedRequest) -> _ToolCall:
    """Any other call stays as it is."""
    name, arguments = call
    if name == SKILL and not isinstance(arguments, str):
        return _skill_call(arguments["name"], asked)
    if name != SHELL or isinstance(arguments, str) or "command" not in arguments:
        return call
    command = arguments["command"]
    if "Bash" in asked.tools:
        return "Bash", {"command": command, "timeout": _WAIT_MS}
    if "run_shell_command" in asked.tools:
        return "run_shell_command", {"command": command}
    started = {"cmd": command, "yield_time_ms": _WAIT_MS}
    if "exec_command" in asked.tools:
        return "exec_command", started
    return SCRIPT_TOOL, (
        f'// @exec: {{"yield_time_ms": {_WAIT_MS}}}\n'
        f"let result = await tools.exec_command({json.dumps(started)});\n"
        "text(result.output);\n"
        "while (result.session_id) {\n"
        "  result = await tools.write_stdin({session_id: result.session_id});\n"
        "  text(result.output);\n"
        "}"
    )


def _skill_call(name: str, asked: ParsedRequest) -> _ToolCall:
    if "Skill" in asked.tools:
        return "Skill", {"skill": name}
    if "activate_skill" in asked.tools:
        return "activate_skill", {"name": name}
    return as_offered((SHELL, {"command": f"cat /profile/skills/{name}/SKILL.md"}), asked)
