"""Grading a forecast batch: is the output valid, and how far is it from what happened?"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from bidbench.grading.answer import Fit, FoundAnswer, claims_blocked
from bidbench.grading.answer_files import load_answer_files, read_expected
from bidbench.grading.base import Examples, Work
from bidbench.grading.json_grader import JsonGrader
from bidbench.ledger.grades import Check, Verdict, check
from bidbench.model import Frozen, validate
from bidbench.reasons import Reason, because
from bidbench.suite.case import Case
from bidbench.values.numbers import read_quantity
from bidbench.values.units import is_percent
from bidbench.values.words import fold

# Far above any real unit price, and low enough that an error can't overflow.
MAX_UNIT_PRICE = 1e12


class PanelEntry(Frozen):
    id: str
    # What happened: 1 if the vendor bid.
    probability: Annotated[int, Field(ge=0, le=1)]
    baseline: Annotated[float, Field(ge=0, le=1)]


class PricedItem(Frozen):
    id: str
    # What happened: the low bidder's price.
    unit_price: Annotated[float, Field(gt=0)]
    quantity: Annotated[float, Field(gt=0)]
    baseline: Annotated[float, Field(gt=0)]


class BidderOutcomes(Frozen):
    """The expected.json of a bidder batch, which is also its perfect answer."""

    forecasts: Annotated[tuple[PanelEntry, ...], Field(min_length=1)]
    # Every bid on the batch's contracts, from a panel's vendor or not.
    actual_bids: Annotated[int, Field(ge=0)]

    @property
    def covered_bids(self) -> int:
        return sum(entry.probability for entry in self.forecasts)

    def error(self, forecast: Iterable[float]) -> float:
        """The mean Brier score."""
        pairs = zip(self.forecasts, forecast, strict=True)
        misses = [entry.probability - value for entry, value in pairs]
        return math.fsum(miss * miss for miss in misses) / len(misses)

    def metrics(self) -> dict[str, float]:
        return {
            "baseline_error": self.error(entry.baseline for entry in self.forecasts),
            "covered": self.covered_bids,
            "actual": self.actual_bids,
            "size": len(self.forecasts),
        }


class PriceOutcomes(Frozen):
    """The expected.json of a price batch, which is also its perfect answer."""

    forecasts: Annotated[tuple[PricedItem, ...], Field(min_length=1)]

    def error(self, forecast: Iterable[float]) -> float:
        """The weighted absolute percentage error, as a fraction."""
        pairs = zip(self.forecasts, forecast, strict=True)
        missed = math.fsum(item.quantity * abs(item.unit_price - value) for item, value in pairs)
        return missed / math.fsum(item.quantity * item.unit_price for item in self.forecasts)

    def metrics(self) -> dict[str, float]:
        return {"baseline_error": self.error(item.baseline for item in self.forecasts)}


class ForecastGrader(JsonGrader):
    name = "forecast"
    expected: dict[str, Any]

    @classmethod
    def load(cls, case: Case, folder: Path) -> Self | None:
        expected = read_expected(case, folder, "bidder_forecast", "price_forecast")
        if expected is None:
            return None
        # So that faulty outcomes are named before any attempt is paid for.
        grade_forecast(case, expected, None)
        return cls(case, load_answer_files(folder), expected)

    def fit(self, value: dict[str, Any]) -> Fit:
        return Fit.WHOLE if {*map(fold, value)} & {*map(fold, self.expected)} else Fit.NONE

    def judge(self, found: FoundAnswer, work: Work) -> Verdict:
        fault = found.fault
        if claims_blocked(found.answer or {}):
            fault = because("wrongly_blocked")
        return grade_forecast(self.case, self.expected, None if fault else found.answer, fault)

    def grade_incomplete(self, work: Work) -> Verdict:
        """The baseline's error does not depend on the attempt."""
        metrics = grade_forecast(self.case, self.expected, None).metrics
        return Verdict(accepted=False, checks=(), metrics=metrics)

    def examples(self) -> Examples:
        """A forecast's mistake is an invalid output, which is rare."""
        return replace(super().examples(), hardness=0.05)


GRADER = ForecastGrader


def grade_forecast(
    case: Case, expected: dict[str, Any], answer: dict[str, Any] | None, fault: Reason | None = None
) -> Verdict:
    """Accept any valid output, whatever its error. No check's detail depends on an outcome."""
    origin = f"graders_private/{case.id}/expected.json"
    outcomes: BidderOutcomes | PriceOutcomes
    if case.kind == "bidder_forecast":
        outcomes = validate(BidderOutcomes, expected, origin)
        field, rule, allowed = "probability", "check_probabilities", _is_probability
    else:
        outcomes = validate(PriceOutcomes, expected, origin)
        field, rule, allowed = "unit_price", "check_unit_prices", _is_price

    rows = _member(answer, "forecasts")
    fault = None if isinstance(rows, list) else fault or because("forecasts_not_listed")
    listed = check(because("check_forecasts_listed"), fault)
    if not isinstance(rows, list):
        return Verdict(accepted=False, checks=(listed,), metrics=outcomes.metrics())

    wanted = [_id(row.id) for row in outcomes.forecasts]
    ids = [_id(_member(row, "id")) for row in rows]
    numbers = [_number(_member(row, field)) for row in rows]
    values = {id: n for id, n in zip(ids, numbers, strict=True) if n is not None}
    checks = (
        listed,
        _check_ids(wanted, ids),
        _check_values(rule, ids, numbers, allowed),
    )
    valid = all(one.passed for one in checks)
    error = {"error": outcomes.error(values[id] for id in wanted)} if valid else {}
    return Verdict(accepted=valid, checks=checks, metrics=error | outcomes.metrics())


def _is_probability(value: float) -> bool:
    return 0 <= value <= 1


def _is_price(value: float) -> bool:
    return 0 < value <= MAX_UNIT_PRICE


def _check_ids(wanted: Sequence[str], given: Sequence[str]) -> Check:
    counts, known = Counter(given), set(wanted)
    faults = {
        "ids_unknown": [id for id in counts if id not in known],
        "ids_repeated": [id for id in wanted if counts[id] > 1],
        "ids_missing": [id for id in wanted if id not in counts],
    }
    reason = None
    for code, ids in faults.items():
        if ids:
            reason = because(f"{code}_and" if reason else code, reason, ids=_some(ids))
    return check(because("check_ids_once"), reason)


def _check_values(
    rule: str,
    ids: Sequence[str],
    numbers: Sequence[float | None],
    allowed: Callable[[float], bool],
) -> Check:
    bad = [id for id, n in zip(ids, numbers, strict=True) if n is None or not allowed(n)]
    return check(because(rule), because("ids_out_of_range", ids=_some(bad)) if bad else None)


def _some(ids: Sequence[str]) -> str:
    shown = ", ".join(ascii(id[:20]) for id in ids[:5])
    return shown if len(ids) <= 5 else f"{shown} (+{len(ids) - 5})"


def _id(value: object) -> str:
    return fold(value).upper() if isinstance(value, str) else ""


def _member(value: object, name: str) -> object:
    """The value of the one key that spells `name`. Two spellings of it are a hedge."""
    members = value.items() if isinstance(value, Mapping) else ()
    found = [member for key, member in members if fold(key) == fold(name)]
    return found[0] if len(found) == 1 else None


def _number(value: object) -> float | None:
    if (quantity := read_quantity(value)) is None:
        return None
    return float(quantity.number) / (100 if is_percent(quantity.unit) else 1)
