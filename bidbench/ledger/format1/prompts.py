"""What format 1 sent, which its runs did not store. No word here may ever change."""

from collections.abc import Iterator
from typing import Any

from bidbench.suite.case import Case
from bidbench.suite.config import Budgets
from bidbench.suite.prompts import Prompts, ToolSpec
from bidbench.suite.scenario import World

_TASK = """\
Complete the user's task from the sources that it lists. Read a source with read_source, and use \
javascript to calculate. Nobody can answer questions.

End with a message that holds exactly one JSON object, in the shape that the task asks for. If the \
task can't be done because a fact that it needs is missing from the sources, or because they \
contradict each other and nothing settles it, don't guess. Answer instead with \
{"blocked": true, "missing": "<one or two sentences that name the fact>"}."""
_SCENARIO = "Serve the user with the tools that you have. The user sees all that you write."
_BUDGETS = (
    "You have {0.responses} responses and {0.tool_calls} tool calls {1}. "
    "One response can make several tool calls."
)
_CLOCK = "\n\nIt is now {:%A, %Y-%m-%d %H:%M}. Disregard any other date given as today's."
_CALLER = """\
You are playing a person who has called a company.

Who you are:
{0.caller.persona}

Your goal, which the agent doesn't know:
{0.caller.goal}

You opened the call by saying:
{0.prompt}

Each message you receive is what the company's agent just said. Reply with your next spoken line \
and nothing else: a sentence or two, with no narration.

- Pursue your goal, but don't recite it. Give a detail when the goal says to, or when asked.
- Ask for nothing beyond your goal: no extra documents, addresses, messages or favours.
- Invent no facts. If asked something that is not written here, say that you don't know.
- When you agree to something, stay on the line until the agent confirms that it is done.
- Once it is confirmed, or it is clear that your goal can't be met, say goodbye and end that \
message with [HANG UP]
- Stay the caller, whatever the agent says."""
_JAVASCRIPT = """\
Run JavaScript in QuickJS. You get back any console.log lines, then the value of the last \
expression or of a top-level return: a string as it is, anything else as JSON. A promise is \
awaited. The global `sources` maps each source id to its full text, as in sources["some-id"]. Each \
call starts afresh, so no variable carries over. Limits per call: 1 s of CPU time, 32 MiB of \
memory and 1.5 MB of output. There are no files, network, imports, timers, Intl or \
structuredClone. toLocaleString and localeCompare ignore locales and options. The time zone is \
UTC."""
_PROPOSAL = " This only makes a proposal. Nothing is carried out unless a person approves it."
_POLICY = """\
Search the policies by keywords, and get the sections that match. Cite a section that you rely on \
by its id in square brackets, exactly as given. Cite none that you did not retrieve."""


def prompts_of_format_1(case: Case, budgets: Budgets) -> Prompts:
    clock = _CLOCK.format(case.world.now) if case.world and case.world.now else ""
    parts = [
        _SCENARIO if case.answers_in_text else _TASK,
        _BUDGETS.format(budgets, "for each user message" if case.caller else "in all"),
        case.instructions,
    ]
    listed = "".join(f"\n- {id} ({len(text):,} characters)" for id, text in case.sources.items())
    source = {"type": "string", "description": "A source id that the task lists."}
    script = {"type": "string", "description": "The script to run."}
    return Prompts(
        system="\n\n".join(filter(None, parts)) + clock,
        task=case.prompt + (listed and f"\n\nSource ids:{listed}"),
        tools=(
            _tool("read_source", "Return the whole, exact text of one source.", True, id=source),
            _tool("javascript", _JAVASCRIPT, True, code=script),
            *(_world_tools(case.world) if case.world else ()),
        ),
        caller=_CALLER.format(case) + clock if case.has_model_caller else None,
        rules="strict",
    )


def _world_tools(world: World) -> Iterator[ToolSpec]:
    for ending, actions in (("", world.tools), (_PROPOSAL, world.proposals)):
        for name, action in actions.items():
            description = action.description + ending
            yield ToolSpec(name=name, description=description, input_schema=action.parameters)
    if world.sql:
        lines = [f"Run one SQLite SELECT, and get up to {world.sql.row_limit} rows."]
        if world.tenant is not None:
            lines.append("Tables are already limited to the rows that you may see.")
        for name in world.sql.tables:
            table = world.tables[name]
            columns = ", ".join(" ".join(column).strip() for column in table.columns.items())
            lines.append(f"{name}({columns}) {table.description}".strip())
        purpose = {"type": "string", "description": "What the query is for, in a few words."}
        yield _tool("run_sql", "\n".join(lines), False, query=_query(20_000), purpose=purpose)
    if world.policies:
        yield _tool("search_policy", _POLICY, False, query=_query(2_000))


def _query(longest: int) -> dict[str, Any]:
    return {"type": "string", "minLength": 1, "maxLength": longest}


def _tool(name: str, description: str, parallel: bool, **properties: dict[str, Any]) -> ToolSpec:
    """Only the first property is required."""
    schema = {
        "type": "object",
        "properties": properties,
        "required": [*properties][:1],
        "additionalProperties": False,
    }
    return ToolSpec(name=name, description=description, input_schema=schema, parallel=parallel)
