"""Usage as dollars. What is unknown stays unknown, and a part of a cost is a lower bound."""

from collections.abc import Iterable
from math import fsum

from bidbench.ledger.transcript import Usage
from bidbench.suite.prices import Prices, PriceTier


def uncached_usd(usage: Usage, prices: Prices | None) -> float | None:
    """Every prompt token at the input price."""
    if prices is None or (usage.prompt is None and usage.output is None):
        return None
    tier = prices.tier(usage.prompt or 0)
    return _usd([(usage.prompt, tier.input), (usage.output, tier.output)])


def cached_usd(usage: Usage, prices: Prices | None) -> float | None:
    """What the API would bill, with cache reads and writes at their own prices."""
    if prices is None or usage.prompt is None:
        return uncached_usd(usage, prices)
    tier = prices.tier(usage.prompt)
    return _usd(
        [
            (usage.prompt - usage.cache_read - usage.cache_write, tier.input),
            (usage.cache_read, tier.cache_read),
            (usage.cache_write - usage.cache_write_1h, tier.cache_write),
            (usage.cache_write_1h, tier.cache_write_1h),
            (usage.output, tier.output),
        ]
    )


def dearest_usd(usage: Usage, prices: Prices | None) -> float:
    """The dearer of the two ways to count. Without cache prices, the dearest that they can be."""
    cached = cached_usd(usage, prices)
    if cached is None and prices and usage.prompt:
        tier = prices.tier(usage.prompt)
        extra = usage.cache_write * (_dearest_input(tier) - tier.input) / 1e6
        cached = (uncached_usd(usage, prices) or 0) + extra
    return max(uncached_usd(usage, prices) or 0, cached or 0)


def worst_usd(most_prompt_tokens: int, most_output_tokens: int, prices: Prices | None) -> float:
    """The most that a request of at most this size can cost."""
    if prices is None:
        return 0
    reached = prices.tiers[: prices.tiers.index(prices.tier(most_prompt_tokens)) + 1]
    return max(
        (most_prompt_tokens * _dearest_input(tier) + most_output_tokens * tier.output) / 1e6
        for tier in reached
    )


def _dearest_input(tier: PriceTier) -> float:
    # No provider charges more than twice the input price for writing to its cache.
    writes = (tier.cache_write, tier.cache_write_1h)
    return max(tier.input, *(2 * tier.input if price is None else price for price in writes))


def total_usd(costs: Iterable[float]) -> float:
    # Rounding removes only the noise of binary fractions.
    return round(fsum(costs), 12)


def _usd(parts: list[tuple[int | None, float | None]]) -> float | None:
    if any(tokens and price is None for tokens, price in parts):
        return None
    return total_usd(tokens * price / 1e6 for tokens, price in parts if tokens and price)
