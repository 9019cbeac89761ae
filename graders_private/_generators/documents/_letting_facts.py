"""The calls, bidders and letters of the letting-awards case, drawn at random."""

import random
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum, auto

from .._common import draw_date, firms, people

CALL_COUNT = 10
BIDDER_COUNT = 7
BIDS_PER_CALL = 5
CHANNELS = ("hand", "courier", "fax", "email")
WORKS = (
    "bridge deck", "resurfacing", "roundabout", "culvert", "guardrail",
    "signal", "slide repair", "rest area", "interchange", "widening",
)  # fmt: skip


class Act(StrEnum):
    DEDUCT = auto()
    ADD = auto()
    PERCENT = auto()
    REPLACE = auto()
    DISCLOSE = auto()
    CONDITIONAL = auto()
    WITHDRAW = auto()
    CANCEL = auto()
    LIMIT = auto()
    APPOINT = auto()
    REVOKE = auto()


BID_ACTS = {
    Act.DEDUCT: 8,
    Act.ADD: 3,
    Act.PERCENT: 6,
    Act.REPLACE: 3,
    Act.DISCLOSE: 1,
    Act.CONDITIONAL: 4,
    Act.WITHDRAW: 2,
}


@dataclass(frozen=True)
class Call:
    number: int
    work: str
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


@dataclass(frozen=True)
class Letter:
    """`amount` is dollars, tenths of a percent or a count of calls, as the act needs."""

    number: int
    bidder: Bidder
    stamped: datetime
    channel: str
    by_agent: bool
    act: Act
    call: Call | None = None
    amount: int = 0
    if_won: Call | None = None
    cancels: int | None = None


@dataclass(frozen=True)
class Facts:
    deadline: datetime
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
    postponed = rng.sample(range(1, CALL_COUNT - 2), 3)
    calls = [
        Call(
            number=number,
            work=work,
            estimate=rng.randint(900, 2800) * 1000,
            state_funded=rng.random() < 0.6,
            deadline=deadline + timedelta(hours=4 * (number in postponed)),
        )
        for number, work in enumerate(rng.sample(WORKS, CALL_COUNT), 1)
    ]
    bidders = _bidders(rng)
    sealed = {}
    for call in calls:
        level = call.estimate * rng.choice((0.94, 0.98, 1.02, 1.12))
        for bidder in rng.sample(bidders, BIDS_PER_CALL):
            sealed[call, bidder] = round(level * rng.uniform(1, 1.05))
    numbers = rng.sample(range(101, 400), 200)
    letters = [
        letter
        for bidder in bidders
        for letter in _letters(
            rng, bidder, [c for c, b in sealed if b is bidder], deadline, numbers
        )
    ]
    return Facts(
        deadline=deadline,
        email_from=deadline.date() - timedelta(3),
        fax_until=deadline.date() - timedelta(1),
        preference_percent=rng.choice((2, 3)),
        preference_cap=rng.randint(7, 10) * 5000,
        calls=calls,
        bidders=bidders,
        sealed=sealed,
        letters=sorted(letters, key=lambda letter: letter.stamped),
    )


def _bidders(rng: random.Random) -> list[Bidder]:
    signers, bidders = people(rng, 2 * BIDDER_COUNT), []
    for index, name in enumerate(firms(rng, BIDDER_COUNT)):
        busy, free = rng.randint(2000, 9000) * 1000, rng.randint(2400, 6000) * 1000
        rating = (busy + free) // 100_000 * 100_000
        bidders.append(Bidder(name, signers.pop(), signers.pop(), index % 2 == 0, rating, busy))
    return bidders


def _letters(
    rng: random.Random, bidder: Bidder, calls: list[Call], deadline: datetime, numbers: list[int]
) -> list[Letter]:
    if len(calls) < 3:
        return []
    stamps = iter(_stamps(rng, deadline))

    def letter(act: Act) -> Letter:
        channel = rng.choices(CHANNELS, (3, 3, 2, 2))[0]
        by_agent = act not in (Act.APPOINT, Act.REVOKE) and rng.random() < 0.25
        return Letter(numbers.pop(), bidder, next(stamps), channel, by_agent, act)

    def on_a_bid(call: Call) -> Letter:
        act = rng.choices(list(BID_ACTS), list(BID_ACTS.values()))[0]
        amount = rng.randint(8, 45) if act is Act.PERCENT else rng.randint(120, 850) * 100
        others = [other for other in calls if other is not call]
        if_won = rng.choice(others) if act is Act.CONDITIONAL else None
        return replace(letter(act), call=call, amount=amount, if_won=if_won)

    def cancel(target: Letter) -> Letter:
        return replace(letter(Act.CANCEL), call=target.call, cancels=target.number)

    favourites = rng.sample(calls, 3)
    letters = [letter(Act.APPOINT), *(on_a_bid(call) for call in favourites)]
    letters.append(replace(letter(rng.choice((Act.REVOKE, Act.LIMIT))), amount=rng.randint(1, 2)))
    letters += [on_a_bid(rng.choice(favourites)) for _ in range(2)]
    letters.append(cancel(rng.choice([each for each in letters if each.call])))
    letters.append(cancel(letters[-1]) if rng.random() < 0.5 else on_a_bid(rng.choice(calls)))
    return [*letters, on_a_bid(rng.choice(favourites))]


def _stamps(rng: random.Random, deadline: datetime) -> list[datetime]:
    """Ten office-hour stamps in order: two on each day of the letting's week."""
    return [
        deadline + timedelta(days=-days, minutes=minutes)
        for days in range(4, -1, -1)
        for minutes in sorted(rng.sample(range(-119, 200 if days == 0 else 400, 2), 2))
    ]
