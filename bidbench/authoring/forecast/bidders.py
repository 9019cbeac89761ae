"""A bidder batch: which of each county's usual bidders will bid on a coming contract?"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bidbench.authoring.forecast.history import PANEL_SIZE, History
from bidbench.authoring.forecast.market import Contract
from bidbench.authoring.forecast.sources import (
    CONTRACT_HEADER,
    CONTRACT_NOTES,
    Sources,
    describe,
    table,
)
from bidbench.grading.graders.forecast import BidderOutcomes, PanelEntry

PROMPT = """\
We are planning our bids for the coming lettings and want to know who else will turn up. For every \
entry in the panel, give the probability that its vendor submits a bid as prime contractor on its \
contract. The sources hold what was known on {cutoff}. The score is the mean Brier score over the \
entries, and lower is better. Several vendors can bid on one contract, so a contract's \
probabilities need not add up to 1.

Answer with {{"forecasts": [{{"id": "<the entry's id>", "probability": <a number from 0 to 1>}}, \
...]}}, listing each of the {count} entries exactly once."""

NOTES = f"""\
panel      The entries to forecast. A contract's candidates are the vendors, up to {PANEL_SIZE}, \
that bid most
           often in its county, or across `history` if the county has no contract there.
           Vendors outside the panel may bid too.
contracts  The coming contracts.
history    Past contracts in those counties, with every bidder and the low bidder.
vendors    Each candidate's record over the same period in all counties.

{CONTRACT_NOTES}"""


class PanelMember(NamedTuple):
    contract: Contract
    vendor: str
    outcome: PanelEntry


def entries(history: History, contracts: Sequence[Contract]) -> list[PanelMember]:
    panels = {county: history.panel(county) for county in {c.county for c in contracts}}
    pairs = [(c, candidate) for c in contracts for candidate in panels[c.county]]
    return [
        PanelMember(
            c, vendor, PanelEntry(id=f"E{n}", probability=int(vendor in c.bidders), baseline=share)
        )
        for n, (c, (vendor, share)) in enumerate(pairs, 1)
    ]


def outcomes(history: History, contracts: Sequence[Contract]) -> BidderOutcomes:
    return BidderOutcomes(
        forecasts=tuple(entry.outcome for entry in entries(history, contracts)),
        actual_bids=sum(len(contract.bidders) for contract in contracts),
    )


def sources(history: History, contracts: Sequence[Contract]) -> Sources:
    panel = entries(history, contracts)
    local = {past.id for contract in contracts for past in history.local(contract.county)}
    past_rows = (
        [*describe(history, past), " ".join(past.bidders), past.low_bidder or ""]
        for past in history.contracts
        if past.id in local
    )
    panel_rows = ([entry.outcome.id, entry.contract.id, entry.vendor] for entry in panel)
    return (
        {"notes": ("notes.txt", NOTES)}
        | table("panel", ("id", "contract", "vendor"), panel_rows)
        | table("contracts", CONTRACT_HEADER, (describe(history, c) for c in contracts))
        | table("history", (*CONTRACT_HEADER, "bidders", "low_bidder"), past_rows)
        | table(
            "vendors",
            ("vendor", "bids", "low_bids", "counties", "usual_main_items"),
            (_record(history, vendor) for vendor in sorted({entry.vendor for entry in panel})),
        )
    )


def _record(history: History, vendor: str) -> list[object]:
    bid_on = [contract for contract in history.contracts if vendor in contract.bidders]
    items = Counter(item.description for c in bid_on for item in history.main_items(c, 1))
    return [
        vendor,
        len(bid_on),
        sum(contract.low_bidder == vendor for contract in bid_on),
        len({contract.county for contract in bid_on}),
        " | ".join(f"{description} ({count})" for description, count in items.most_common(4)),
    ]
