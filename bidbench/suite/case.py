"""A case: everything about one task that is not its answer."""

import json
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BeforeValidator, JsonValue, StringConstraints

from bidbench.model import Frozen
from bidbench.suite.caller import Caller
from bidbench.suite.image import Image
from bidbench.suite.scenario import World
from bidbench.suite.workspace import Limits, Workspace


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Word = Annotated[str, BeforeValidator(_folded), StringConstraints(min_length=1, max_length=64)]
Kind = Literal["delivery", "blocked", "bidder_forecast", "price_forecast"]
# They name or sort a case, and no agent sees them.
LABELS = {"id", "title", "workflow", "tier", "tags", "family"}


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
    # In case.toml it is the name of a folder.
    workspace: Workspace | None = None
    # In case.toml it is a Dockerfile or the name of an image. None is this machine's programs.
    image: Image | None = None
    # A folder of the image, whose skills each CLI is given as its own.
    skills: Annotated[str, StringConstraints(pattern=r"^/[^\x00]+$", max_length=1000)] | None = None
    # A script that is run once in the workspace, with the network, before any attempt.
    setup: Annotated[str, StringConstraints(pattern=r"^[^\x00]+$", max_length=65_536)] | None = None
    limits: Limits = Limits()
    # The name of an environment that another package adds, to its own fields.
    environment: dict[Word, dict[str, JsonValue]] = {}
    # With a caller, `prompt` is the caller's opening line.
    caller: Caller | None = None
    # The form of the last message. By default: text with a world, caller or workspace, else JSON.
    answer: Annotated[Literal["json", "text"], BeforeValidator(_folded)] | None = None

    @property
    def answers_in_text(self) -> bool:
        """Whether the agent speaks freely, in place of answering with a JSON object."""
        by_default = bool(self.world or self.caller or self.workspace)
        return self.answer == "text" if self.answer else by_default

    @property
    def is_scenario(self) -> bool:
        """Whether the agent is prompted and shown as one side of a conversation."""
        return self.answers_in_text and bool(self.world or self.caller)

    @property
    def has_model_caller(self) -> bool:
        return self.caller is not None and self.caller.script is None

    @property
    def digest(self) -> str:
        """Of what the agent sees. A field at its default is left out, so a new one changes none."""
        seen = self.model_dump(exclude={*LABELS, "kind", "answer"}, exclude_defaults=True)
        fields = sorted((seen | {"speaks_freely": self.answers_in_text}).items())
        return sha256(json.dumps(fields).encode()).hexdigest()

    @property
    def cluster(self) -> str:
        return self.family or self.id
