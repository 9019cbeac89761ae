"""The person on the other end, and what a scripted one says next."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from bidbench.model import Frozen
from bidbench.suite.scenario import Text
from bidbench.text import well_formed

HANG_UP = "[HANG UP]"
_HANG_UP = re.compile(r"[*_`]{0,3}\[ ?hangs?[ _-]?up ?\][*_`]{0,3}", re.IGNORECASE)


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}.") from None
    return pattern


Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compiles)]


def matches(pattern: str, text: str) -> bool:
    """Search without regard to letter case, line ends or the shape of an apostrophe."""
    plain = text.replace("\u2019", "'")
    return re.search(pattern, plain, re.IGNORECASE | re.DOTALL) is not None


@dataclass(frozen=True)
class Line:
    text: str
    hangs_up: bool


class Cue(Frozen):
    """A line of a script. In case.toml a bare string is a cue with no condition."""

    say: str = ""
    # Conditions on the agent's last turn.
    when: Pattern | None = None
    unless: Pattern | None = None
    hangs_up: bool = False
    # It may be said more than once.
    repeats: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"say": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.say.strip() or self.hangs_up):
            raise ValueError("give `say`, or hangs_up = true.")
        return self

    def fits(self, said: str) -> bool:
        wanted = self.when is None or matches(self.when, said)
        return wanted and not (self.unless and matches(self.unless, said))


class Caller(Frozen):
    persona: Text
    # Hidden from the agent.
    goal: Text
    # User turns, the opening line included.
    max_turns: Annotated[int, Field(ge=1, le=100)] = 12
    # None if a model plays the caller.
    script: tuple[Cue, ...] | None = None


def scripted_line(caller: Caller, said_by_agent: Sequence[str]) -> Line | None:
    """The first unused cue that fits the agent's last turn. None ends the call."""
    unused = list(caller.script or ())
    line = None
    for said in said_by_agent:
        cue = next((cue for cue in unused if cue.fits(said)), None)
        if cue is None or (line and line.hangs_up):
            return None
        if not cue.repeats:
            unused.remove(cue)
        written = read_line(cue.say)
        line = Line(written.text, written.hangs_up or cue.hangs_up)
    return line


def read_line(text: str) -> Line:
    """What a model wrote as the caller. A caller with nothing to say has hung up."""
    spoken, markers = _HANG_UP.subn("", well_formed(text))
    return Line(spoken.strip(), hangs_up=markers > 0 or not spoken.strip())


async def converse(
    opening: str,
    caller: Caller | None,
    agent_hears: Callable[[str], Awaitable[str | None]],
    caller_hears: Callable[[str], Awaitable[str | None]],
) -> None:
    """Take turns until one side is done. Each function gives its side's reply, or None if it
    was cut short. `caller_hears` is used only for a caller that has no script."""
    line: Line | None = Line(opening, hangs_up=False)
    said: list[str] = []
    # A caller who speaks and hangs up at once still leaves the agent a turn to act in.
    while line and line.text and (text := await agent_hears(line.text)) is not None:
        said.append(text)
        if line.hangs_up or caller is None or len(said) >= caller.max_turns:
            return
        if caller.script is not None:
            line = scripted_line(caller, said)
        else:
            reply = await caller_hears(text)
            line = None if reply is None else read_line(reply)
