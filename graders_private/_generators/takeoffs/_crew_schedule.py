"""The cheapest way to send one crew through several sites. Days count from notice to proceed."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

NEAR_MILES = 12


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
            site.number: [
                [_visit(problem, site, grout, first) for first in range(self._day_count)]
                for grout in problem.cure_days
            ]
            for site in problem.sites
        }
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
            tied |= len(options) > 1 and _preference(options[0]) == _preference(options[1])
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

    def _costs_after(self, left: frozenset[int], last: int) -> list[float]:
        """The least remaining cost, by the working day on which the crew is free of `last`."""
        if not left:
            return [math.inf, *(_time_cost(self._problem, d) for d in self._problem.working_days)]
        costs = [math.inf] * (self._day_count + 1)
        for site, move_days, move_cost in self._moves(left, last):
            for free, cost in enumerate(self._cost_from(left, site.number)[move_days:]):
                if cost + move_cost < costs[free]:
                    costs[free] = cost + move_cost
        return costs

    def _costs_from(self, left: frozenset[int], number: int) -> list[float]:
        """The least remaining cost, by the working day on which the crew is ready at a site."""
        after = self._cost_after(left - {number}, number)
        costs = [math.inf] * self._day_count
        for by_start in self._visits[number]:
            best = math.inf
            for first in reversed(range(self._day_count)):
                if visit := by_start[first]:
                    cost = visit.cost + after[visit.free]
                    if cost < best or not self._hold_starts:
                        best = cost
                if best < costs[first]:
                    costs[first] = best
        return costs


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
