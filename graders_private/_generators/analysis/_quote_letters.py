"""Quotes in their authors' words, and the messages that change them."""

import random
from datetime import datetime
from decimal import Decimal

from .._common import long_date, money, spelled
from .._paperwork import clock, listed, paragraphs
from ._quote_messages import Message, Topic
from ._quotes import Quote, Scope

TRADE_TALK = {
    "clearing": "tree and stump removal",
    "silt fence": "fabric sediment barrier",
    "seeding": "grass",
    "planting": "nursery stock",
    "chain link": "galvanized mesh fencing",
    "guardrail": "W-beam",
    "signs": "sign panels",
    "lighting": "luminaires",
    "rumble strips": "shoulder grooves",
    "striping": "lane paint",
    "milling": "cold planing",
    "curb": "curb and gutter",
    "sidewalk": "concrete walk",
    "underdrain": "perforated pipe",
}
ORDINALS = ("first", "second", "third", "fourth", "fifth")
# For each topic, the wordings for an amount of zero or less, and for one above zero.
WORDING = {
    Topic.UNIT_PRICE: (
        ("Take {rate} off {scope}.", "We were {rate} too high on {scope}; please fix it."),
        ("Put {rate} on {scope}.", "We were {rate} too low on {scope}; please fix it."),
    ),
    Topic.LUMP_SUM: (
        ("Knock {dollars} off the total for {scope}.", "A rebate saves you {dollars} on {scope}."),
        (
            "Our total for {scope} was short by {dollars}.",
            "A lost rebate adds {dollars} to {scope}.",
        ),
    ),
    Topic.PERCENT: (
        (
            "We can come down {n} percent on {scope}.",
            "Use {rest} percent of our price for {scope}.",
        ),
        ("Fuel drives {scope} up {n} percent.", "Use {rest} percent of our price for {scope}."),
    ),
    Topic.TRIPS: ((), ("Any trip that we bill will be {dollars}.",)),
    Topic.TAX: (
        ("We cannot absorb the sales tax after all, so add it.",),
        ("We will absorb the sales tax at our prices.",),
    ),
    Topic.FLAGGING: (
        ("Our flaggers have quit, so we will need yours.",),
        ("We have hired flaggers, and can do without yours.",),
    ),
    Topic.EXTEND: ((), ("We can hold our prices {n} days longer than our quote says.",)),
    Topic.DROP: (
        ("We have no crew for {scope}, so strike it. Any other tied items stay tied.",),
        (),
    ),
    Topic.LIMIT: ((), ("Our surety has raised our limit by {dollars}.",)),
    Topic.SPLIT: ((), ("We will untie our items, but all our unit prices go up {n} percent.",)),
    Topic.FORGET: (
        ("Forget my email of {then}.", "My email of {then} was a mistake: void it."),
        (),
    ),
    Topic.CONFIRM: (("This confirms my call of {then}.", "I stand by my call of {then}."), ()),
}
CHATTER = (
    "I hoped to cut {scope} by {n} percent, but the owner said no.",
    "Last spring we did {scope} for {n} percent less, which I cannot repeat.",
)


def letter(
    rng: random.Random, quote: Quote, scopes: dict[str, Scope], *, helper: str, rival: str | None
) -> str:
    """`helper` does any work that the firm sublets, and `rival` is one it will not work beside."""
    prices = [_price(rng, quote, scopes[name]) for name in quote.prices]
    terms = [rng.choice(options) for options in _usual_terms(quote) + _special_terms(quote, helper)]
    if rival:
        terms.append(f"We are in litigation with {rival}, and will not sign if you also sign them.")
    rng.shuffle(terms)
    closing = rng.choice(
        (
            "Retainage is not to exceed what the owner holds on you.",
            "Staking and utility locates are by others, as usual.",
            "Payment is due 10 days after you are paid; late balances bear 1.5% a month.",
            "We need two weeks' notice to schedule a crew.",
        )
    )
    head = f"QUOTE from {quote.firm}, dated {long_date(quote.dated)}"
    return f"{head}\n{' '.join(prices)}\n{' '.join(terms)} {closing} Ask for {quote.contact}."


def inbox(
    rng: random.Random, messages: list[Message], quotes: list[Quote], scopes: dict[str, Scope]
) -> str:
    blocks = []
    for message in messages:
        quote = quotes[message.place]
        text = _message(rng, message, quote, scopes)
        if rng.random() < 0.2:
            scope = _scope_name(rng, quote, rng.choice(list(quote.prices)))
            text += " " + rng.choice(CHATTER).format(scope=scope, n=rng.randint(3, 9))
        sender = rng.choice((quote.contact, *quote.contact.split()))
        means = "Call" if message.by_phone else "Email"
        blocks.append(f"{long_date(message.at)}, {message.at:%H:%M}. {means} from {sender}: {text}")
    return paragraphs(blocks)


def _message(rng: random.Random, message: Message, quote: Quote, scopes: dict[str, Scope]) -> str:
    size, rate = abs(message.amount), ""
    if scope := scopes.get(message.scope):
        unit, factor = scope.other_unit or (scope.unit, 1)
        rate = f"{money(size / factor)} per {unit}"
    return rng.choice(WORDING[message.topic][message.amount > 0]).format(
        scope=message.scope and _scope_name(rng, quote, message.scope),
        rate=rate,
        dollars=rng.choice((money(size, 0), f"{spelled(int(size))} dollars")),
        n=spelled(int(size)),
        rest=100 + message.amount,
        then=message.about and _then(message.about.at, message.at),
    )


def _scope_name(rng: random.Random, quote: Quote, name: str) -> str:
    place = ORDINALS[list(quote.prices).index(name)]
    return rng.choice((f"the {name}", f"the {TRADE_TALK[name]}", f"the {place} item we quoted"))


def _then(then: datetime, now: datetime) -> str:
    day = "today" if then.day == now.day else "yesterday"
    return f"{clock(then.hour * 60 + then.minute)} {day}"


def _price(rng: random.Random, quote: Quote, scope: Scope) -> str:
    unit, factor = scope.unit, Decimal(1)
    if scope.other_unit and scope.name in quote.quoted_in_other_unit:
        unit, factor = scope.other_unit
    price = f"{money(quote.prices[scope.name] / factor)} per {unit}"
    return rng.choice(
        (
            f"Our price for {scope.name} is {price}.",
            f"We offer {scope.name} at {price}, complete in place.",
            f"Figure {price} for the {scope.name}.",
        )
    )


def _usual_terms(quote: Quote) -> list[tuple[str, ...]]:
    trip, free = money(quote.trip_price, 0), ("", "one trip", "two trips")[quote.free_trips]
    bond = f"{quote.bond_percent}%"
    return [
        (
            f"Prices cover {free}; each further one is {trip}.",
            f"After {free} we bill {trip} a trip.",
        )
        if free
        else (f"Mobilization is {trip} a trip, from the first.",),
        (f"Good for {quote.valid_days} days.", f"This offer lapses in {quote.valid_days} days."),
        (f"If you want a bond, add {bond}.", f"Our bond rate of {bond} is not in these prices.")
        if quote.bond_percent
        else ("There is no charge for a bond.", "Bond is included."),
        ("Sales tax is included.", "You will see no separate charge for tax.")
        if quote.taxed
        else ("Sales tax is extra.", "We have not figured any tax on materials."),
        ("We bring our own flaggers.", "We will not need your flaggers.")
        if quote.flags
        else ("Flagging is by the prime.", "We assume your flaggers at no cost to us."),
    ]


def _special_terms(quote: Quote, helper: str) -> list[tuple[str, ...]]:
    terms: list[tuple[str, ...]] = []
    off = f"{quote.discount_percent}% off everything you award us"
    if quote.tied == set(quote.prices):
        terms.append(("This quote is all or nothing.", "We want every item or none."))
    elif quote.tied:
        tied = listed(sorted(quote.tied))
        terms.append(
            (f"The {tied} are tied.", f"We will not take one of {tied} without the other.")
        )
    if quote.package:
        terms.append((f"Give us both {listed(sorted(quote.package))} and take {off}.",))
    if quote.volume_dollars:
        terms.append((f"If our work tops {money(quote.volume_dollars, 0)}, take {off}.",))
    if quote.capacity_dollars:
        terms.append((f"We cannot take on more than {money(quote.capacity_dollars, 0)} of work.",))
    for name, percent in quote.sublet_percent.items():
        terms.append((f"{helper} will do {percent}% of the {name} for us.",))
    if quote.certified:
        terms.append(("We are a certified DBE.", "Count us toward your DBE goal."))
    return terms
