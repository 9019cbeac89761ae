"""Each party's share of the cost of concurrent delays, averaged over every order of the events."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from itertools import count, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidbench.authoring.draft import Draft

from .._common import agency, csv_text, money, redraw
from ._case import hard_case

PROMPT = """Apportion the cost of the late finish as the special provision requires. Answer with one
JSON object with the keys owner, contractor and utility: each party's share in dollars, to within
$1."""

PROVISION = """{agency}: Special Provision, Concurrent Delay

1. The baseline schedule is an arrow diagram. An activity runs from its i_node to its j_node, and
starts as soon as every activity that ends at its i_node has finished. Work starts at day 0 at node
1, and the project finishes when all activities have.

2. Each event in the delay register adds its days to the duration of its activity.

3. The cost of a schedule is {rate} for each day by which it finishes after day {deadline}{step}. An
early finish earns nothing.

4. The events are inserted into the baseline one at a time, and each is charged with the rise in
cost that its insertion causes. Since that depends on the order, and no order is fairer than
another, an event's share is the mean of its charge over all possible orders of all the events. A
party's share is the sum of the shares of its events."""

PARTIES = ("owner", "contractor", "utility")
# By level: nodes that several branches start from, branches, and activities in a part of a branch.
_SIZES = ((1, 2, 1), (1, 3, 3), (2, 3, 4), (3, 4, 3), (3, 5, 4))
_WORK = ("Clearing", "Excavation", "Drainage", "Footings", "Walls", "Base", "Paving", "Signals")

# The chance of each number of days, in a row for each point of the integral.
Spread = NDArray[Any]


@dataclass(frozen=True)
class Part:
    """One activity, or two parts in series or side by side."""

    days: int = 0
    events: list[tuple[str, int]] = field(default_factory=list)
    parts: tuple["Part", ...] = ()
    in_series: bool = False

    def length(self, counts: Callable[[str], bool]) -> int:
        if not self.parts:
            return self.days + sum(days for party, days in self.events if counts(party))
        lengths = [part.length(counts) for part in self.parts]
        return sum(lengths) if self.in_series else max(lengths)


@dataclass(frozen=True)
class Network:
    # From the start to each hub.
    hubs: list[Part]
    # The parts from some hubs to a branch's own node, and the part from there to the end.
    branches: list[tuple[dict[int, Part], Part]]
    grace: int
    rate: int
    # The rate doubles after this many days late, if at all.
    doubles_after: int | None

    def finish(self, counts: Callable[[str], bool]) -> int:
        return max(
            self.hubs[hub].length(counts) + part.length(counts) + last.length(counts)
            for feeds, last in self.branches
            for hub, part in feeds.items()
        )

    @property
    def deadline(self) -> int:
        return self.finish(lambda _: False) + self.grace

    def cost(self, finish: Any) -> Any:
        late = np.maximum(0, finish - self.deadline)
        return self.rate * (
            late + (np.maximum(0, late - self.doubles_after) if self.doubles_after else 0)
        )


def generate(rng: random.Random, level: int) -> Draft:
    def attempt(
        rng: random.Random,
    ) -> tuple[Network, dict[str, float], dict[str, dict[str, float]]]:
        network = draw(rng, level)
        whole = network.cost(network.finish(lambda _: True))
        wrong = {
            "inserts each party's events alone": {
                party: float(network.cost(network.finish(party.__eq__))) for party in PARTIES
            },
            "takes each party's events out": {
                party: float(whole - network.cost(network.finish(party.__ne__)))
                for party in PARTIES
            },
        }
        return network, shares(network), wrong

    network, expected, wrong = redraw(
        rng,
        attempt,
        lambda found: (
            min(found[1].values()) > 1000
            and all(abs(one["owner"] - found[1]["owner"]) > 10 for one in found[2].values())
        ),
    )
    return hard_case(
        __file__,
        level,
        PROMPT,
        _documents(rng, network),
        title="Shares of concurrent delay over every order of events",
        tags=["counterfactuals"],
        expected=expected,
        rules={"tolerance": dict.fromkeys(PARTIES, 1)},
        wrong=wrong,
    )


def draw(rng: random.Random, level: int) -> Network:
    hubs, branches, size = _SIZES[level - 1]

    def part(activities: int, days: int, events: int = 1) -> Part:
        if activities == 1:
            own = [(rng.choice(PARTIES), rng.randint(1, 7)) for _ in range(events)]
            return Part(max(1, days - rng.randint(0, 2)), own)
        first, in_series = rng.randint(1, activities - 1), rng.random() < 0.55
        share = days * first // activities
        spans = (share, days - share) if in_series else (days, days)
        return Part(
            parts=(part(first, spans[0]), part(activities - first, spans[1])), in_series=in_series
        )

    return Network(
        hubs=[part(1, 15, 2 if hubs < 3 else 1) for _ in range(hubs)],
        branches=[
            (
                {hub: part(size, 40) for hub in sorted(rng.sample(range(hubs), min(2, hubs)))},
                part(size, 40),
            )
            for _ in range(branches)
        ],
        grace=rng.randint(0, 4),
        rate=rng.randint(65, 140) * 100,
        doubles_after=rng.choice((None, 5, 10)),
    )


def shares(network: Network) -> dict[str, float]:
    """Owen's formula: the mean cost's slope in a party's chance, integrated as all chances rise.

    The integrand is a polynomial, so Gauss's rule is exact, and a complex step gives the slope.
    """
    events = sum(len(part.events) for _, _, part in activities(network))
    points, weights = np.polynomial.legendre.leggauss(events // 2 + 1)
    found = {}
    for party in PARTIES:
        chances = {one: (points + 1) / 2 + 1e-30j * (one == party) for one in PARTIES}
        found[party] = round(float(_mean_cost(network, chances).imag @ weights) / 2e-30, 2)
    return found


def _mean_cost(network: Network, chances: dict[str, Spread]) -> Spread:
    def certain(days: int) -> Spread:
        return _later(np.ones((len(chances["owner"]), 1), complex), days)

    def spread(part: Part) -> Spread:
        if part.parts:
            return reduce(_sum if part.in_series else _longer, map(spread, part.parts))
        result = certain(part.days)
        for party, days in part.events:
            chance = chances[party][:, None]
            result = (
                np.pad(result, ((0, 0), (0, days))) * (1 - chance) + _later(result, days) * chance
            )
        return result

    hubs, total = [spread(hub) for hub in network.hubs], certain(0)[:, 0] * 0
    branches = [
        ({h: spread(p) for h, p in feeds.items()}, spread(last)) for feeds, last in network.branches
    ]
    for times in product(*(np.flatnonzero(hub[0]) for hub in hubs)):
        ends = [
            _sum(reduce(_longer, (_later(one, int(times[h])) for h, one in feeds.items())), last)
            for feeds, last in branches
        ]
        finish = reduce(_longer, ends)
        chance = np.prod([hub[:, time] for hub, time in zip(hubs, times, strict=True)], axis=0)
        total += chance * (finish * network.cost(np.arange(finish.shape[1]))).sum(axis=1)
    return total


def _later(spread: Spread, days: int) -> Spread:
    return np.hstack([np.zeros((len(spread), days)), spread])


def _sum(a: Spread, b: Spread) -> Spread:
    total = np.zeros((len(a), a.shape[1] + b.shape[1] - 1), complex)
    for days in np.flatnonzero(b.any(axis=0)):
        total[:, days : days + a.shape[1]] += a * b[:, days, None]
    return total


def _longer(a: Spread, b: Spread) -> Spread:
    width = max(a.shape[1], b.shape[1])
    a, b = (np.hstack([one, np.zeros((len(one), width - one.shape[1]))]) for one in (a, b))
    longer: Spread = a * b.cumsum(axis=1) + b * (a.cumsum(axis=1) - a)
    return longer


def activities(network: Network) -> list[tuple[int, int, Part]]:
    """Each with its nodes. The start is 1 and the end is 0."""
    nodes, found = count(2), []

    def lay(part: Part, start: int, end: int) -> None:
        if not part.parts:
            found.append((start, end, part))
            return
        middle = next(nodes) if part.in_series else None
        lay(part.parts[0], start, middle or end)
        lay(part.parts[1], middle or start, end)

    hubs = [next(nodes) for _ in network.hubs]
    for node, part in zip(hubs, network.hubs, strict=True):
        lay(part, 1, node)
    for feeds, last in network.branches:
        node = next(nodes)
        for hub, part in feeds.items():
            lay(part, hubs[hub], node)
        lay(last, node, 0)
    used = {start for start, _, _ in found}
    return [one for one in found if one[1] in used or not one[1]]


def _documents(rng: random.Random, network: Network) -> dict[str, str]:
    laid = activities(network)
    inner = sorted({end for _, end, _ in laid} - {0})
    numbers = {1: 1, 0: len(inner) + 2} | dict(zip(rng.sample(inner, len(inner)), count(2)))
    laid.sort(key=lambda one: (numbers[one[0]], numbers[one[1]]))
    schedule = [
        (f"A{n}", rng.choice(_WORK), numbers[start], numbers[end], part.days)
        for n, (start, end, part) in enumerate(laid, 101)
    ]
    events = [
        (f"A{n}", *event) for n, (_, _, part) in enumerate(laid, 101) for event in part.events
    ]
    rng.shuffle(events)
    step = f", and twice that for each day beyond the first {network.doubles_after} late"
    return {
        "provision.txt": PROVISION.format(
            agency=agency(rng),
            rate=money(network.rate, 0),
            deadline=network.deadline,
            step=step if network.doubles_after else "",
        ),
        "baseline.csv": csv_text(("activity", "work", "i_node", "j_node", "days"), schedule),
        "delays.csv": csv_text(
            ("event", "activity", "party", "days"),
            [(f"E{n}", *one) for n, one in enumerate(events, 1)],
        ),
    }
