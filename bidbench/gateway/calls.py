"""Runs a tool call only if the model asked for it, in a whole response, within the budget."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import anyio

from bidbench.environments.arguments import checked_call
from bidbench.environments.tool import Result, Tool
from bidbench.gateway.wire import Wire
from bidbench.ledger import events
from bidbench.ledger.transcript import Call
from bidbench.text import well_formed

# Claude Code trims an error, and cuts the middle out of one past 10,000 UTF-16 units.
_MAX_ERROR_LENGTH = 4000
_OVER = Result("The attempt is over.", is_error=True)


class ToolGate:
    def __init__(self, wire: Wire, tools: Sequence[Tool], call_id_key: str | None) -> None:
        self._wire = wire
        self._tools = {tool.name: tool for tool in tools}
        self._call_id_key = call_id_key
        self._one_at_a_time = anyio.Lock()

    async def call(self, name: str, arguments: object, meta: Mapping[str, Any]) -> Result:
        wire, referee = self._wire, self._wire.referee
        if not wire.live or (tool := self._tools.get(name)) is None:
            return _OVER
        with wire.working():
            # A CLI starts calls while the response streams, even one that will be cut short.
            await wire.changes.until(lambda: not referee.responding)
            async with nullcontext() if tool.parallel else self._one_at_a_time:
                await wire.changes.until(lambda: not (referee.out_of_tool_calls and referee.busy))
                call = self._identify(name, arguments, meta)
                wire.note(events.ToolCall(call.id if call else ""))
                if call and not wire.over:
                    return await self._run(tool, call)
        return _OVER

    def _identify(self, name: str, arguments: object, meta: Mapping[str, Any]) -> Call | None:
        """The model's own call. Its arguments are the ones used, as a CLI may coerce them."""
        calls = [call for call in self._wire.referee.waiting.values() if call.name == name]
        if self._call_id_key:
            return next((call for call in calls if call.id == meta.get(self._call_id_key)), None)
        if isinstance(arguments, dict):
            arguments = self._wire.referee.rules.traits.own_arguments(arguments)
        same = (call for call in calls if _coarse(call.arguments) == _coarse(arguments))
        return next(same, calls[0] if len(calls) == 1 else None)

    async def _run(self, tool: Tool, call: Call) -> Result:
        try:
            result = await checked_call(tool, call.arguments)
        except Exception as error:
            self._wire.note(events.Stop("fault", f"{tool.name} failed: {error!r:.300}"))
            return _OVER
        text = well_formed(result.text)
        if result.is_error:
            half = _MAX_ERROR_LENGTH // 2
            text = f"{text[:half]}\n[...]\n{text[-half:]}" if text[2 * half :] else text
            text = text.strip().strip("\ufeff") or "Error"
        self._wire.note(events.ToolResult(call.id, text, result.is_error, result.detail))
        return Result(text, result.is_error)


def _coarse(arguments: object) -> object:
    """With numbers as a CLI that is written in JavaScript holds them."""
    return json.loads(json.dumps(arguments), parse_int=float)
