"""List prices from the table that ships in the genai-prices package. No network is used."""

from datetime import UTC, datetime
from decimal import Decimal

import genai_prices
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, TieredPrices, TimeOfDateConstraint

from bidbench.suite.prices import Prices, PriceTier

# The table's name for each of our prices is this, with _mtok after it.
_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
# Charges on a plain text request that a tier has no place for.
_OTHER_CHARGES = ("requests_kcount", "output_reasoning_mtok", "output_citation_mtok")


def listed_prices(model: str, url: str) -> Prices | None:
    """What the provider at this address asks today. None unless tiers can say all of it."""
    try:
        provider, entry = get_snapshot().find_provider_model(model, None, None, url)
    except LookupError:
        return None
    today = datetime.now(UTC)
    price = entry.get_prices(today)
    if _varies_by_the_hour(entry) or any(getattr(price, name) for name in _OTHER_CHARGES):
        return None
    if not (price.input_mtok and price.output_mtok):
        return None
    source = (
        f"The table of genai-prices {genai_prices.__version__}: {provider.name}'s list price "
        f"for {entry.id} on {today:%Y-%m-%d}."
    )
    return Prices(source=source, tiers=_tiers(price))


def _varies_by_the_hour(entry: ModelInfo) -> bool:
    periods = entry.prices if isinstance(entry.prices, list) else []
    return any(isinstance(period.constraint, TimeOfDateConstraint) for period in periods)


def _tiers(price: ModelPrice) -> tuple[PriceTier, ...]:
    rates = {kind: rate for kind in _KINDS if (rate := getattr(price, f"{kind}_mtok")) is not None}
    tiered = (rate for rate in rates.values() if isinstance(rate, TieredPrices))
    limits = sorted({tier.start for rate in tiered for tier in rate.tiers} - {0})
    return tuple(
        PriceTier(up_to_prompt_tokens=end, **{k: _above(start, rate) for k, rate in rates.items()})
        for start, end in zip([0, *limits], [*limits, None], strict=True)
    )


def _above(tokens: int, rate: Decimal | TieredPrices) -> float:
    """The rate for a prompt just longer than this."""
    if not isinstance(rate, TieredPrices):
        return float(rate)
    return float([rate.base, *(tier.price for tier in rate.tiers if tier.start <= tokens)][-1])
