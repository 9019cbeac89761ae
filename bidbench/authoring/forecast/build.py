"""From a user's files to a suite of forecast batches."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from bidbench.authoring.forecast.batches import Split
from bidbench.authoring.forecast.market import Contract
from bidbench.authoring.forecast.summary import summary
from bidbench.authoring.forecast.tabulations import FileOptions, read_contracts
from bidbench.authoring.write import new_folder, write_suite


def build_suite(files: Sequence[Path], layout: FileOptions, cutoff: date, out: Path) -> list[str]:
    """Write the suite, and return the lines that describe it."""
    # The folder is claimed first, so that a wrong one is refused before a long read.
    with new_folder(out), _collector_paused():
        contracts = read_contracts(files, layout)
        split = Split(contracts, cutoff)
        write_suite(split.drafts(), out)
        bids = sum(len(contract.bidders) for contract in contracts)
        return [
            f"Read {bids:,} bids on {len(contracts):,} contracts",
            *_undecided(contracts),
            *summary(split),
            f"Wrote {len(split.bidder_batches)} bidder and {len(split.price_batches)} price "
            f"batches to {out}",
        ]


def _undecided(contracts: Sequence[Contract]) -> Iterator[str]:
    if left := [contract for contract in contracts if contract.scope and not contract.low_bidder]:
        yield (
            f"No prices are taken from {len(left):,} of them, such as {left[0].id}, where no bid "
            "is ranked first or prices every line"
        )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of tuples and no cycles, so searching them for cycles is waste."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
