"""Playing a scripted agent against a case's real tools and caller, with no CLI."""

from collections.abc import Mapping, Sequence
from itertools import count

from bidbench.environments.mcp.arguments import checked_call
from bidbench.environments.tool import Tool
from bidbench.environments.world import open_world
from bidbench.grading.scenario.plays import Play, caller_text, next_move
from bidbench.ledger.transcript import WORLD, Call, Ran, Replied, Said, Step, Transcript, Usage
from bidbench.suite.caller import converse
from bidbench.suite.case import Case
from bidbench.suite.prompts import task_prompt


async def dry_run(case: Case, play: Play, base_tools: Sequence[Tool] = ()) -> Transcript:
    steps: list[Step] = []
    said: list[str] = []
    with open_world(case) as world:
        tools = {tool.name: tool for tool in (*base_tools, *world.tools)}

        async def agent_hears(text: str) -> str:
            steps.append(Said(0, text))
            said.append(await _turn(play, len(said), tools, steps))
            return said[-1]

        async def caller_hears(text: str) -> str:
            return caller_text(play, len(said) - 1)

        await converse(task_prompt(case), case.caller, agent_hears, caller_hears)
        return Transcript(tuple(steps), {WORLD: world.left()})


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
