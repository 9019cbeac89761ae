"""Two days of emails and calls from the firms that quoted, and the quotes that they leave."""

import random
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum, auto

from .._common import half_up
from ._quotes import Quote, Scope

MESSAGE_COUNT = 130
CUTOFF = datetime(2031, 3, 13, 12)


class Topic(StrEnum):
    UNIT_PRICE = auto()
    LUMP_SUM = auto()
    PERCENT = auto()
    TRIPS = auto()
    TAX = auto()
    FLAGGING = auto()
    EXTEND = auto()
    DROP = auto()
    LIMIT = auto()
    SPLIT = auto()
    FORGET = auto()
    CONFIRM = auto()


@dataclass(frozen=True)
class Message:
    # The place of the sender's quote in the list.
    place: int
    at: datetime
    topic: Topic
    scope: str = ""
    # Negative for a reduction. For tax and flagging, 1 if the firm now provides it.
    amount: Decimal = Decimal()
    by_phone: bool = False
    about: "Message | None" = None


def draw_messages(
    rng: random.Random, quotes: list[Quote], scopes: dict[str, Scope]
) -> list[Message]:
    """In the order received."""
    office_hours = [*range(-28 * 60, -19 * 60), *range(-5 * 60, 0), *range(1, 40)]
    messages: list[Message] = []
    for minutes in sorted(rng.sample(office_hours, MESSAGE_COUNT)):
        place = rng.randrange(len(quotes))
        blank = Message(place, CUTOFF + timedelta(minutes=minutes), Topic.UNIT_PRICE)
        own = [message for message in messages if message.place == place]
        follow_up = _follow_up(rng, blank, own)
        messages.append(follow_up or _change(rng, blank, quotes[place], own, scopes))
    return messages


def amended(quotes: list[Quote], messages: list[Message], scopes: dict[str, Scope]) -> list[Quote]:
    emails = [each for each in messages if each.at <= CUTOFF and not each.by_phone]
    forgotten = [each.about for each in emails if each.topic is Topic.FORGET]
    final = list(quotes)
    for email in emails:
        if email not in forgotten and email.topic is not Topic.FORGET:
            final[email.place] = _amended(final[email.place], email.about or email, scopes)
    return final


def _follow_up(rng: random.Random, blank: Message, own: list[Message]) -> Message | None:
    untouched = [each for each in own if all(other.about is not each for other in own)]
    calls = [each for each in untouched if each.by_phone]
    emails = [each for each in untouched if not each.by_phone and each.topic is not Topic.FORGET]
    if calls and rng.random() < 0.3:
        return replace(blank, topic=Topic.CONFIRM, about=rng.choice(calls))
    if len(emails) > 1 and rng.random() < 0.18:
        return replace(blank, topic=Topic.FORGET, about=rng.choice(emails))
    return None


def _change(
    rng: random.Random, blank: Message, quote: Quote, own: list[Message], scopes: dict[str, Scope]
) -> Message:
    raised = {message.topic for message in own}
    dropped = {message.scope for message in own if message.topic is Topic.DROP}
    scope = scopes[rng.choice([name for name in quote.prices if name not in dropped])]
    price, sign = quote.prices[scope.name], rng.choice((-1, -1, 1))
    per = scope.other_unit[1] if scope.other_unit else 1
    once = {
        Topic.TRIPS: (1, rng.randrange(900, 4500, 50)),
        Topic.TAX: (1, int(not quote.taxed)),
        Topic.FLAGGING: (1, int(not quote.flags)),
        Topic.EXTEND: (12 * (quote.valid_days == 30), rng.randint(6, 14)),
        Topic.DROP: (len(quote.prices) > 3, 0),
        Topic.LIMIT: (3 * bool(quote.capacity_dollars), rng.randrange(40_000, 130_000, 5000)),
        Topic.SPLIT: (2 * bool(quote.tied), 2),
    }
    options: dict[Topic, tuple[int, Decimal | int]] = {
        Topic.UNIT_PRICE: (
            4,
            sign * half_up(price / per * rng.randint(2, 6) / 100 + Decimal("0.01")) * per,
        ),
        Topic.LUMP_SUM: (3, sign * rng.randrange(1500, 7000, 100)),
        Topic.PERCENT: (4, sign * rng.randint(2, 5)),
        **{topic: option for topic, option in once.items() if topic not in raised},
    }
    topic = rng.choices(list(options), [odds for odds, _ in options.values()])[0]
    by_phone = topic is not Topic.DROP and rng.random() < 0.2
    amount = Decimal(options[topic][1])
    return replace(blank, topic=topic, scope=scope.name, amount=amount, by_phone=by_phone)


def _amended(quote: Quote, message: Message, scopes: dict[str, Scope]) -> Quote:
    name, amount, prices = message.scope, message.amount, dict(quote.prices)
    match message.topic:
        case Topic.UNIT_PRICE if name in prices:
            prices[name] += amount
        case Topic.LUMP_SUM if name in prices:
            prices[name] += amount / scopes[name].quantity
        case Topic.PERCENT if name in prices:
            prices[name] *= 1 + amount / 100
        case Topic.DROP:
            del prices[name]
            quote = replace(quote, tied=quote.tied - {name})
        case Topic.SPLIT:
            prices = {each: price * (1 + amount / 100) for each, price in prices.items()}
            quote = replace(quote, tied=frozenset())
    return {
        Topic.TRIPS: replace(quote, trip_price=int(amount)),
        Topic.TAX: replace(quote, taxed=bool(amount)),
        Topic.FLAGGING: replace(quote, flags=bool(amount)),
        Topic.EXTEND: replace(quote, valid_days=quote.valid_days + int(amount)),
        Topic.LIMIT: replace(quote, capacity_dollars=quote.capacity_dollars + int(amount)),
    }.get(message.topic) or replace(quote, prices=prices)
