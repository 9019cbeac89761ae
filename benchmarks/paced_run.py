"""One run against a simulated limiter, in virtual time."""

import heapq
import random
from dataclasses import dataclass
from itertools import count
from math import ceil, inf

from benchmarks.limiters import LIMITERS
from bidbench.gateway.pace import Departure, Pace, Refusal
from bidbench.reasons import quoted
from bidbench.replay.failures import Failure

# The controller keeps this many CLIs ready, and they take about this long to launch.
WAVE, WAVE_S = 8, 0.5
# What a refusal says of the wait. With "stated" it gives the limit too, as Anthropic's does.
WAITS = {
    "exact": float,
    "whole": ceil,
    "stated": ceil,
    "none": lambda wait_s: None,
    "1 s": lambda wait_s: 1,
    "60 s": lambda wait_s: 60,
}


@dataclass(frozen=True)
class Trial:
    limiter: str
    says: str
    per_minute: int
    workers: int
    # The run has this many minutes' worth of requests, beyond the first burst.
    minutes: float
    counts_refused: bool = False
    # The limit is on tokens, of which requests take very different amounts.
    by_tokens: bool = False
    # This share of requests is refused whatever the pace.
    by_chance: float = 0
    # When half of the run's time has gone, a bucket's rate is multiplied by this.
    change: float = 1
    answer_s: float = 0.5
    refusal_s: float = 0.05
    jitter_s: float = 0.005
    # How many it lets through at once, if not what is usual for its kind.
    burst: int | None = None
    seed: int = 0

    def ratio(self):
        """The run's time, over that of a client which knows the limiter's state at each moment."""
        return _Run(self, is_told=False).time_s() / _Run(self, is_told=True).time_s()


class _OnlyWaits:
    """Even a client that knows the limiter can be refused by chance, and must then wait."""

    closed_until = -inf

    def wait_s(self, now):
        return max(0, self.closed_until - now)

    def leave(self, now):
        return Departure(now, 0, 0)

    def refused(self, refusal, now):
        self.closed_until = max(self.closed_until, now + refusal.wait_s)


@dataclass
class _Request:
    answer_s: float
    weight: float
    tries: int = 0


class _Run:
    """Each worker asks again as soon as it has its answer."""

    def __init__(self, trial, is_told):
        self.trial, self.is_told, self.rng = trial, is_told, random.Random(trial.seed)
        kind, burst_s = LIMITERS[trial.limiter]
        size = trial.burst or max(1, round(trial.per_minute * burst_s / 60))
        self.limiter = kind(size, size * 60 / trial.per_minute)
        self.now = self.began = self.ended = self.rng.uniform(0, 60)
        requests = size + round(trial.per_minute * trial.minutes * (1 + trial.change) / 2)
        self.unasked = [self.new_request(size) for _ in range(requests)]
        self.pace = _OnlyWaits() if is_told else Pace()
        self.queue, self.events, self.order = [], [], count()
        for n in range(trial.workers):
            self.after(n // WAVE * WAVE_S + self.rng.uniform(0, 0.05), self.ask)
        if trial.change != 1:
            self.after(trial.minutes * 30, self.change_rate)

    def new_request(self, size):
        tokens = min(size / 2, self.rng.lognormvariate(-0.32, 0.8))
        answer_s = self.trial.answer_s * self.rng.uniform(0.5, 1.5)
        return _Request(answer_s, tokens if self.trial.by_tokens else 1)

    def time_s(self):
        while self.queue or self.events:
            wait_s = self.wait_s() if self.queue else inf
            if self.events and self.events[0][0] <= self.now + wait_s:
                at, _, act, args = heapq.heappop(self.events)
                self.now = max(self.now, at)
                act(*args)
            else:
                self.now += wait_s + 1e-7
                self.leave()
        return self.ended - self.began

    def wait_s(self):
        known_s = self.limiter.wait_s(self.now, self.queue[0][1].weight) if self.is_told else 0
        return max(known_s, self.pace.wait_s(self.now))

    def after(self, delay_s, act, *args):
        heapq.heappush(self.events, (self.now + delay_s, next(self.order), act, args))

    def change_rate(self):
        self.limiter.take(self.now, 0)
        self.limiter.rate *= self.trial.change

    def ask(self):
        if self.unasked:
            heapq.heappush(self.queue, (next(self.order), self.unasked.pop()))

    def leave(self):
        sent = *heapq.heappop(self.queue), self.pace.leave(self.now)
        if self.is_told:
            self.arrive(*sent)
        else:
            self.after(self.rng.uniform(0, self.trial.jitter_s), self.arrive, *sent)

    def arrive(self, came, request, departure):
        trial, limiter = self.trial, self.limiter
        is_refused = limiter.wait_s(self.now, request.weight) or self.rng.random() < trial.by_chance
        if not is_refused or trial.counts_refused:
            limiter.take(self.now, request.weight)
        if is_refused:
            asked_s = WAITS[trial.says](limiter.wait_s(self.now, request.weight))
            self.after(trial.refusal_s, self.hear_refusal, came, request, departure, asked_s)
        else:
            self.ended = max(self.ended, self.now + request.answer_s)
            self.after(request.answer_s, self.ask)

    def hear_refusal(self, came, request, departure, asked_s):
        wait_s = Failure("rate_limit", quoted(""), asked_s).wait_s(request.tries)
        stated = self.trial.per_minute if self.trial.says == "stated" else None
        self.pace.refused(Refusal(departure, wait_s, asked_s, stated), self.now)
        request.tries += 1
        heapq.heappush(self.queue, (came, request))
