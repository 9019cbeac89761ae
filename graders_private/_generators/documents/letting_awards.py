"""Frontier: award a whole letting after a week of letters that change the sealed bids."""

import random
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from fractions import Fraction

from bidbench.authoring.draft import Draft

from .._common import agency, csv_text, firm_aliases, long_date, money, spelled
from .._paperwork import (
    Answer,
    Sources,
    draw_solved,
    listed,
    paragraphs,
    reference_solution,
    require,
    rounded,
    sources_beside,
)
from ._letting_facts import Act, Bidder, Call, Facts, Letter, draw
from ._letting_letters import letter_text

PROMPT = """\
Work out the results of this letting. Answer with one JSON object with these keys:
- calls: a list, in any order, with one object for every call, holding call (its number), \
eligible_bids (how many bids were eligible at the call's turn) and eligible_total (the sum of \
those bids as they then stood, in dollars, or 0 if there were none).
- awards: a list, in any order, with one {"call": integer, "bidder": name, "amount": contract \
amount in dollars} for each call that is awarded.
- void_letters: a list, in any order, of the file numbers, as integers, of the letters that are \
void under rule 2, as amended."""

PRICE_ACTS = (Act.DEDUCT, Act.ADD, Act.PERCENT, Act.REPLACE, Act.IF_WON, Act.IF_LOST)


class Mistake(StrEnum):
    CALL_ORDER = "awards in order of call number"
    FIXED_CAPACITY = "does not charge awards against capacity"
    NO_PREFERENCE = "ignores the resident preference"
    NO_CANCELLING = "keeps cancelled letters"
    NO_CONDITIONS = "leaves out conditional deductions"
    STAMPS = "trusts the stamps of faulty clocks"
    OLD_OFFICERS = "misses the changes of officer"


@dataclass(frozen=True)
class Offer:
    call: Call
    bidder: Bidder
    amount: int


def generate(rng: random.Random) -> Draft:
    facts, expected, wrong = draw_solved(rng, draw, _solve, Mistake)
    return Draft(
        id="doc-letting-awards",
        title="Awards for a letting changed by letter",
        prompt=PROMPT,
        workflow="documents",
        tier="frontier",
        sources=_sources(rng, facts),
        expected=expected,
        rules={
            "unordered": ["awards", "calls", "void_letters"],
            "aliases": {"awards.*.bidder": firm_aliases(each.name for each in facts.bidders)},
        },
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    valid = _valid_letters(facts, mistake)
    live = valid if mistake is Mistake.NO_CANCELLING else _uncancelled(valid)
    in_turn = sorted(facts.calls, key=lambda call: (call.deadline, call.number))
    won: list[Offer] = []
    tabulation: dict[int, list[int]] = {}
    for call in facts.calls if mistake is Mistake.CALL_ORDER else in_turn:
        offers = [
            offer
            for bidder in facts.bidders
            if (offer := _offer(facts, call, bidder, live, won, set(tabulation), mistake))
        ]
        tabulation[call.number] = [offer.amount for offer in offers]
        if selected := _selected(facts, offers, mistake):
            won.append(selected)
    awards = {offer.call.number: offer for offer in won}
    return {
        "calls": [
            {"call": n, "eligible_bids": len(amounts), "eligible_total": sum(amounts)}
            for n, amounts in sorted(tabulation.items())
        ],
        "awards": [
            {"call": n, "bidder": o.bidder.name, "amount": o.amount}
            for n, o in sorted(awards.items())
        ],
        "void_letters": sorted({e.number for e in facts.letters} - {e.number for e in valid}),
    }


def _valid_letters(facts: Facts, mistake: Mistake | None) -> list[Letter]:
    valid, has_agent = [], dict[str, bool]()
    for letter in facts.letters:
        came = letter.stamped if mistake is Mistake.STAMPS else letter.received
        in_time = came <= (letter.call.deadline if letter.call else facts.deadline)
        delegated = has_agent.get(letter.bidder.name, False) and letter.act in PRICE_ACTS
        succeeded = came.date() >= letter.bidder.succession and mistake is not Mistake.OLD_OFFICERS
        signed = letter.by_agent if succeeded else delegated or not letter.by_agent
        if in_time and signed and _accepted(facts, letter) and letter.act is not Act.DISCLOSE:
            valid.append(letter)
            if letter.act in (Act.APPOINT, Act.REVOKE):
                has_agent[letter.bidder.name] = letter.act is Act.APPOINT
    return valid


def _accepted(facts: Facts, letter: Letter) -> bool:
    if letter.channel == "email":
        return letter.received.date() >= facts.email_from and letter.act is not Act.WITHDRAW
    if letter.channel == "fax":
        return letter.received.date() < facts.fax_until or letter.act is Act.CANCEL
    return True


def _uncancelled(letters: list[Letter]) -> list[Letter]:
    cancelled = set[int | None]()
    for letter in reversed(letters):
        if letter.number not in cancelled:
            cancelled.add(letter.cancels)
    return [letter for letter in letters if letter.number not in cancelled]


def _offer(
    facts: Facts,
    call: Call,
    bidder: Bidder,
    live: list[Letter],
    won: list[Offer],
    decided: set[int],
    mistake: Mistake | None,
) -> Offer | None:
    """The bidder's bid on the call as it stands at the call's turn, if it is eligible."""
    sealed = facts.sealed.get((call, bidder))
    own = [letter for letter in live if letter.bidder is bidder]
    letters = [letter for letter in own if letter.call is call]
    wins = {offer.call: offer.amount for offer in won if offer.bidder is bidder}
    at_limit = any(letter.act is Act.LIMIT and len(wins) >= letter.amount for letter in own)
    if sealed is None or at_limit or any(letter.act is Act.WITHDRAW for letter in letters):
        return None
    amount = _changed(sealed, letters)
    if mistake is not Mistake.NO_CONDITIONS:
        amount -= sum(
            letter.amount
            for letter in letters
            if letter.depends_on
            and letter.depends_on.number in decided
            and (letter.depends_on in wins) == (letter.act is Act.IF_WON)
        )
    awarded = 0 if mistake is Mistake.FIXED_CAPACITY else sum(wins.values())
    limits = [letter.amount for letter in own if letter.act is Act.DOLLAR_LIMIT]
    fits = awarded + amount <= min([bidder.rating - bidder.uncompleted, *limits])
    return Offer(call, bidder, amount) if fits else None


def _changed(sealed: int, letters: list[Letter]) -> int:
    amount = sealed
    for letter in letters:
        match letter.act:
            case Act.DEDUCT:
                amount -= letter.amount
            case Act.ADD:
                amount += letter.amount
            case Act.PERCENT:
                amount -= int(rounded(Fraction(amount * letter.amount, 1000), 0))
            case Act.REPLACE:
                amount = sealed - letter.amount
    return amount


def _selected(facts: Facts, offers: list[Offer], mistake: Mistake | None) -> Offer | None:
    if not offers:
        return None
    require(len({offer.amount for offer in offers}) == len(offers))
    ranked = sorted(offers, key=lambda offer: offer.amount)
    chosen = low = ranked[0]
    if low.call.state_funded and mistake is not Mistake.NO_PREFERENCE:
        margin = min(low.amount * facts.preference_percent // 100, facts.preference_cap)
        close = (o for o in ranked if o.bidder.resident and o.amount - low.amount <= margin)
        chosen = next(close, low)
    too_high = chosen.amount * 10 > chosen.call.estimate * 11 and len(offers) < 4
    return None if too_high else chosen


def _sources(rng: random.Random, facts: Facts) -> Sources:
    defunded = rng.choice([call for call in facts.calls if call.state_funded])
    first, second = rng.sample(facts.calls, 2)
    misprinted = {first: second.county, second: first.county}
    remeasured = rng.sample(facts.calls, 4)
    calls = [
        (
            call.number,
            call.work.capitalize(),
            misprinted.get(call, call.county),
            call.tons + (rng.randint(4, 20) * 100 if call in remeasured else 0),
            "state-funded" if call.state_funded and call is not defunded else "federal-aid",
            call.estimate,
        )
        for call in facts.calls
    ]
    successions = [
        f"From the start of {long_date(b.succession)}, {b.agent} is the officer of {b.name}, "
        f"in place of {b.officer}, who from then on has no authority."
        for b in facts.bidders
        if b.succession < date.max
    ]
    register = [
        (b.name, b.officer, "resident" if b.resident else "nonresident", b.rating, b.uncompleted)
        for b in facts.bidders
    ]
    filed = sorted(facts.letters, key=lambda letter: letter.number)
    cabinets = [[e for e in filed if (e.channel in ("hand", "courier")) == n] for n in (1, 0)]
    counter, wire = (paragraphs(letter_text(rng, facts, e) for e in each) for each in cabinets)
    return sources_beside(
        __file__,
        agency=agency(rng),
        opening=long_date(facts.deadline),
        preference=facts.preference_percent,
        preference_cap=money(facts.preference_cap, 0),
        email_from=long_date(facts.email_from),
        fax_until=long_date(facts.fax_until),
        postponed=listed([call.number for call in facts.calls if call.deadline > facts.deadline]),
        defunded=defunded.number,
        calls=csv_text(
            ("Call", "Job", "County", "Asphalt tons", "Funding", "Engineer's estimate"), calls
        ),
        register=csv_text(
            ("Bidder", "Officer", "Residence", "Rating", "Uncompleted work"), register
        ),
        bids=csv_text(
            ("Call", "Bidder", "Sealed bid"),
            [(call.number, bidder.name, amount) for (call, bidder), amount in facts.sealed.items()],
        ),
        transposed=listed(sorted(call.number for call in misprinted)),
        remeasured=listed([f"{call.tons:,} tons on the {call.work} job" for call in remeasured]),
        successions=" ".join(successions),
        email_fast=spelled(facts.clocks.email_fast_minutes // 60),
        counter_slow=facts.clocks.counter_slow_minutes,
        counter=counter,
        wire=wire,
    )
