"""What all workers have learned of one provider's rate limit, and so when a request may leave.

After a refusal nothing leaves until its wait is over. From then on requests leave a gap apart,
which each refusal widens: more for a long wait, and less if many were accepted before it. While
none is refused the gap fades, though not below a limit that the provider has stated. A gap that
does not stop the refusals is dropped.

`python -m benchmarks.pacing` measures the rule. Its numbers were fitted to simulated limiters.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, inf

# Of a token bucket, by the minute. `x-ratelimit-limit-requests` is not used, since its period
# differs between the providers that send it, and some of them count in windows.
STATED_LIMIT = "anthropic-ratelimit-requests-limit"
# Two requests can arrive this much closer together than they left.
_JITTER_S = 0.007
_FIRST_GAP_S, _LONGEST_GAP_S = 0.04, 10.0
# A wait this long is for the end of a window, and a longer one says no more about the gap.
_LONG_WAIT_S = 8.0
_LONGEST_ROUND_TRIP_S = 0.5


@dataclass(frozen=True)
class Departure:
    # Minus infinity if it left without asking the pace.
    at: float
    # The gap that was kept before it.
    gap_s: float
    # How many had left since the last refusal, and how long before it the first of them.
    earlier: int
    earlier_s: float = 0


@dataclass(frozen=True)
class Refusal:
    departure: Departure
    # The least wait, and the one that the provider asked for.
    wait_s: float
    asked_s: float | None
    per_minute: int | None = None


def stated_per_minute(headers: Mapping[str, str]) -> int | None:
    stated = headers.get(STATED_LIMIT, "")
    return int(stated) if re.fullmatch(r"[1-9][0-9]{0,8}", stated) else None


class _Doubt:
    """Whether the refusals come from a rate limit at all, and not from a busy provider.

    A limit does not refuse a slower pace than one that it has allowed from refusal to refusal.
    Each time that happens, more refusals are let pass with no gap: 1, 2, 4 and then 8.
    """

    def __init__(self) -> None:
        # The refusal from which the pace is being measured, and how many were accepted since.
        self._from, self._accepted = -inf, 0
        self._least_span_s, self._allowed_gap_s = 0, inf
        self._to_let_pass, self._next_time = 0, 1

    @property
    def drops_gap(self) -> bool:
        return self._to_let_pass > 0

    @property
    def most_gap_s(self) -> float:
        """There is no need to go slower than the best whole minute."""
        return self._allowed_gap_s if self._least_span_s else inf

    def measure_whole_minutes(self) -> None:
        """A window that slides may allow a burst between two refusals."""
        if not self._least_span_s:
            self._least_span_s, self._allowed_gap_s = 60, inf

    def see(self, refused: Departure) -> None:
        self._accepted += refused.earlier
        span_s = refused.at - self._from if self._from > -inf else inf
        if span_s >= self._least_span_s:
            if self._accepted > 1:
                self._allowed_gap_s = min(self._allowed_gap_s, span_s / (self._accepted - 1))
            self._from, self._accepted = refused.at, 0
        self._to_let_pass -= 1
        if refused.gap_s > 1.1 * self._allowed_gap_s:
            self._allowed_gap_s = inf
            self._to_let_pass, self._next_time = self._next_time, min(2 * self._next_time, 8)


class Pace:
    def __init__(self) -> None:
        self._closed_until = self._left_at = self._refused_at = self._reopened_at = -inf
        # The gap now, what the last refusal made it, and the least that the stated limit allows.
        self._gap_s = self._widened_s = self._stated_s = 0.0
        # Departures since the last refusal and under any gap, and how many the gap lasts for.
        self._since_last = self._paced = 0
        self._lasts = inf
        self._round_trip_s = 0.0
        # The last one that was refused after another had been accepted.
        self._too_soon = Departure(-inf, 0, 1)
        self._doubt = _Doubt()

    def wait_s(self, now: float) -> float:
        return max(0, self._closed_until - now, self._left_at + self._gap_s - now)

    def leave(self, now: float) -> Departure:
        if not self._since_last:
            self._reopened_at = now
        departure = Departure(now, self._gap_s, self._since_last, now - self._reopened_at)
        faded_s = self._widened_s * exp(-((self._since_last / self._lasts) ** 4))
        self._since_last += 1
        self._paced += bool(self._widened_s)
        # Some providers count refused requests, so no more are at risk than have been accepted.
        careful_s = self._round_trip_s / self._since_last
        self._left_at, self._gap_s = now, max(self._stated_s, faded_s, careful_s)
        return departure

    def refused(self, refusal: Refusal, now: float) -> None:
        departure, wait_s = refusal.departure, refusal.wait_s
        # One that left before the last refusal came back says nothing new.
        if departure.at >= self._refused_at:
            # With no wait given, or one that proved too short, the gap is the best guide.
            if refusal.asked_s is None or not departure.earlier:
                wait_s = max(wait_s, 1.5 * self._widened_s)
            self._learn(refusal, wait_s)
            self._round_trip_s = min(1.3 * (now - departure.at), _LONGEST_ROUND_TRIP_S)
            self._refused_at, self._since_last, self._gap_s = now, 0, 0
        self._closed_until = max(self._closed_until, now + wait_s)

    def _learn(self, refusal: Refusal, wait_s: float) -> None:
        if refusal.departure.earlier:
            self._too_soon = refusal.departure
            self._doubt.see(refusal.departure)
        if refusal.wait_s > _LONG_WAIT_S:
            self._doubt.measure_whole_minutes()
        self._stated_s = 60 / refusal.per_minute + _JITTER_S if refusal.per_minute else 0
        self._widened_s, self._lasts = _for_whole_minute(refusal) or self._wider(wait_s)

    def _wider(self, wait_s: float) -> tuple[float, float]:
        """The next gap, and the number of requests that it lasts for."""
        gap_s, accepted = self._too_soon.gap_s, self._too_soon.earlier
        if gap_s < self._stated_s or self._doubt.drops_gap:
            return self._stated_s, inf
        gap_s = max(_FIRST_GAP_S, 1.03 * gap_s + 0.15 * min(wait_s, _LONG_WAIT_S) / accepted)
        if wait_s >= _LONG_WAIT_S:
            # A window that slides makes room no faster than it was filled.
            gap_s = max(gap_s, self._too_soon.earlier_s / accepted)
        gap_s = min(gap_s, _LONGEST_GAP_S, self._doubt.most_gap_s)
        # An early guess is soon tested again. A short gap lasts longest, as a wait costs it most.
        return gap_s, min(25 + 3 * self._paced, 50 + 60 / gap_s)


def _for_whole_minute(refusal: Refusal) -> tuple[float, float] | None:
    """LiteLLM asks for 60 s however much of its minute has gone, and that part is wasted.

    If it is much, what was accepted is spread over the minute, and seldom tested again.
    """
    gone_s, accepted = refusal.departure.earlier_s, refusal.departure.earlier
    if refusal.asked_s != 60 or gone_s < 15:
        return None
    gap_s = min(max(61, gone_s + 12) / accepted, _LONGEST_GAP_S)
    return gap_s, 1800 / gap_s
