"""Quotes in their authors' words, and the emails that change them."""

import random
from dataclasses import dataclass, replace
from decimal import Decimal

from .._common import half_up, long_date, money
from .._paperwork import listed
from ._quotes import Quote, Scope


@dataclass(frozen=True)
class Email:
    # The place of the quote in the list, and that quote once the email is applied.
    place: int
    revised: Quote
    text: str
    late: bool = False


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
    return f"{head}\n{' '.join(prices)}\n{' '.join(terms)} {closing}"


def draw_emails(rng: random.Random, quotes: list[Quote], scopes: dict[str, Scope]) -> list[Email]:
    """In the order received. Each revised quote takes in that firm's earlier emails."""
    current = list(quotes)
    emails: list[Email] = []

    def send(place: int, revised: Quote, text: str, *, late: bool = False) -> None:
        emails.append(Email(place, revised, text, late))
        current[place] = revised

    def cut(place: int, *, late: bool = False) -> None:
        quote = current[place]
        name = rng.choice([n for n in quote.prices if n not in quote.quoted_in_other_unit])
        less = half_up(quote.prices[name] * rng.randint(4, 9) / 100)
        text = f"Take {money(less)} per {scopes[name].unit} off our {name} price."
        prices = quote.prices | {name: quote.prices[name] - less}
        send(place, replace(quote, prices=prices), text, late=late)

    for place in (2, 6, 8):
        cut(place)
    extended, still_short = rng.sample((3, 4), 2)
    for place, days in ((extended, 15), (still_short, 5)):
        text = f"We can hold our prices {days} days longer than our quote says."
        send(place, replace(current[place], valid_days=30 + days), text)
    dropped = rng.choice(list(current[0].prices))
    prices = {name: price for name, price in current[0].prices.items() if name != dropped}
    text = f"Our {dropped} crew is booked, so strike that item. The rest still go together."
    send(0, replace(current[0], prices=prices, tied=frozenset(prices)), text)
    send(1, replace(current[1], taxed=True), "We will absorb the sales tax at the prices quoted.")
    more = current[5].capacity_dollars + rng.randrange(40_000, 130_000, 5000)
    text = f"Our surety has raised our limit to {money(more, 0)}."
    send(5, replace(current[5], capacity_dollars=more), text)
    text = "We will split the items that we had tied, but every unit price of ours goes up 2%."
    prices = {name: price * Decimal("1.02") for name, price in current[6].prices.items()}
    send(6, replace(current[6], prices=prices, tied=frozenset()), text)
    text = "Forget the price cut we sent earlier; our supplier backed out."
    send(2, quotes[2], text)
    for place in (7, 1):
        cut(place, late=place == 1)
    return emails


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
