"""From a user's files to a suite of forecast batches."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from bidbench.errors import InputError
from bidbench.forecast.batches import Split
from bidbench.forecast.summary import summary
from bidbench.forecast.tabulations import Layout, read_contracts


def build_suite(files: Sequence[Path], layout: Layout, cutoff: date, out: Path) -> list[str]:
    """Write the suite, and return the lines that describe it."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"--out: {out} already holds something. Choose a new or empty folder.")
    contracts = read_contracts(files, layout)
    split = Split(contracts, cutoff)
    for draft in split.drafts():
        draft.write(out)
    bids = sum(len(contract.bidders) for contract in contracts)
    return [
        f"Read {bids:,} bids on {len(contracts):,} contracts",
        *summary(split),
        f"Wrote {len(split.bidder_batches)} bidder and {len(split.price_batches)} price batches "
        f"to {out}",
    ]
