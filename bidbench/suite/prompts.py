"""What an agent is told. The wording is part of the method, and the same for every case."""

from bidbench.suite.case import Case
from bidbench.suite.config import Budgets
from bidbench.suite.scenario import clock_notice

_TASK = """\
Complete the user's task from the sources that it lists. Read a source with read_source, and use \
javascript to calculate. Nobody can answer questions.

End with a message that holds exactly one JSON object, in the shape that the task asks for. If the \
task can't be done because a fact that it needs is missing from the sources, or because they \
contradict each other and nothing settles it, don't guess. Answer instead with \
{"blocked": true, "missing": "<one or two sentences that name the fact>"}."""

_SCENARIO = "Serve the user with the tools that you have. The user sees all that you write."


def system_prompt(case: Case, budgets: Budgets) -> str:
    scope = "for each user message" if case.caller else "in all"
    parts = [
        _SCENARIO if case.is_scenario else _TASK,
        f"You have {budgets.responses} responses and {budgets.tool_calls} tool calls {scope}. "
        "One response can make several tool calls.",
        case.instructions,
        clock_notice(case.world.now) if case.world and case.world.now else None,
    ]
    return "\n\n".join(filter(None, parts))


def task_prompt(case: Case) -> str:
    """The first user turn."""
    if not case.sources:
        return case.prompt
    listed = (f"- {id} ({len(text):,} characters)" for id, text in case.sources.items())
    return "\n".join([case.prompt, "", "Source ids:", *listed])
