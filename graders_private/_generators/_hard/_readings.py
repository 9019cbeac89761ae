"""Every way to fill some gaps, and the fewest gaps whose values settle an outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Readings = NDArray[np.int64]


@dataclass(frozen=True)
class Link:
    gaps: list[int]
    total: int


def consistent_readings(
    choices: Sequence[Sequence[int]], links: Sequence[Link], most: int
) -> Readings | None:
    """A row for each reading, or None if there are more than `most` at any step."""
    readings = np.zeros((1, 0), np.int64)
    for gap, values in enumerate(choices):
        readings = np.column_stack(
            [readings.repeat(len(values), axis=0), np.tile(values, len(readings))]
        )
        for link in (link for link in links if gap in link.gaps):
            left = link.total - readings[:, [g for g in link.gaps if g <= gap]].sum(axis=1)
            later = [choices[g] for g in link.gaps if g > gap]
            readings = readings[(left >= sum(map(min, later))) & (left <= sum(map(max, later)))]
        if len(readings) > most:
            return None
    return readings


def smallest_deciding_set(readings: Readings, outcomes: Readings) -> list[int]:
    """A deciding set has a gap from each difference between two readings whose outcomes differ."""
    count = readings.shape[1]
    # Two bits for each gap, which has at most three evenly spaced values.
    ranks = (readings > readings.min(axis=0)).astype(np.uint64) + (readings == readings.max(axis=0))
    chunks = [slice(0, 32), slice(32, 64)]
    shifts = np.arange(count, dtype=np.uint64) % np.uint64(32) * np.uint64(2)
    codes = [(ranks[:, part] << shifts[part]).sum(axis=1) for part in chunks]
    differences: list[frozenset[int]] = []

    def unexplained(known: frozenset[int]) -> frozenset[int] | None:
        masks = [sum(3 << g % 32 * 2 for g in known if g // 32 == n) for n in (0, 1)]
        seen = [code & np.uint64(mask) for code, mask in zip(codes, masks, strict=True)]
        order = np.lexsort(seen)
        a, b = order[:-1], order[1:]
        clash = (
            (seen[0][a] == seen[0][b]) & (seen[1][a] == seen[1][b]) & (outcomes[a] != outcomes[b])
        )
        if not clash.any():
            return None
        apart = readings[a[clash]] != readings[b[clash]]
        differences.append(frozenset(np.flatnonzero(apart[apart.sum(axis=1).argmin()]).tolist()))
        return differences[-1]

    def sets(known: frozenset[int], barred: frozenset[int], room: int) -> Iterator[list[int]]:
        missed = [gaps - barred for gaps in differences if not gaps & known]
        wanted = min(missed, key=len) if missed else unexplained(known)
        if wanted is None:
            yield sorted(known)
        elif room:
            for gap in sorted(wanted - barred):
                yield from sets(known | {gap}, barred, room - 1)
                barred |= {gap}

    found = (list(sets(frozenset(), frozenset(), size)) for size in range(count + 1))
    return min(next(filter(None, found)))
