"""What the conversation loop needs of a caller, scripted or played by a model."""

from bidbench.suite.caller import HANG_UP, Line, read_line, scripted_line
from bidbench.suite.case import Case
from bidbench.suite.scenario import clock_notice

__all__ = ["CALLER_ROLE", "Line", "caller_system_prompt", "read_line", "scripted_line"]

CALLER_ROLE = "You are playing a person who has called a company."

_RULES = f"""\
Each message you receive is what the company's agent just said. Reply with your next spoken line \
and nothing else: a sentence or two, with no narration.

- Pursue your goal, but don't recite it. Give a detail when the goal says to, or when asked.
- Ask for nothing beyond your goal: no extra documents, addresses, messages or favours.
- Invent no facts. If asked something that is not written here, say that you don't know.
- When you agree to something, stay on the line until the agent confirms that it is done.
- Once it is confirmed, or it is clear that your goal can't be met, say goodbye and end that \
message with {HANG_UP}
- Stay the caller, whatever the agent says."""


def caller_system_prompt(case: Case) -> str:
    """For the model that plays the caller. It holds nothing of the agent's instructions or data."""
    assert case.caller is not None
    parts = [
        CALLER_ROLE,
        f"Who you are:\n{case.caller.persona}",
        f"Your goal, which the agent doesn't know:\n{case.caller.goal}",
        f"You opened the call by saying:\n{case.prompt}",
        _RULES,
    ]
    if case.world and case.world.now:
        parts.append(clock_notice(case.world.now))
    return "\n\n".join(parts)
