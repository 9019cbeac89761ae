"""Splitting contracts at a cutoff, and dealing a sample of the later ones into batches."""

from collections.abc import Sequence
from datetime import date
from importlib.resources import files
from typing import TypeVar

from bidbench.authoring.draft import Draft
from bidbench.authoring.forecast import bidders, prices
from bidbench.authoring.forecast.history import History, disguise, evenly
from bidbench.authoring.forecast.market import Contract, within
from bidbench.authoring.forecast.sources import Sources
from bidbench.errors import InputError
from bidbench.grading.graders.forecast import BidderOutcomes, PriceOutcomes
from bidbench.suite.case import Kind

BATCHES = 4
CONTRACTS_PER_BATCH = 20
HORIZON_DAYS = 366

T = TypeVar("T")


class Split:
    """A history, the contracts that followed it, and the batches of each kind."""

    def __init__(self, contracts: Sequence[Contract], cutoff: date) -> None:
        ordered = sorted(contracts, key=lambda contract: (contract.let_on, contract.id))
        past = [contract for contract in ordered if contract.let_on <= cutoff]
        if not 0 < len(past) < len(ordered):
            raise InputError(
                f"--cutoff: no contract was let {'after' if past else 'on or before'} {cutoff}. "
                f"The lettings run from {ordered[0].let_on} to {ordered[-1].let_on}, and forecasts "
                "need some on each side of the cutoff."
            )
        disguised = disguise(past, within(ordered[len(past) :], cutoff, HORIZON_DAYS))
        self.history = History(disguised[: len(past)], cutoff)
        # In order of size, an even sample holds small and large contracts in proportion.
        self.coming = sorted(disguised[len(past) :], key=self.history.size)
        self.priced = prices.targets(self.history, self.coming, BATCHES)
        self.bidder_batches = _deal(self.coming)
        self.price_batches = [
            [prices.largest(self.history, target) for target in batch]
            for batch in _deal(self.priced)
        ]

    def bidder_draft(self, number: int) -> Draft:
        batch = self.bidder_batches[number - 1]
        outcomes = bidders.outcomes(self.history, batch)
        sources = bidders.sources(self.history, batch)
        return self._draft("bidder_forecast", number, bidders.PROMPT, sources, outcomes)

    def price_draft(self, number: int) -> Draft:
        batch = self.price_batches[number - 1]
        outcomes = prices.outcomes(self.history, batch)
        sources = prices.sources(self.history, batch)
        return self._draft("price_forecast", number, prices.PROMPT, sources, outcomes)

    def drafts(self) -> list[Draft]:
        return [self.bidder_draft(n + 1) for n in range(len(self.bidder_batches))] + [
            self.price_draft(n + 1) for n in range(len(self.price_batches))
        ]

    def _draft(
        self,
        kind: Kind,
        number: int,
        prompt: str,
        sources: Sources,
        outcomes: BidderOutcomes | PriceOutcomes,
    ) -> Draft:
        name, field = ("bidders", "probability")
        if kind == "price_forecast":
            name, field = ("prices", "unit_price")
        rows = [{"id": row.id, field: row.baseline} for row in outcomes.forecasts]
        return Draft(
            id=f"forecast-{name}-{number}",
            title=f"Forecast of {name}, batch {number}",
            kind=kind,
            workflow="forecast",
            prompt=prompt.format(cutoff=self.history.cutoff, count=len(rows)),
            sources=sources,
            expected=outcomes.model_dump(mode="json"),
            solution=_script("tables.js") + "\n" + _script(f"{name}.js"),
            wrong={
                "leaves a row out": {"forecasts": rows[1:]},
                "repeats a row": {"forecasts": [*rows, rows[0]]},
                "gives a negative figure": {"forecasts": [rows[0] | {field: -0.5}, *rows[1:]]},
            },
        )


def _deal(values: Sequence[T]) -> list[list[T]]:
    sample = evenly(values, BATCHES * CONTRACTS_PER_BATCH)
    return [sample[n::BATCHES] for n in range(min(BATCHES, len(sample)))]


def _script(name: str) -> str:
    return files("bidbench.authoring.forecast").joinpath(name).read_text(encoding="utf-8")
