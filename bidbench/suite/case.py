"""A case: everything about one task that is not its answer."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, StringConstraints

from bidbench.model import Frozen
from bidbench.suite.caller import Caller
from bidbench.suite.scenario import World


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Word = Annotated[str, BeforeValidator(_folded), StringConstraints(min_length=1, max_length=64)]
Kind = Literal["delivery", "blocked", "bidder_forecast", "price_forecast"]


class Case(Frozen):
    id: str
    prompt: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    title: str | None = None
    kind: Annotated[Kind, BeforeValidator(_folded)] = "delivery"
    workflow: Word = "general"
    tier: Word | None = None
    tags: tuple[Word, ...] = ()
    # Variants of one case name it here, and stay together in the statistics.
    family: str | None = None
    # Source id to text. In case.toml the values are file names.
    sources: dict[str, str] = {}
    # The operator's text, added to the agent's system prompt. In case.toml it may be {file = ...}.
    instructions: str | None = None
    world: World | None = None
    # With a caller, `prompt` is the caller's opening line.
    caller: Caller | None = None
    # The form of the last message. By default: text with a world or a caller, else JSON.
    answer: Annotated[Literal["json", "text"], BeforeValidator(_folded)] | None = None

    @property
    def answers_in_text(self) -> bool:
        """Whether the agent speaks freely, in place of answering with a JSON object."""
        return self.answer == "text" if self.answer else bool(self.world or self.caller)

    @property
    def is_scenario(self) -> bool:
        """Whether the agent is prompted and shown as one side of a conversation."""
        return self.answers_in_text

    @property
    def cluster(self) -> str:
        return self.family or self.id
