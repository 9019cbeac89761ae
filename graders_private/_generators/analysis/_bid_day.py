"""Bid forms, and the messages that bidders send on bid day to change them."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from .._common import money

BASE = "the base bid"
ADDITIVES = tuple(f"Additive {letter}" for letter in "ABCDEF")
DEADLINE_MINUTE = 14 * 60


@dataclass(frozen=True)
class Form:
    firm: str
    officer: str
    estimator: str
    # An additive that is not bid has no entry.
    prices: dict[str, int]
    acknowledged: frozenset[int]


@dataclass(frozen=True)
class Offer:
    """A deduction from any package that has one additive and has, or lacks, another."""

    dollars: int
    additive: str
    other: str
    with_other: bool

    def applies(self, selected: list[str]) -> bool:
        return self.additive in selected and (self.other in selected) == self.with_other


@dataclass(frozen=True)
class Act:
    """What a message says, and what it does if it counts."""

    text: str
    dollars: dict[str, int] = field(default_factory=dict)
    percent_off: dict[str, int] = field(default_factory=dict)
    offer: Offer | None = None
    reveals_price: bool = False
    acknowledges: int | None = None
    delegates: bool = False
    cancels: bool = False
    withdraws: bool = False


@dataclass(frozen=True)
class Message:
    firm: str
    signer: str
    minute: int
    by_portal: bool
    acts: tuple[Act, ...]


@dataclass(frozen=True)
class Writer:
    """Words one bidder's changes."""

    rng: random.Random
    form: Form

    def line(self) -> str:
        return self.rng.choice([BASE, *(line for line, price in self.form.prices.items() if price)])

    def amount(self, line: str) -> int:
        return self.rng.randrange(*((8000, 42000) if line == BASE else (2000, 12000)), 100)

    def deduct(self, line: str | None = None) -> Act:
        line = line or self.line()
        amount = self.amount(line)
        texts = (
            "Deduct {amount} from {line}.",
            "A late pipe quote lets us come down {amount} on {line}.",
            "We were {amount} too high on {line}; please correct it.",
        )
        return Act(self._say(texts, line, amount), {line: -amount})

    def add(self, line: str | None = None) -> Act:
        line = line or self.line()
        amount = self.amount(line)
        texts = (
            "Add {amount} to {line}.",
            "Our supplier has withdrawn a {amount} discount on {line}, and we pass that cost on.",
            "We were {amount} too low on {line}; please correct it.",
        )
        return Act(self._say(texts, line, amount), {line: amount})

    def percent(self, line: str) -> Act:
        percent = self.rng.randint(1, 3)
        texts = (f"Take {percent}% off {line}.", f"We cut {line} by {percent} percent.")
        return Act(self.rng.choice(texts), percent_off={line: percent})

    def shift(self) -> Act:
        additive = self.rng.choice([a for a in ADDITIVES if self.form.prices.get(a)])
        giver, taker = self.rng.sample((BASE, additive), 2)
        amount = self.rng.randrange(9000, 28000, 100)
        texts = (
            f"Move {money(amount, 0)} of overhead out of {giver} and into {taker}.",
            f"Charge {taker} with {money(amount, 0)} that we carried by mistake in {giver}, "
            "which falls to match.",
        )
        return Act(self.rng.choice(texts), {giver: -amount, taker: amount})

    def offer(self) -> Act:
        one, other = self.rng.sample([a for a in ADDITIVES if a in self.form.prices], 2)
        offer = Offer(self.rng.randrange(12000, 38000, 100), one, other, self.rng.random() < 0.6)
        amount = money(offer.dollars, 0)
        text = (
            f"If {one} and {other} are both awarded, take {amount} off our total."
            if offer.with_other
            else f"Take {amount} off our total if you award {one}, unless you also award {other}."
        )
        return Act(text, offer=offer)

    def restate(self, line: str) -> Act:
        cut = self.amount(line)
        texts = (
            "Our price for {line} should now read {amount}.",
            "We will do {line} for {amount}.",
        )
        text = self._say(texts, line, self.form.prices[line] - cut)
        return Act(text, {line: -cut}, reveals_price=True)

    def acknowledge(self, addendum: int) -> Act:
        texts = (
            f"We acknowledge Addendum {addendum}.",
            f"Receipt of Addendum {addendum} is noted.",
        )
        return Act(self.rng.choice(texts), acknowledges=addendum)

    def delegate(self) -> Act:
        return Act(f"{self.form.estimator} is authorized to sign for us.", delegates=True)

    def cancel(self) -> Act:
        texts = ("Please disregard our last message.", "Our previous message is canceled.")
        return Act(self.rng.choice(texts), cancels=True)

    def withdraw(self) -> Act:
        return Act("We have found an error and withdraw our bid.", withdraws=True)

    def _say(self, texts: tuple[str, ...], line: str, amount: int) -> str:
        return self.rng.choice(texts).format(line=line, amount=money(amount, 0))


# Each message of a story: whether the officer signs it, and what it says.
Story = list[tuple[bool, tuple[Act, ...]]]


def _late_cut(w: Writer) -> Story:
    return [
        (True, (w.deduct(BASE), w.add())),
        (True, (w.percent(BASE), w.offer())),
        (True, (w.deduct(),)),
    ]


def _delegation(w: Writer) -> Story:
    return [
        (False, (w.deduct(),)),
        (True, (w.delegate(), w.add(BASE))),
        (False, (w.shift(), w.percent(BASE))),
        (False, (w.deduct(),)),
    ]


def _cancellation(w: Writer) -> Story:
    return [
        (True, (w.deduct(), w.acknowledge(2))),
        (True, (w.shift(), w.offer())),
        (False, (w.cancel(),)),
        (True, (w.add(),)),
        (True, (w.cancel(), w.deduct())),
    ]


def _lost_acknowledgment(w: Writer) -> Story:
    spoiled: Story = [(True, (w.acknowledge(2), w.restate(w.line()))), (True, (w.deduct(),))]
    canceled: Story = [(True, (w.deduct(), w.acknowledge(2))), (True, (w.cancel(), w.deduct()))]
    kept: Story = [(True, (w.acknowledge(2),)), (True, (w.add(),)), (True, (w.cancel(),))]
    return w.rng.choice((spoiled, canceled, kept))


def _revealed_price(w: Writer) -> Story:
    return [
        (True, (w.add(), w.offer())),
        (True, (w.deduct(BASE),)),
        (True, (w.shift(), w.restate(ADDITIVES[0]))),
        (True, (w.cancel(),)),
    ]


def _thin_security(w: Writer) -> Story:
    return [(True, (w.add(BASE),)), (True, (w.shift(), w.offer())), (True, (w.deduct(BASE),))]


def _withdrawal(w: Writer) -> Story:
    story: Story = [(True, (w.shift(),)), (w.rng.random() < 0.7, (w.withdraw(),))]
    return [*story, (w.rng.random() < 0.6, (w.cancel(), w.add()))]


def _canceled_delegation(w: Writer) -> Story:
    return [
        (True, (w.delegate(),)),
        (True, (w.cancel(), w.offer())),
        (False, (w.deduct(),)),
        (True, (w.percent(BASE), w.shift())),
    ]


@dataclass(frozen=True)
class Role:
    story: Callable[[Writer], Story]
    unacknowledged: int | None = None
    ends_late: bool = False
    pays_by_check: bool = False
    skips_additive: bool = False


ROLES = (
    Role(_late_cut, ends_late=True),
    Role(_delegation, skips_additive=True),
    Role(_cancellation, unacknowledged=2),
    Role(_lost_acknowledgment, unacknowledged=2),
    Role(_revealed_price, unacknowledged=1),
    Role(_thin_security, pays_by_check=True),
    Role(_withdrawal, skips_additive=True),
    Role(_canceled_delegation),
)


def draw_messages(rng: random.Random, form: Form, role: Role) -> list[Message]:
    story = role.story(Writer(rng, form))
    minutes = sorted(rng.sample(range(8 * 60 + 30, DEADLINE_MINUTE - 1, 7), len(story)))
    if role.ends_late:
        minutes[-1] = DEADLINE_MINUTE + rng.randint(1, 4)
    return [
        Message(
            form.firm, form.officer if officer else form.estimator, at, rng.random() < 0.5, acts
        )
        for at, (officer, acts) in zip(minutes, story, strict=True)
    ]
