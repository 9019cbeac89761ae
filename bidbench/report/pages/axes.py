"""The range and the ticks of a plot's axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log, log10

# Values that span more than this factor get a log scale.
_LOG_SPREAD = 12


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]
    is_log: bool = False

    def share(self, value: float) -> float:
        """How far along the axis `value` lies, from 0 to 1."""
        if self.is_log:
            return log(value / self.low) / log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def amount_axis(values: Sequence[float]) -> Axis:
    """For costs or times."""
    least, most = min(values), max(values)
    if least > 0 and most > _LOG_SPREAD * least:
        low, high = least / 1.3, most * 1.3
        return Axis(low, high, _log_ticks(low, high), is_log=True)
    room = 0.18 * (most - least or most or 1)
    low, high = max(0, least - room), most + room / 2
    return Axis(low, high, _even_ticks(low, high, most_gaps=5))


def score_axis(values: Sequence[float]) -> Axis:
    """From one whole tenth to another, with a margin so that no point sits on the frame."""
    lowest = max(0, int(10 * min(values) - 0.2) / 10)
    highest = max(ceil(10 * max(values)) / 10, lowest + 0.1)
    margin = (highest - lowest) * 0.05
    ticks = _even_ticks(lowest, highest, most_gaps=7)
    return Axis(lowest or -margin, highest + margin, ticks)


def _even_ticks(low: float, high: float, most_gaps: int) -> list[float]:
    """At multiples of 1, 2 or 5 times a power of ten."""
    least_step = (high - low) / most_gaps
    power = 10.0 ** floor(log10(least_step))
    step = next(n * power for n in (1, 2, 5, 10) if round(n * power / least_step, 9) >= 1)
    first, last = ceil(round(low / step, 9)), floor(round(high / step, 9))
    return [n * step for n in range(first, last + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    """As many as there is room to label."""
    powers = [10.0**n for n in range(floor(log10(low)), ceil(log10(high)) + 1)]
    for steps in ((1, 2, 5), (1, 3), (1,)):
        ticks = [n * power for power in powers for n in steps if low <= n * power <= high]
        if len(ticks) <= 6:
            break
    return ticks[:: ceil(len(ticks) / 6)]
