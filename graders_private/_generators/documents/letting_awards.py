"""Frontier: award a whole letting after a week of letters that change the sealed bids."""

import random
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from fractions import Fraction

from bidbench.authoring.draft import Draft

from .._common import agency, csv_text, firm_aliases, long_date, money, us_date
from .._paperwork import (
    Answer,
    Sources,
    clock,
    draw_solved,
    listed,
    paragraphs,
    reference_solution,
    require,
    rounded,
    sources_beside,
)
from ._letting_facts import Act, Bidder, Call, Facts, Letter, draw

PROMPT = """\
Work out the results of this letting. Answer with one JSON object with these keys:
- awards: a list, in any order, with one {"call": integer, "bidder": name, "amount": contract \
amount in dollars, "eligible_bids": how many bids were eligible at the call's turn} for each call \
that is awarded.
- not_awarded: a list, in any order, of the numbers of the other calls. It may be empty.
- void_letters: a list, in any order, of the file numbers, as integers, of the letters that are \
void under rule 2, as amended."""

PRICE_ACTS = (Act.DEDUCT, Act.ADD, Act.PERCENT, Act.REPLACE, Act.CONDITIONAL)
WORDING = {
    Act.DEDUCT: (
        "A better aggregate quote lets us take {dollars} off our bid on {call}.",
        "Please lower our price for {call} by {dollars}.",
        "Trucking came in under budget, so our figure for {call} comes down by {dollars}.",
    ),
    Act.ADD: (
        "We left out the flagging on {call}. Please add {dollars}.",
        "A supplier has taken back its discount, so our price for {call} goes up by {dollars}.",
    ),
    Act.PERCENT: (
        "Reduce our bid on {call} by {percent} percent.",
        "Having walked the site again, we can shave {percent} percent from {call}.",
    ),
    Act.REPLACE: (
        "In place of our earlier changes to {call}, deduct {dollars} from the sealed figure.",
        "On {call}, replace whatever changes we have sent with a single cut of {dollars}.",
    ),
    Act.DISCLOSE: (
        "Please lower our price for {call} by {dollars}, so that the whole comes to {total}.",
        "Take {dollars} off our bid on {call}. By our figures that leaves it at {total}.",
    ),
    Act.CONDITIONAL: (
        "Should we win {other}, take {dollars} off our bid on {call}.",
        "We can do {call} for {dollars} less, provided that we are awarded {other}.",
    ),
    Act.WITHDRAW: (
        "We withdraw our bid on {call}.",
        "Our crews are committed, and we no longer wish to be considered for {call}.",
    ),
    Act.CANCEL: (
        "Please disregard our letter stamped {target} in its entirety.",
        "The letter from us that you stamped {target} was sent in error, and we cancel it.",
    ),
    Act.LIMIT: ("Our surety will bond no more than {amount} of the calls, so that is our limit.",),
    Act.APPOINT: (
        "I appoint {agent} our agent for this letting.",
        "While I am travelling, and afterwards, {agent} is appointed to act as our agent.",
    ),
    Act.REVOKE: ("Any appointment of {agent} as our agent is revoked.",),
}


class Mistake(StrEnum):
    CALL_ORDER = "awards in order of call number"
    FIXED_CAPACITY = "does not charge awards against capacity"
    NO_PREFERENCE = "ignores the resident preference"
    NO_CANCELLING = "keeps cancelled letters"
    NO_CONDITIONS = "leaves out conditional deductions"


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
            "unordered": ["awards", "not_awarded", "void_letters"],
            "aliases": {"awards.*.bidder": firm_aliases(each.name for each in facts.bidders)},
        },
        solution=reference_solution(__file__),
        wrong=wrong,
    )


def _solve(facts: Facts, mistake: Mistake | None) -> Answer:
    valid = _valid_letters(facts)
    live = valid if mistake is Mistake.NO_CANCELLING else _uncancelled(valid)
    in_turn = sorted(facts.calls, key=lambda call: (call.deadline, call.number))
    won: list[Offer] = []
    counts: dict[int, int] = {}
    for call in facts.calls if mistake is Mistake.CALL_ORDER else in_turn:
        offers = [
            offer
            for bidder in facts.bidders
            if (offer := _offer(facts, call, bidder, live, won, mistake))
        ]
        counts[call.number] = len(offers)
        if selected := _selected(facts, offers, mistake):
            won.append(selected)
    awards = {offer.call.number: offer for offer in won}
    return {
        "awards": [
            {"call": n, "bidder": o.bidder.name, "amount": o.amount, "eligible_bids": counts[n]}
            for n, o in sorted(awards.items())
        ],
        "not_awarded": sorted(counts.keys() - awards.keys()),
        "void_letters": sorted({e.number for e in facts.letters} - {e.number for e in valid}),
    }


def _valid_letters(facts: Facts) -> list[Letter]:
    valid, has_agent = [], dict[str, bool]()
    for letter in facts.letters:
        in_time = letter.stamped <= (letter.call.deadline if letter.call else facts.deadline)
        delegated = has_agent.get(letter.bidder.name, False) and letter.act in PRICE_ACTS
        signed = delegated or not letter.by_agent
        if in_time and signed and _accepted(facts, letter) and letter.act is not Act.DISCLOSE:
            valid.append(letter)
            if letter.act in (Act.APPOINT, Act.REVOKE):
                has_agent[letter.bidder.name] = letter.act is Act.APPOINT
    return valid


def _accepted(facts: Facts, letter: Letter) -> bool:
    if letter.channel == "email":
        return letter.stamped.date() >= facts.email_from and letter.act is not Act.WITHDRAW
    if letter.channel == "fax":
        return letter.stamped.date() < facts.fax_until or letter.act is Act.CANCEL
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
        amount -= sum(letter.amount for letter in letters if letter.if_won in wins)
    awarded = 0 if mistake is Mistake.FIXED_CAPACITY else sum(wins.values())
    fits = amount <= bidder.rating - bidder.uncompleted - awarded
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
    calls = [
        (
            call.number,
            call.work.capitalize(),
            "state-funded" if call.state_funded and call is not defunded else "federal-aid",
            call.estimate,
        )
        for call in facts.calls
    ]
    register = [
        (b.name, b.officer, "resident" if b.resident else "nonresident", b.rating, b.uncompleted)
        for b in facts.bidders
    ]
    filed = sorted(facts.letters, key=lambda letter: (letter.bidder.name, letter.number))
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
        calls=csv_text(("Call", "Job", "Funding", "Engineer's estimate"), calls),
        register=csv_text(
            ("Bidder", "Officer", "Residence", "Rating", "Uncompleted work"), register
        ),
        bids=csv_text(
            ("Call", "Bidder", "Sealed bid"),
            [(call.number, bidder.name, amount) for (call, bidder), amount in facts.sealed.items()],
        ),
        letters=paragraphs(_letter_text(rng, facts, letter) for letter in filed),
    )


def _letter_text(rng: random.Random, facts: Facts, letter: Letter) -> str:
    def named(call: Call | None) -> str | None:
        return rng.choice((f"Call {call.number}", f"the {call.work} job")) if call else None

    target = next((each for each in facts.letters if each.number == letter.cancels), None)
    sealed = facts.sealed[letter.call, letter.bidder] if letter.call else 0
    body = rng.choice(WORDING[letter.act]).format(
        call=named(letter.call),
        other=named(letter.if_won),
        amount=letter.amount,
        dollars=money(letter.amount, 0),
        percent=letter.amount / 10,
        total=money(sealed - letter.amount, 0),
        target=target and _stamp(target),
        agent=letter.bidder.agent,
    )
    in_transit = letter.channel == "courier" and not target
    written = letter.stamped - timedelta(rng.randint(0, 2) if in_transit else 0)
    signer = letter.bidder.agent if letter.by_agent else letter.bidder.officer
    return (
        f"File {letter.number}. From {letter.bidder.name}, dated {long_date(written)}.\n"
        f'"{body}" Signed, {signer}.\n[Received by {letter.channel}, {_stamp(letter)}]'
    )


def _stamp(letter: Letter) -> str:
    return f"{us_date(letter.stamped)} at {clock(letter.stamped.hour * 60 + letter.stamped.minute)}"
