"""Pacing against the ways in which providers limit a rate, in simulated time."""

import heapq
import random
from itertools import count
from math import ceil, inf

import pytest

from bidbench.gateway.pace import Pace
from bidbench.reasons import quoted
from bidbench.replay.failures import Failure

REQUESTS, ROUND_TRIP_S = 400, 0.05


def bucket(per_minute, size):
    """A limiter takes the time, and returns 0 or how long to wait."""
    tokens, then = size, 0

    def admit(now):
        nonlocal tokens, then
        tokens, then = min(size, tokens + (now - then) * per_minute / 60), now
        if tokens < 1:
            return (1 - tokens) * 60 / per_minute
        tokens -= 1
        return 0

    return admit, (REQUESTS - size) * 60 / per_minute


def window(per_minute, sliding):
    times = []

    def admit(now):
        start = now - 60 if sliding else now // 60 * 60 - 1e-9
        recent = [time for time in times if time > start]
        if len(recent) >= per_minute:
            return (recent[0] if sliding else start) + 60.001 - now
        times.append(now)
        return 0

    return admit, (ceil(REQUESTS / per_minute) - 1) * 60


def last_departure(admit, workers, rounded, rng):
    """Each worker asks again a moment after its answer. Returns when the last request left."""
    pace, queue, order, now, left, last = Pace(), [], count(), 0, REQUESTS - workers, 0
    events = [(0, next(order), "asks", None) for _ in range(workers)]
    while events or queue:
        ready = now + pace.wait_s(now) if queue else inf
        if not events or ready < events[0][0]:
            now, (came, tries) = ready + 1e-9, heapq.heappop(queue)
            pace.sent(now)
            last, wait = now, admit(now)
            answer_s = ROUND_TRIP_S if wait else rng.uniform(0.2, 0.6)
            heapq.heappush(events, (now + answer_s, next(order), "hears", (now, came, tries, wait)))
            continue
        now, number, kind, heard = heapq.heappop(events)
        if kind == "asks":
            heapq.heappush(queue, (number, 0))
            continue
        sent, came, tries, wait = heard
        if wait:
            failure = Failure("rate_limit", quoted(""), rounded(wait))
            pace.refused(sent, now, failure.wait_s(tries))
            heapq.heappush(queue, (came, tries + 1))
        else:
            pace.answered(sent)
            if (left := left - 1) >= 0:
                heapq.heappush(events, (now + rng.uniform(0, 0.2), next(order), "asks", None))
    return last


@pytest.mark.parametrize("rounded", [ceil, float], ids=["whole seconds", "exact"])
@pytest.mark.parametrize("workers", [4, 64])
@pytest.mark.parametrize(
    ("limiter", "per_minute", "shape"),
    [
        *((bucket, rate, size) for rate in (20, 50, 200) for size in (1, 2, rate)),
        *((window, rate, sliding) for rate in (20, 50) for sliding in (False, True)),
    ],
)
def test_a_run_takes_little_longer_than_its_limit_allows(
    limiter, per_minute, shape, workers, rounded
):
    admit, least_s = limiter(per_minute, shape)
    assert last_departure(admit, workers, rounded, random.Random(1)) <= 1.25 * least_s
