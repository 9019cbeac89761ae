"""The historical baselines of a split, as lines to print."""

from collections.abc import Sequence
from statistics import fmean

from bidbench.authoring.forecast import bidders, prices
from bidbench.authoring.forecast.batches import Split
from bidbench.authoring.forecast.market import Contract
from bidbench.text import count


def summary(split: Split) -> list[str]:
    """For the batches, and for all the coming contracts that they are a sample of."""
    return [
        f"History: {_span(split.history.contracts)}",
        f"To forecast: {_span(split.coming)}",
        "Bidder baseline (each candidate's past share of the county's contracts)",
        f"  all contracts: {_brier(split, split.coming)}",
        f"  batches:       {_brier(split, [c for batch in split.bidder_batches for c in batch])}",
        *_price_lines(split),
    ]


def _span(contracts: Sequence[Contract]) -> str:
    days = [contract.let_on for contract in contracts]
    return f"{count(len(days), 'contract')}, let from {min(days)} to {max(days)}"


def _brier(split: Split, contracts: Sequence[Contract]) -> str:
    outcomes = bidders.outcomes(split.history, contracts)
    return (
        f"Brier {outcomes.metrics()['baseline_error']:.3f} on {len(outcomes.forecasts):,} entries; "
        f"panels cover {outcomes.covered_bids:,} of {outcomes.actual_bids:,} bids"
    )


def _price_lines(split: Split) -> list[str]:
    if not split.priced:
        return ["No price batches: no measured item was priced both before and after the cutoff."]
    pooled = prices.outcomes(split.history, split.priced)
    batches = [prices.outcomes(split.history, batch) for batch in split.price_batches]
    errors = [batch.metrics()["baseline_error"] for batch in batches]
    return [
        "Price baseline (the median of each item's past low-bid prices)",
        f"  all contracts: pooled WAPE {pooled.metrics()['baseline_error']:.1%} "
        f"on {len(pooled.forecasts):,} lines",
        f"  batches:       mean WAPE {fmean(errors):.1%} ({', '.join(f'{e:.1%}' for e in errors)}) "
        f"on {sum(len(batch.forecasts) for batch in batches):,} lines",
    ]
