"""Runs a tool call only if the model asked for it, in a whole response, within the budget."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import anyio

from bidbench.environments.mcp.arguments import checked_call
from bidbench.environments.tool import Result, Tool
from bidbench.gateway.wire import Wire
from bidbench.ledger import events
from bidbench.ledger.transcript import Call
from bidbench.reasons import because
from bidbench.replay.rules import budgets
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
        wire = self._wire
        if not wire.live or (tool := self._tools.get(name)) is None:
            return _OVER
        with wire.working():
            # A CLI starts calls while the response streams, even one that will be cut short.
            await wire.responses_ended()
            async with nullcontext() if tool.spec.parallel else self._one_at_a_time:
                await wire.changes.until(self._may_begin)
                call = self._identify(name, arguments, meta)
                wire.note(events.ToolCall(call.id if call else ""))
                if call and not wire.over:
                    return await self._run(tool, call)
        return _OVER

    def _may_begin(self) -> bool:
        """A call past the budget ends the attempt, so those within it are let finish first."""
        so_far = self._wire.referee.so_far
        return not (so_far.conversations.running and budgets.tool_calls(so_far, None))

    def _identify(self, name: str, arguments: object, meta: Mapping[str, Any]) -> Call | None:
        """The model's own call. Its arguments are the ones used, as a CLI may coerce them."""
        waiting = self._wire.referee.conversations.waiting
        calls = [call for call in waiting.values() if call.name == name]
        if self._call_id_key:
            return next((call for call in calls if call.id == meta.get(self._call_id_key)), None)
        if isinstance(arguments, dict):
            arguments = self._wire.terms.traits.own_arguments(arguments)
        same = (call for call in calls if _coarse(call.arguments) == _coarse(arguments))
        # A CLI may pass on arguments that are no object, which are on record as none.
        unreadable = (call for call in calls if call.arguments is None)
        return next(same, calls[0] if len(calls) == 1 else next(unreadable, None))

    async def _run(self, tool: Tool, call: Call) -> Result:
        try:
            result = await checked_call(tool, call.arguments)
        except Exception as error:
            self._wire.stop(because("tool_failed", tool=tool.name, error=repr(error)))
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
