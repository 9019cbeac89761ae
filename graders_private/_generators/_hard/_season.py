"""The value of a season of lettings, at best and under two tempting policies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

MARKUPS = (6, 10, 15)

Floats = NDArray[np.float64]
# Jobs by number, and for a bid also the number of its markup.
Held = tuple[int, ...]
Bids = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Job:
    name: str
    month: int
    last_month: int
    cost: int
    crews: int
    # In percent, for a hungry and a full market, at each markup.
    chances: list[list[int]]


@dataclass(frozen=True)
class Season:
    jobs: list[Job]
    crews: int
    line: int
    fee: int
    hungry: int
    change: int

    @property
    def months(self) -> int:
        return self.jobs[-1].month

    def in_hand(self, won: Held, month: int) -> Held:
        return tuple(j for j in won if self.jobs[j].last_month >= month)

    def choices(self, month: int, held: Held) -> Iterator[Bids]:
        for markups in product(range(-1, len(MARKUPS)), repeat=2):
            bids = tuple((2 * month - 2 + n, m) for n, m in enumerate(markups) if m >= 0)
            load = [self.jobs[j] for j in (*held, *(j for j, _ in bids))]
            if sum(j.crews for j in load) <= self.crews and sum(j.cost for j in load) <= self.line:
                yield bids

    def results(self, bids: Bids) -> Iterator[tuple[Held, float, float, float]]:
        """The jobs won, the profit, and the chance of that in a hungry and in a full market."""
        for wins in product((False, True), repeat=len(bids)):
            profit, hungry, full = -float(self.fee * len(bids)), 1.0, 1.0
            for (j, m), won in zip(bids, wins, strict=True):
                job = self.jobs[j]
                profit += won * job.cost * MARKUPS[m] / 100
                hungry *= (job.chances[0][m] if won else 100 - job.chances[0][m]) / 100
                full *= (job.chances[1][m] if won else 100 - job.chances[1][m]) / 100
            yield tuple(j for (j, _), w in zip(bids, wins, strict=True) if w), profit, hungry, full


def best_value(season: Season, points: int) -> float:
    """The value is convex in the belief, so interpolating on a grid bounds it from above."""
    grid, change = np.linspace(0, 1, points), season.change / 100

    @cache
    def updates(bids: Bids) -> list[tuple[Held, float, Floats, Floats]]:
        found = []
        for won, profit, hungry, full in season.results(bids):
            chance = grid * hungry + (1 - grid) * full
            found.append((won, profit, chance, change + (1 - 2 * change) * grid * hungry / chance))
        return found

    @cache
    def value(month: int, held: Held) -> Floats:
        best = np.zeros(points)
        for bids in season.choices(month, held) if month <= season.months else ():
            total = np.zeros(points)
            for won, profit, chance, belief in updates(bids):
                later = value(month + 1, season.in_hand(held + won, month + 1))
                total += chance * (profit + np.interp(belief, grid, later))
            best = np.maximum(best, total)
        return best

    return float(np.interp(season.hungry / 100, grid, value(1, ())))


def blind_policy(season: Season, *, greedy: bool) -> tuple[float, dict[str, dict[str, int]]]:
    """A policy that keeps its first belief: its true value, and its bids by month and jobs won."""
    belief, change = season.hungry / 100, season.change / 100
    table: dict[str, dict[str, int]] = {}

    @cache
    def plan(month: int, held: Held) -> tuple[float, Bids]:
        def hoped(bids: Bids) -> float:
            return sum(
                (belief * hungry + (1 - belief) * full)
                * (
                    profit
                    + (0 if greedy else plan(month + 1, season.in_hand(held + won, month + 1))[0])
                )
                for won, profit, hungry, full in season.results(bids)
            )

        if month > season.months:
            return 0, ()
        return max((hoped(bids), bids) for bids in season.choices(month, held))

    def play(month: int, won: Held, hungry: float, full: float) -> float:
        if month > season.months:
            return 0
        bids, total = plan(month, season.in_hand(won, month))[1], 0.0
        key = ",".join([str(month - 1), *(season.jobs[j].name for j in won)])
        table[key] = {season.jobs[j].name: MARKUPS[m] for j, m in bids}
        for more, profit, if_hungry, if_full in season.results(bids):
            a, b = hungry * if_hungry, full * if_full
            total += (a + b) * profit
            total += play(month + 1, won + more, a + (b - a) * change, b + (a - b) * change)
        return total

    return play(1, (), belief, 1 - belief), table
