"""Stress: escalated, weighted average prices from 864 rows of bid history."""

import random
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

from bidbench.authoring.draft import Draft

from .._common import agency, fixed_table, long_date, money, near_half
from .._paperwork import Answer, draw_solved, from_template, json_number
from ._history import ESTIMATE, NEW_CODES_FROM, OLD_CODES, Contract, draw_contracts, export
from ._items import CATALOG, Item, extended

QUARTERS = tuple(f"{year} Q{n}" for year in (2029, 2030, 2031) for n in (1, 2, 3, 4))[:10]
BEFORE_WINDOW = 2


class Mistake(StrEnum):
    IRREGULAR = "keeps the irregular bids"
    OLD_CODES = "misses the rows under older item numbers"
    UNWEIGHTED = "averages without weighting by quantity"
    NO_ERRATUM = "ignores the keying error"


@dataclass(frozen=True)
class Study:
    contracts: list[Contract]
    wanted: list[Item]
    index: dict[str, dict[str, int]]
    rejected: Contract
    emergency: Contract
    # The low bidders of these were found irregular, and the last was then reinstated.
    irregular: list[Contract]
    miskeyed: Contract
    miskeyed_item: int
    true_price: Decimal


def generate(rng: random.Random) -> Draft:
    solved = draw_solved(rng, _draw, _answer, Mistake, sound=_well_covered, margin=0.03)
    study = solved.facts
    index = [(q, *(f"{s[q] / 10:.1f}" for s in study.index.values())) for q in QUARTERS]
    wanted = [(i.code, i.description, i.unit, _minimum(i)) for i in study.wanted]
    draft = from_template(
        __file__,
        id="tab-price-history",
        agency=agency(rng).upper(),
        history=export(rng, study.contracts),
        study=study,
        wanted=fixed_table(("Item", "Description", "Unit", "Minimum quantity"), wanted),
        index=fixed_table(("Quarter", *study.index), index),
        window=long_date(study.contracts[BEFORE_WINDOW].let_on - timedelta(days=3)),
        emergency_date=long_date(study.emergency.let_on),
        lows=[_ranked(contract, contract.prices)[0] for contract in study.irregular],
        miskeyed_firm=_ranked(study.miskeyed, study.miskeyed.prices)[0],
        miskeyed_code=study.miskeyed.items[study.miskeyed_item].code,
        true_price=money(study.true_price),
    )
    return replace(
        draft,
        title="Average unit prices from bid history",
        workflow="analysis",
        tier="stress",
        expected=solved.expected,
        wrong=solved.wrong,
        rules={"unordered": ["prices"], "tolerance": {"prices.*.unit_price": 0.011}},
    )


def _minimum(item: Item) -> int:
    return item.quantity // 5


def _draw(rng: random.Random) -> Study:
    contracts = draw_contracts(rng)
    rejected, emergency, miskeyed, *irregular = rng.sample(contracts[BEFORE_WINDOW:], 7)
    current = [item for item in CATALOG if item.code not in OLD_CODES and item.unit != "EA"]
    others = rng.sample(current, 4)
    codes = {*OLD_CODES, *(item.code for item in others)}
    lines = [n for n, item in enumerate(miskeyed.items) if item.code not in OLD_CODES]
    line = max(lines, key=lambda n: miskeyed.items[n].code in codes)
    keyed = miskeyed.prices[_ranked(miskeyed, miskeyed.prices)[0]][line]
    index = {
        name: {q: 1000 + rise * n + rng.randint(-12, 12) for n, q in enumerate(QUARTERS)}
        for name, rise in (("Asphalt", rng.randint(18, 28)), ("General", rng.randint(8, 14)))
    }
    wanted = [item for item in CATALOG if item.code in codes]
    true_price = keyed + int(keyed) // 2 + 1
    return Study(
        contracts, wanted, index, rejected, emergency, irregular, miskeyed, line, true_price
    )


def _ranked(contract: Contract, prices: dict[str, list[Decimal]]) -> list[str]:
    bidders = [firm for firm in prices if firm != ESTIMATE]
    return sorted(bidders, key=lambda firm: extended(contract.items, prices[firm]))


def _two_lowest(study: Study, contract: Contract, mistake: Mistake | None) -> list[list[Decimal]]:
    prices = {firm: list(bid) for firm, bid in contract.prices.items()}
    low = _ranked(contract, prices)[0]
    if contract is study.miskeyed and mistake != Mistake.NO_ERRATUM:
        prices[low][study.miskeyed_item] = study.true_price
    if contract in study.irregular[:-1] and mistake != Mistake.IRREGULAR:
        del prices[low]
    return [prices[firm] for firm in _ranked(contract, prices)[:2]]


def _observations(
    study: Study, wanted: Item, mistake: Mistake | None
) -> list[tuple[int, Fraction]]:
    """The quantity and escalated price from each contract that counts."""
    index = study.index["Asphalt" if wanted.code.startswith("4") else "General"]
    found = []
    for contract in study.contracts[BEFORE_WINDOW:]:
        renumbered = contract.let_on < NEW_CODES_FROM and wanted.code in OLD_CODES
        missed = renumbered and mistake == Mistake.OLD_CODES
        if missed or contract in (study.rejected, study.emergency):
            continue
        for n, item in enumerate(contract.items):
            if item.code == wanted.code and item.quantity >= _minimum(wanted):
                price = Fraction(sum(bid[n] for bid in _two_lowest(study, contract, mistake))) / 2
                found.append((item.quantity, price * index[QUARTERS[-1]] / index[contract.quarter]))
    return found


def _average(observations: list[tuple[int, Fraction]], *, weighted: bool = True) -> Fraction:
    pairs = [(quantity if weighted else 1, price) for quantity, price in observations]
    return Fraction(sum(w * price for w, price in pairs), sum(w for w, _ in pairs))


def _well_covered(study: Study) -> bool:
    # Mistaken methods need observations too, and the sparsest of them drops the older numbers.
    if any(len(_observations(study, i, Mistake.OLD_CODES)) < 3 for i in study.wanted):
        return False
    places = {(contract.county, contract.route) for contract in study.contracts}
    return len(places) == len({c.number for c in study.contracts}) == len(study.contracts) and all(
        not near_half(_average(_observations(study, item, None))) for item in study.wanted
    )


def _answer(study: Study, mistake: Mistake | None) -> Answer:
    prices = []
    for item in study.wanted:
        found = _observations(study, item, mistake)
        average = _average(found, weighted=mistake != Mistake.UNWEIGHTED)
        prices.append(
            {"item": item.code, "contracts": len(found), "unit_price": json_number(average)}
        )
    return {"prices": prices}
