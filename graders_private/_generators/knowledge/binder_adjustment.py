"""Expert: a season of binder price adjustments, reworked in the light of the correspondence."""

import random
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum

from bidbench.authoring.draft import Draft

from .._common import (
    agency,
    contract_number,
    csv_text,
    fixed_table,
    long_date,
    money,
    month_year,
    us_date,
)
from .._paperwork import (
    Answer,
    Sources,
    draw_solved,
    paragraphs,
    reference_solution,
    require,
    rounded,
    sources_beside,
)
from ._binder_facts import ESTIMATE_MONTHS, GRADES, Facts, Lot, draw

PROMPT = """\
Prepare the final accounting of the binder price adjustment. Answer with one JSON object with \
these keys, all amounts in dollars to the cent, and negative where they favor the Department:
- earned: a list of the amounts earned on the seven estimates, May to November, in order.
- paid: a list of the amounts paid on the same estimates, in order, with 0 where nothing is paid.
- total: the net adjustment for the contract."""

BASE_MONTH = 2
POSTING_DAY = 2
CUTOFF_DAY = 20


class Mistake(StrEnum):
    ALL_CORRECTIONS = "uses index corrections published too late"
    UNCAPPED = "adjusts tons beyond 105 percent of plan"
    AMENDS_ALL = "applies the change order to the base mix too"
    OWN_MONTH = "indexes the replacement lot by its own month"
    NO_CARRY = "pays small amounts at once"
    ON_TIME = "does not limit the index on late work"


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, draw, _solve, Mistake)
    return Draft(
        id="know-binder-adjustment",
        title="Final accounting of a binder price adjustment",
        prompt=PROMPT,
        workflow="knowledge",
        tier="expert",
        sources=_sources(rng, facts),
        expected=expected,
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    require(facts.replacement.mix is facts.removed.mix and facts.removed.mix.name != "surface")
    sums = dict.fromkeys(ESTIMATE_MONTHS, Decimal(0))
    for lot, tons in _eligible_tons(facts, mistake):
        month = lot.placed.month + (lot.placed.day > CUTOFF_DAY)
        sums[month] += tons * _adjustment_per_ton(facts, lot, mistake)
    earned = [rounded(amount) for amount in sums.values()]
    paid: list[Decimal] = []
    for count in range(1, len(earned) + 1):
        balance = sum(earned[:count], Decimal(0)) - sum(paid)
        small = abs(balance) < facts.minimum_payment and mistake is not Mistake.NO_CARRY
        paid.append(Decimal(0) if small and count < len(earned) else balance)
    return {
        "earned": list(map(float, earned)),
        "paid": list(map(float, paid)),
        "total": float(sum(earned)),
    }


def _eligible_tons(facts: Facts, mistake: Mistake | None) -> list[tuple[Lot, Decimal]]:
    room = {
        mix: (mix.plan_tons + facts.added_plan_tons * (mix.name == "intermediate"))
        * Decimal("1.05")
        for mix in facts.mixes
    }
    eligible = []
    for lot in facts.lots:
        if lot.temporary or lot is facts.removed:
            continue
        tons = lot.logged_tons - (facts.overstated_tons if lot is facts.overstated else 0)
        if mistake is not Mistake.UNCAPPED:
            tons = min(tons, room[lot.mix])
        room[lot.mix] -= tons
        eligible.append((lot, tons))
    return eligible


def _adjustment_per_ton(facts: Facts, lot: Lot, mistake: Mistake | None) -> Decimal:
    redesigned = lot.mix.name == "surface" and lot.placed >= facts.redesigned_from
    grade = GRADES[1] if redesigned else lot.mix.grade
    rap_percent = facts.redesigned_rap_percent if redesigned else lot.mix.rap_percent
    indexes = facts.indexes | {
        (each.month, each.grade): each.index
        for each in facts.corrections
        if each.days_after_posting <= 20 or mistake is Mistake.ALL_CORRECTIONS
    }
    replaces = lot is facts.replacement and mistake is not Mistake.OWN_MONTH
    current = indexes[(facts.removed if replaces else lot).placed.month, grade]
    due = facts.completion + timedelta(facts.extension_days)
    if lot.placed > due and mistake is not Mistake.ON_TIME:
        current = min(current, indexes[due.month, grade])
    exempt = lot.mix.name == "base" and mistake is not Mistake.AMENDS_ALL
    amended = lot.placed >= facts.amended_from and not exempt
    payable = _payable(indexes[BASE_MONTH, grade], current, amended=amended)
    return payable * (lot.mix.binder_percent - rap_percent) / 100


def _payable(base: int, current: int, *, amended: bool) -> Decimal:
    difference = Decimal(current - base)
    band = base * Decimal("0.08" if amended else "0.05")
    require(abs(difference) != band)
    if abs(difference) < band:
        return Decimal(0)
    return difference if amended else difference - band.copy_sign(difference)


def _sources(rng: random.Random, facts: Facts) -> Sources:
    posted = {month: date(facts.opened.year, month, POSTING_DAY) for month, _ in facts.indexes}
    indexes = [
        (month_year(day), us_date(day), *(facts.indexes[month, grade] for grade in GRADES))
        for month, day in posted.items()
    ]
    mixes = [(m.name, m.grade, m.binder_percent, m.rap_percent, m.plan_tons) for m in facts.mixes]
    remarks = ("", "", "", "northbound", "southbound", "night work", "next to temporary barrier")
    lots = [
        (
            lot.number,
            us_date(lot.placed),
            lot.mix.name,
            lot.logged_tons,
            "temporary pavement for crossover" if lot.temporary else rng.choice(remarks),
        )
        for lot in facts.lots
    ]
    return sources_beside(
        __file__,
        agency=agency(rng),
        contract=contract_number(rng),
        opened=long_date(facts.opened),
        completion=long_date(facts.completion),
        minimum=money(facts.minimum_payment, 0),
        mixes=fixed_table(("Mix", "Grade", "Total binder %", "From RAP %", "Plan tons"), mixes),
        indexes=fixed_table(("Month", "Posted", *GRADES), indexes),
        corrections=paragraphs(
            f"Correction published {long_date(posted[c.month] + timedelta(c.days_after_posting))}: "
            f"the {c.grade} index for {month_year(posted[c.month])} should read {c.index}."
            for c in sorted(facts.corrections, key=lambda correction: correction.month)
        ),
        lots=csv_text(("Lot", "Placed", "Mix", "Tons", "Remarks"), lots),
        letters=paragraphs(f"{long_date(day)}. {text}" for day, text in sorted(_letters(facts))),
    )


def _letters(facts: Facts) -> list[tuple[date, str]]:
    def about(lot: Lot, days_later: int, text: str) -> tuple[date, str]:
        return lot.placed + timedelta(days_later), text.format(long_date(lot.placed))

    failed = "Cores from the mix placed on {} failed. That lot is to be removed."
    return [
        about(facts.removed, 4, failed),
        about(facts.reprieved, 3, failed),
        about(
            facts.reprieved,
            17,
            "On appeal, the referee's cores from the mix placed on {} passed. It stays in place.",
        ),
        about(
            facts.discounted,
            6,
            "The mix placed on {} was low in density. We considered its removal, but accept it at "
            "85 percent of the unit price.",
        ),
        about(
            facts.overstated,
            9,
            f"Tickets for {facts.overstated_tons} tons were entered twice on {{}}, so the log "
            "overstates that day's lot by as much.",
        ),
        about(
            facts.replacement,
            1,
            f"The paving of {{}} was the replacement for Lot {facts.removed.number}, now removed.",
        ),
        (
            facts.redesigned_from - timedelta(5),
            "A new design is approved for surface mix placed on or after "
            f"{long_date(facts.redesigned_from)}. The grade becomes {GRADES[1]}, and the binder "
            f"from RAP falls to {facts.redesigned_rap_percent} percent. Total binder is unchanged.",
        ),
        (
            facts.amended_from - timedelta(8),
            "A change order is executed. For lots placed on or after "
            f"{long_date(facts.amended_from)}"
            ", paragraph 3 is replaced: there is no adjustment while the current index is within 8 "
            "percent of the base, but beyond that the whole difference is adjusted. The base mix, "
            "whose binder was bought ahead, stays under the original paragraph 3.",
        ),
        (
            facts.completion - timedelta(12),
            f"The Contractor asks for {facts.extension_days + 25} more calendar days, and for the "
            "plan quantity of base mix to be raised by 1,500 tons.",
        ),
        (
            facts.completion - timedelta(2),
            f"A change order is executed. It extends the completion date by {facts.extension_days} "
            f"calendar days, and adds {facts.added_plan_tons} tons to the plan quantity of "
            "intermediate mix. The Contractor's other requests are denied.",
        ),
    ]
