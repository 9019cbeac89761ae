"""The ways in which providers limit a rate. A request's weight is 1, or its share of tokens."""

from collections import deque
from math import floor


class Bucket:
    """If refused requests count, it goes into debt without end."""

    def __init__(self, size, period_s):
        self.size, self.rate, self.tokens, self.then = size, size / period_s, size, 0

    def held(self, now):
        return min(self.size, self.tokens + (now - self.then) * self.rate)

    def wait_s(self, now, weight=1):
        return max(0, (weight - self.held(now)) / self.rate)

    def take(self, now, weight=1):
        self.tokens, self.then = self.held(now) - weight, now


class FixedWindow:
    def __init__(self, size, period_s):
        self.size, self.period_s, self.ends, self.taken = size, period_s, 0, 0

    def wait_s(self, now, weight=1):
        return max(0, self.ends - now) if self.taken + weight > self.size else 0

    def take(self, now, weight=1):
        if now >= self.ends:
            self.ends, self.taken = self.start_of(now) + self.period_s, 0
        self.taken += weight

    def start_of(self, now):
        return floor(now / self.period_s) * self.period_s


class WindowFromFirstRequest(FixedWindow):
    def start_of(self, now):
        return now


class SlidingWindow:
    def __init__(self, size, period_s):
        self.room, self.period_s, self.taken = size, period_s, deque()

    def wait_s(self, now, weight=1):
        while self.taken and self.taken[0][0] <= now:
            self.room += self.taken.popleft()[1]
        lacking, free_at = weight - self.room, now
        for ends, freed in self.taken:
            if lacking < 1e-9:
                break
            lacking, free_at = lacking - freed, ends
        return free_at - now

    def take(self, now, weight=1):
        self.taken.append((now + self.period_s, weight))
        self.room -= weight


class NoLimit:
    def __init__(self, size, period_s):
        pass

    def wait_s(self, now, weight=1):
        return 0

    def take(self, now, weight=1):
        pass


# Each with the seconds' worth of requests that it lets through at once.
LIMITERS = {
    "bucket, no burst": (Bucket, 0),
    "bucket of a second": (Bucket, 1),
    "bucket of a minute": (Bucket, 60),
    "window of a second": (FixedWindow, 1),
    "window of a minute": (FixedWindow, 60),
    "minute from the first": (WindowFromFirstRequest, 60),
    "sliding minute": (SlidingWindow, 60),
    "no limit": (NoLimit, 0),
}
