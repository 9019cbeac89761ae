"""Playing a scripted agent against a case's real tools and caller, with no CLI."""

from collections.abc import Mapping, Sequence
from itertools import count

from bidbench.environments.arguments import checked_call
from bidbench.environments.tool import Tool
from bidbench.environments.world import open_world
from bidbench.grading.scenario.plays import Play, caller_text, next_move
from bidbench.ledger.transcript import Call, Ran, Replied, Said, Step, Transcript, Usage
from bidbench.suite.caller import Line, read_line, scripted_line
from bidbench.suite.case import Case
from bidbench.suite.prompts import task_prompt


async def rehearse(case: Case, play: Play, base_tools: Sequence[Tool] = ()) -> Transcript:
    steps: list[Step] = []
    said: list[str] = []
    with open_world(case) as world:
        tools = {tool.name: tool for tool in (*base_tools, *world.tools)}
        line: Line | None = Line(task_prompt(case), hangs_up=False)
        while line and line.text:
            steps.append(Said(0, line.text))
            said.append(await _turn(play, len(said), tools, steps))
            line = None if line.hangs_up else _next_line(case, play, said)
        return Transcript(tuple(steps), world.state())


def _next_line(case: Case, play: Play, said: list[str]) -> Line | None:
    if case.caller is None or len(said) >= case.caller.max_turns:
        return None
    if case.caller.script is None:
        return read_line(caller_text(play, len(said) - 1))
    return scripted_line(case.caller, said)


async def _turn(play: Play, turn: int, tools: Mapping[str, Tool], steps: list[Step]) -> str:
    for step in count():
        text, wanted = next_move(play, turn, step)
        calls = tuple(Call(f"{turn}.{step}.{n}", *call) for n, call in enumerate(wanted))
        steps.append(
            Replied(0, 0, text, "", calls, Usage(), None, None, "tools" if calls else "end")
        )
        if not calls:
            break
        for call in (call for call in calls if call.name in tools):
            result = await checked_call(tools[call.name], call.arguments)
            steps.append(Ran(0, 0, call, result.text, result.is_error, result.detail))
    return text
