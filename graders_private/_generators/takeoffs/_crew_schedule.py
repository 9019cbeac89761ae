"""The cheapest way to send one crew through several sites. Days count from notice to proceed."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

NEAR_MILES = 12
Costs = NDArray[np.float64]


@dataclass(frozen=True)
class Site:
    number: int
    milepost: int
    dig_days: int
    set_days: int
    backfill_days: int
    weekday_charge: int
    weekend_charge: int
    rapid_premium: int
    first_start: int
    first_set: int
    no_closure: tuple[range, ...]
    no_stream_work: tuple[range, ...]
    after: int | None
    not_straight_after: int | None


@dataclass(frozen=True)
class Problem:
    sites: tuple[Site, ...]
    working_days: tuple[int, ...]
    weekend_days: frozenset[int]
    cure_days: dict[str, int]
    overhead_per_day: int
    move_per_mile: int
    completion_day: int
    damages_per_day: int


@dataclass(frozen=True)
class Visit:
    site: Site
    grout: str
    start: int
    finish: int
    # The index of the first working day after the finish.
    free: int
    cost: int


@dataclass(frozen=True)
class Plan:
    cost: int
    visits: tuple[Visit, ...]
    tied: bool = False


class Planner:
    """Dynamic programming, backward, over the sites still to build and the working day.

    Without `hold_starts`, a site begins on the first day that it can.
    """

    def __init__(self, problem: Problem, *, hold_starts: bool) -> None:
        self._problem, self._hold_starts = problem, hold_starts
        self._day_count = len(problem.working_days)
        self._visits = {
            site.number: [visits_by_start(problem, site, grout) for grout in problem.cure_days]
            for site in problem.sites
        }
        self._columns = {n: list(map(self._columns_of, each)) for n, each in self._visits.items()}
        self._cost_after = cache(self._costs_after)
        self._cost_from = cache(self._costs_from)

    def cheapest(self) -> Plan | None:
        left = frozenset(self._visits)
        visits: list[Visit] = []
        totals, tied = [], False
        while left:
            options = sorted(self._options(left, visits[-1] if visits else None), key=_preference)
            if not options or options[0][0] == math.inf:
                return None
            tied |= any(_preference(other) == _preference(options[0]) for other in options[1:2])
            totals.append(options[0][0])
            visits.append(options[0][1])
            left -= {visits[-1].site.number}
        return Plan(int(totals[0]), tuple(visits), tied)

    def _options(self, left: frozenset[int], last: Visit | None) -> Iterator[tuple[float, Visit]]:
        """Each visit that may come next, with the least cost from the move to it onward."""
        for site, move_days, move_cost in self._moves(left, last.site.number if last else None):
            after = self._cost_after(left - {site.number}, site.number)
            for by_start in self._visits[site.number]:
                possible = [v for v in by_start[(last.free if last else 0) + move_days :] if v]
                for visit in possible if self._hold_starts else possible[:1]:
                    yield move_cost + visit.cost + after[visit.free], visit

    def _moves(self, left: frozenset[int], last: int | None) -> Iterator[tuple[Site, int, int]]:
        """Each site that may come next, and the days and cost of moving there."""
        for site in self._problem.sites:
            if site.number not in left or site.after in left:
                continue
            if last is None:
                yield site, 0, 0
            elif site.not_straight_after != last:
                miles = abs(site.milepost - self._problem.sites[last - 1].milepost)
                yield site, 1 if miles <= NEAR_MILES else 2, miles * self._problem.move_per_mile

    def _columns_of(self, by_start: list[Visit | None]) -> tuple[Costs, NDArray[np.intp]]:
        """The cost of each start day's visit, and the day on which it frees the crew."""
        visits = list(by_start)
        if not self._hold_starts:
            for first in reversed(range(len(visits) - 1)):
                visits[first] = visits[first] or visits[first + 1]
        costs = np.array([visit.cost if visit else math.inf for visit in visits])
        return costs, np.array([visit.free if visit else 0 for visit in visits])

    def _costs_after(self, left: frozenset[int], last: int) -> Costs:
        """The least remaining cost, by the working day on which the crew is free of `last`."""
        if not left:
            finishes = (_time_cost(self._problem, day) for day in self._problem.working_days)
            return np.array([math.inf, *finishes])
        costs = np.full(self._day_count + 1, math.inf)
        for site, move_days, move_cost in self._moves(left, last):
            onward = self._cost_from(left, site.number)[move_days:] + move_cost
            np.minimum(costs[: len(onward)], onward, out=costs[: len(onward)])
        return costs

    def _costs_from(self, left: frozenset[int], number: int) -> Costs:
        """The least remaining cost, by the working day on which the crew is ready at a site."""
        after = self._cost_after(left - {number}, number)
        costs: Costs = np.minimum.reduce([own + after[free] for own, free in self._columns[number]])
        return np.minimum.accumulate(costs[::-1])[::-1] if self._hold_starts else costs


def visits_by_start(problem: Problem, site: Site, grout: str) -> list[Visit | None]:
    return [_visit(problem, site, grout, first) for first in range(len(problem.working_days))]


def _preference(option: tuple[float, Visit]) -> tuple[float, int]:
    return option[0], option[1].start


def _time_cost(problem: Problem, finish: int) -> int:
    damages = max(0, finish - problem.completion_day) * problem.damages_per_day
    return (finish + 1) * problem.overhead_per_day + damages


def _visit(problem: Problem, site: Site, grout: str, first: int) -> Visit | None:
    """The visit that begins on a given working day, if it breaks no requirement."""
    days = problem.working_days
    last_set = first + site.dig_days + site.set_days - 1
    if last_set >= len(days):
        return None
    free = bisect_right(days, days[last_set] + problem.cure_days[grout]) + site.backfill_days
    if free > len(days):
        return None
    start, finish = days[first], days[free - 1]
    if not (
        start >= site.first_start
        and days[first + site.dig_days] >= site.first_set
        and _avoids(site.no_stream_work, start, days[last_set])
        and _avoids(site.no_closure, start, finish)
    ):
        return None
    weekend = len(problem.weekend_days.intersection(range(start, finish + 1)))
    cost = weekend * site.weekend_charge + (finish + 1 - start - weekend) * site.weekday_charge
    return Visit(site, grout, start, finish, free, cost + site.rapid_premium * (grout == "rapid"))


def _avoids(bans: tuple[range, ...], first: int, last: int) -> bool:
    return all(last < ban.start or first >= ban.stop for ban in bans)
