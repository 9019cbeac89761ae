"""Usage as dollars. What is unknown stays unknown, and a part of a cost is a lower bound."""

from collections.abc import Iterable
from math import fsum

from bidbench.ledger.transcript import Usage
from bidbench.suite.prices import Prices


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


def total_usd(costs: Iterable[float]) -> float:
    # Rounding removes only the noise of binary fractions.
    return round(fsum(costs), 12)


def _usd(parts: list[tuple[int | None, float | None]]) -> float | None:
    if any(tokens and price is None for tokens, price in parts):
        return None
    return total_usd(tokens * price / 1e6 for tokens, price in parts if tokens and price)
