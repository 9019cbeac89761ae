"""A case: everything about one task that is not its answer."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, StringConstraints

from bidbench.model import Frozen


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

    @property
    def cluster(self) -> str:
        return self.family or self.id
