"""The bidders' letters of the letting-awards case, in their writers' words."""

import random

from .._common import money, short_name, spelled, us_date
from .._paperwork import clock
from ._letting_facts import Act, Call, Facts, Letter

WORDING = {
    Act.DEDUCT: (
        "A better aggregate quote lets us take {dollars} off our bid on {call}.",
        "Please lower our price for {call} by {dollars}.",
        "Trucking came in under budget, so our figure for {call} comes down by {dollars}.",
        "We were too high on {call} by {dollars}; kindly put that right.",
        "Our supplier has added to its rebate, which saves you {dollars} on {call}.",
    ),
    Act.ADD: (
        "We left out the flagging on {call}. Please add {dollars}.",
        "A supplier has taken back its discount, so our price for {call} goes up by {dollars}.",
        "We were too low on {call} by {dollars}; kindly put that right.",
        "The quarry has cut our allotment, and we must put {dollars} on {call}.",
    ),
    Act.PERCENT: (
        "Reduce our bid on {call} by {percent} percent.",
        "Having walked the site again, we can shave {points} basis points from {call}.",
        "For {call} we will take {cents} cents on the dollar of our price as it now stands.",
    ),
    Act.REPLACE: (
        "In place of our earlier changes to {call}, deduct {dollars} from the sealed figure.",
        "On {call}, replace whatever changes we have sent with a single cut of {dollars}.",
        "Start again from the sealed figure on {call}, replacing our changes: take off {dollars}.",
    ),
    Act.DISCLOSE: (
        "Please lower our price for {call} by {dollars}, so that the whole comes to {total}.",
        "Take {dollars} off our bid on {call}. By our figures that leaves it at {total}.",
        "A cut of {dollars} on {call} has us asking {total} in all.",
    ),
    Act.IF_WON: (
        "Should we win {other}, take {dollars} off our bid on {call}.",
        "We can do {call} for less, by {dollars}, provided that we are awarded {other}.",
        "If {other} comes to us, one plant can serve both: deduct {dollars} from {call}.",
    ),
    Act.IF_LOST: (
        "Should we lose {other}, take {dollars} off our bid on {call}.",
        "Deduct {dollars} from {call} in the event that we fail to get {other}.",
        "If {other} does not come to us we will need work, so then cut {call} by {dollars}.",
    ),
    Act.WITHDRAW: (
        "We withdraw our bid on {call}.",
        "Our crews are committed, and we no longer wish to be considered for {call}.",
        "Count us out of the running for {call}.",
    ),
    Act.CANCEL: (
        "Please disregard our letter stamped {target} in its entirety.",
        "The letter from us that you stamped {target} was sent in error, and we cancel it.",
        "Treat what you stamped {target} as never sent.",
    ),
    Act.LIMIT: (
        "Our surety will bond no more than {count} of the calls, so that is our limit.",
        "We can staff only {count} of the calls, so award us no more.",
    ),
    Act.DOLLAR_LIMIT: ("Award us no more than ${millions} million in total at this letting.",),
    Act.APPOINT: (
        "I appoint {agent} our agent for this letting.",
        "While I am travelling, and afterwards, {agent} is appointed to act as our agent.",
    ),
    Act.REVOKE: (
        "Any appointment of {agent} as our agent is revoked.",
        "From now on {agent} no longer speaks for us.",
    ),
}
# Sentences that look like changes and are not.
MUSINGS = (
    "We thought of taking {dollars} off {call}, but decided against it.",
    "Last year we built something like {call} for a total of {total}.",
    "A supplier offered to lower its price on {call} by {dollars} for cash, and we turned it down.",
    "You may have heard that we would withdraw from {call}, but this letter makes no change there.",
)


def letter_text(rng: random.Random, facts: Facts, letter: Letter) -> str:
    earlier = {
        each.number: each
        for each in facts.letters
        if each.bidder is letter.bidder and each.received < letter.received
    }
    sealed = facts.sealed[letter.call, letter.bidder] if letter.call else 0
    body = rng.choice(WORDING[letter.act]).format(
        call=letter.call and _job(rng, letter.call, list(earlier.values())),
        other=letter.depends_on and _job(rng, letter.depends_on, []),
        dollars=_dollars(rng, letter, earlier),
        count=spelled(min(letter.amount, 9)),
        millions=letter.amount / 1_000_000,
        percent=letter.amount / 10,
        points=letter.amount * 10,
        cents=(1000 - letter.amount) / 10,
        total=money(sealed - letter.amount, 0),
        target=letter.cancels and _stamp(earlier[letter.cancels]),
        agent=letter.bidder.agent,
    )
    sentences = [body.replace("..", ".")]
    if _may_muse(facts, letter) and rng.random() < 0.35:
        sentences.insert(rng.randint(0, 1), _musing(rng, facts, letter))
    signer = letter.bidder.agent if letter.by_agent else letter.bidder.officer
    return (
        f'File {letter.number}, from {short_name(letter.bidder.name)}. "{" ".join(sentences)}" '
        f"Signed, {signer}. [By {letter.channel}, stamped {_stamp(letter)}]"
    )


def _may_muse(facts: Facts, letter: Letter) -> bool:
    """A letter that others may cite for its job or its sum names only one of each."""
    lends_sum = any(each.sum_from == letter.number for each in facts.letters)
    return letter.call is not None and not lends_sum and not _citable(letter)


def _citable(letter: Letter) -> bool:
    one_job = letter.act is not Act.CANCEL and letter.depends_on is None
    return one_job and letter.number % 3 != 0


def _musing(rng: random.Random, facts: Facts, letter: Letter) -> str:
    calls = [c for c, bidder in facts.sealed if bidder is letter.bidder and c is not letter.call]
    return rng.choice(MUSINGS).format(
        call=_job(rng, rng.choice(calls), []),
        dollars=money(rng.randint(80, 520) * 100, 0),
        total=money(rng.randint(900, 2800) * 1000, 0),
    )


def _job(rng: random.Random, call: Call, earlier: list[Letter]) -> str:
    same = [each for each in earlier if each.call is call and _citable(each)]
    if same and same[-1] is earlier[-1]:
        return "the job in our last letter"
    if same and rng.random() < 0.7:
        return f"the job in our letter stamped {_stamp(rng.choice(same))}"
    return rng.choice((f"Call {call.number}", f"the {call.work} job", f"the {call.county} work"))


def _dollars(rng: random.Random, letter: Letter, earlier: dict[int, Letter]) -> str:
    if letter.cents_per_ton:
        return f"${letter.cents_per_ton / 100:.2f} a ton"
    if letter.sum_from:
        source = earlier[letter.sum_from]
        share = {1: "half the", 2: "the same", 4: "twice the"}[2 * letter.amount // source.amount]
        joint = "as in" if share == "the same" else "in"
        return f"{share} sum {joint} our letter stamped {_stamp(source)}"
    if letter.act is Act.DOLLAR_LIMIT:
        return ""
    words, thousands = f"{spelled(letter.amount)} dollars", f"${letter.amount / 1000:g} thousand"
    return rng.choice((money(letter.amount, 0), words, words, thousands))


def _stamp(letter: Letter) -> str:
    return f"{us_date(letter.stamped)} at {clock(letter.stamped.hour * 60 + letter.stamped.minute)}"
