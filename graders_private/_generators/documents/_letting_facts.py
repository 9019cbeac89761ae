"""The calls, bidders and letters of the letting-awards case, drawn at random."""

import random
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum, auto

from .._bidding import bid_levels
from .._common import counties, draw_date, firms, people
from .._paperwork import require

CALL_COUNT = 16
BIDDER_COUNT = 10
BIDS_PER_CALL = 6
LETTERS_PER_DAY = 5
CHANNELS = ("hand", "courier", "fax", "email")
WORKS = (
    "bridge deck", "resurfacing", "roundabout", "culvert", "guardrail",
    "signal", "slide repair", "rest area", "interchange", "widening",
    "bypass", "overpass", "truck lane", "bike path", "noise wall", "weigh station",
)  # fmt: skip


class Act(StrEnum):
    DEDUCT = auto()
    ADD = auto()
    PERCENT = auto()
    REPLACE = auto()
    DISCLOSE = auto()
    IF_WON = auto()
    IF_LOST = auto()
    WITHDRAW = auto()
    CANCEL = auto()
    LIMIT = auto()
    DOLLAR_LIMIT = auto()
    APPOINT = auto()
    REVOKE = auto()


BID_ACTS = {
    Act.DEDUCT: 16,
    Act.ADD: 8,
    Act.PERCENT: 12,
    Act.REPLACE: 4,
    Act.DISCLOSE: 2,
    Act.IF_WON: 6,
    Act.IF_LOST: 5,
    Act.WITHDRAW: 2,
}


@dataclass(frozen=True)
class Call:
    number: int
    work: str
    county: str
    tons: int
    estimate: int
    state_funded: bool
    deadline: datetime


@dataclass(frozen=True)
class Bidder:
    name: str
    officer: str
    agent: str
    resident: bool
    rating: int
    uncompleted: int
    # The day on which the agent takes the officer's place.
    succession: date = date.max


@dataclass(frozen=True)
class Letter:
    """`amount` is dollars, tenths of a percent or a count of calls, as the act needs."""

    number: int
    bidder: Bidder
    received: datetime
    stamped: datetime
    channel: str
    by_agent: bool
    act: Act
    call: Call | None = None
    amount: int = 0
    depends_on: Call | None = None
    cancels: int | None = None
    # Set if the letter gives its amount as a rate, or by way of an earlier letter's sum.
    cents_per_ton: int = 0
    sum_from: int | None = None


@dataclass(frozen=True)
class Clocks:
    deadline: datetime
    email_fast_minutes: int
    counter_slow_minutes: int

    def stamp(self, received: datetime, channel: str) -> datetime:
        if channel == "email":
            return received + timedelta(minutes=self.email_fast_minutes)
        slow = channel != "fax" and received.date() == self.deadline.date()
        return received - timedelta(minutes=self.counter_slow_minutes * slow)


@dataclass(frozen=True)
class Facts:
    deadline: datetime
    clocks: Clocks
    email_from: date
    fax_until: date
    preference_percent: int
    preference_cap: int
    calls: list[Call]
    bidders: list[Bidder]
    sealed: dict[tuple[Call, Bidder], int]
    letters: list[Letter]


def draw(rng: random.Random) -> Facts:
    day = draw_date(rng, date(2031, 2, 1), date(2033, 10, 1))
    deadline = datetime.combine(day + timedelta(4 - day.weekday()), time(10))
    postponed = rng.sample(range(1, CALL_COUNT - 2), 5)
    places = counties(rng, CALL_COUNT)
    clocks = Clocks(deadline, rng.choice((120, 180)), rng.randrange(35, 70, 10))
    calls = [
        Call(
            number=number,
            work=work,
            county=places[number - 1],
            tons=rng.randint(30, 140) * 100,
            estimate=rng.randint(900, 2800) * 1000,
            state_funded=rng.random() < 0.6,
            deadline=deadline + timedelta(hours=4 * (number in postponed)),
        )
        for number, work in enumerate(rng.sample(WORKS, CALL_COUNT), 1)
    ]
    bidders = _bidders(rng, deadline.date())
    sealed = {}
    for call in calls:
        low = call.estimate * rng.uniform(0.85, 1.12)
        levels = bid_levels(rng, BIDS_PER_CALL)
        for bidder, level in zip(rng.sample(bidders, BIDS_PER_CALL), levels, strict=True):
            sealed[call, bidder] = round(low * level)
    numbers = rng.sample(range(101, 900), 300)
    letters = [
        letter
        for bidder in bidders
        for letter in _letters(rng, bidder, [c for c, b in sealed if b is bidder], clocks, numbers)
    ]
    return Facts(
        deadline=deadline,
        clocks=clocks,
        email_from=deadline.date() - timedelta(3),
        fax_until=deadline.date() - timedelta(1),
        preference_percent=rng.choice((2, 3)),
        preference_cap=rng.randint(7, 10) * 5000,
        calls=calls,
        bidders=bidders,
        sealed=sealed,
        letters=sorted(letters, key=lambda letter: letter.received),
    )


def _bidders(rng: random.Random, opening: date) -> list[Bidder]:
    signers, bidders = people(rng, 2 * BIDDER_COUNT), []
    for index, name in enumerate(firms(rng, BIDDER_COUNT)):
        busy, free = rng.randint(2000, 9000) * 1000, rng.randint(3600, 7500) * 1000
        rating = (busy + free) // 100_000 * 100_000
        bidders.append(Bidder(name, signers.pop(), signers.pop(), index % 2 == 0, rating, busy))
    for index in rng.sample(range(BIDDER_COUNT), 2):
        bidders[index] = replace(bidders[index], succession=opening - timedelta(rng.randint(1, 2)))
    return bidders


def _letters(
    rng: random.Random, bidder: Bidder, calls: list[Call], clocks: Clocks, numbers: list[int]
) -> list[Letter]:
    require(len(calls) >= 5)
    favourites = rng.sample(calls, 5)
    fixed = {0: Act.APPOINT, rng.randint(2, 8): rng.choice((Act.LIMIT, Act.DOLLAR_LIMIT))}
    if bidder.succession == date.max and rng.random() < 0.6:
        fixed[rng.randint(9, 18)] = Act.REVOKE
    letters: list[Letter] = []
    for index, received in enumerate(_times(rng, clocks.deadline)):
        drawn = rng.choices(list(BID_ACTS), list(BID_ACTS.values()))[0]
        act = fixed.get(index, Act.CANCEL if index > 5 and rng.random() < 0.2 else drawn)
        channel = rng.choices(CHANNELS, (6, 6, 3, 5))[0]
        agent_odds = 0.7 if received.date() >= bidder.succession else 0.25
        by_agent = act not in (Act.APPOINT, Act.REVOKE) and rng.random() < agent_odds
        stamped = clocks.stamp(received, channel)
        blank = Letter(numbers.pop(), bidder, received, stamped, channel, by_agent, act)
        letters.append(_filled(rng, blank, rng.choice((favourites, calls)), letters))
    # A stamp must name one letter.
    require(len({letter.stamped for letter in letters}) == len(letters))
    return letters


def _filled(rng: random.Random, blank: Letter, calls: list[Call], earlier: list[Letter]) -> Letter:
    match blank.act:
        case Act.APPOINT | Act.REVOKE:
            return blank
        case Act.LIMIT:
            return replace(blank, amount=rng.randint(2, 3))
        case Act.DOLLAR_LIMIT:
            return replace(blank, amount=rng.randint(30, 50) * 100_000)
        case Act.CANCEL:
            never = {Act.APPOINT: 0, Act.REVOKE: 0}
            odds = [(never | {Act.CANCEL: 4}).get(letter.act, 1) for letter in earlier]
            target = rng.choices(earlier, odds)[0]
            return replace(blank, call=target.call, cancels=target.number)
    call, other = rng.sample(calls, 2)
    conditional = blank.act in (Act.IF_WON, Act.IF_LOST)
    letter = replace(blank, call=call, depends_on=other if conditional else None)
    if letter.act is Act.PERCENT:
        return replace(letter, amount=rng.randint(8, 35))
    sums = [e for e in earlier if e.act in (Act.DEDUCT, Act.ADD) and not e.cents_per_ton]
    sums = [each for each in sums if each.sum_from is None]
    form = rng.random() if letter.act is not Act.DISCLOSE else 1
    if form < 0.2:
        cents = rng.randrange(85, 500, 5)
        return replace(letter, amount=cents * call.tons // 100, cents_per_ton=cents)
    if form < 0.45 and sums:
        source = rng.choice(sums)
        amount = source.amount * rng.choice((1, 2, 4)) // 2
        return replace(letter, amount=amount, sum_from=source.number)
    return replace(letter, amount=rng.randint(80, 520) * 100)


def _times(rng: random.Random, deadline: datetime) -> list[datetime]:
    """Times in office hours through the letting's week, in order, and none on a deadline."""
    return [
        deadline + timedelta(days=-days, minutes=minutes)
        for days in range(4, -1, -1)
        for minutes in sorted(
            rng.sample(range(-119, 280 if days == 0 else 400, 2), LETTERS_PER_DAY - (days > 1))
        )
    ]
