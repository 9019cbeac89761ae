"""What a response costs."""

from typing import Self

from pydantic import NonNegativeFloat, PositiveInt, model_validator

from bidbench.model import Frozen


class PriceTier(Frozen):
    """US dollars per million tokens."""

    up_to_prompt_tokens: PositiveInt | None = None
    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    cache_write_1h: NonNegativeFloat | None = None


class Prices(Frozen):
    source: str
    tiers: tuple[PriceTier, ...]

    @model_validator(mode="after")
    def _tiers_cover_every_size(self) -> Self:
        limits = [tier.up_to_prompt_tokens for tier in self.tiers]
        bounded = [limit for limit in limits if limit is not None]
        if limits != [*sorted(set(bounded)), None]:
            raise ValueError(
                "list the tiers by rising up_to_prompt_tokens, and leave it out of the last one."
            )
        return self

    def tier(self, prompt_tokens: int) -> PriceTier:
        return next(
            tier
            for tier in self.tiers
            if tier.up_to_prompt_tokens is None or prompt_tokens <= tier.up_to_prompt_tokens
        )
