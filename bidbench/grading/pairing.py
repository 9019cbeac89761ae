"""Pairing the rows of an unordered list. With tolerances, the first fit may be the wrong one."""

from collections import deque
from collections.abc import Callable, Iterable


def first_unpaired(
    count: int, fits: Callable[[int, int], bool], likely: Callable[[int], Iterable[int]]
) -> int | None:
    """The first row that no pairing of rows with items has room for. `likely` only saves time."""
    row_of: dict[int, int] = {}
    item_of: dict[int, int] = {}
    for row in range(count):
        item = next((i for i in likely(row) if i not in row_of and fits(row, i)), None)
        if item is not None:
            row_of[item], item_of[row] = row, item
        elif not _make_room(row, count, fits, row_of, item_of):
            return row
    return None


def _make_room(
    start: int,
    count: int,
    fits: Callable[[int, int], bool],
    row_of: dict[int, int],
    item_of: dict[int, int],
) -> bool:
    """Search for a chain of rows that can each move on to another item."""
    reached_from: dict[int, int] = {}
    unreached = sorted(range(count), key=row_of.__contains__)
    waiting = deque([start])
    while waiting:
        row = waiting.popleft()
        for item in unreached:
            if not fits(row, item):
                continue
            reached_from[item] = row
            if item in row_of:
                waiting.append(row_of[item])
                continue
            freed: int | None = item
            while freed is not None:
                mover = reached_from[freed]
                row_of[freed], item_of[mover], freed = mover, freed, item_of.get(mover)
            return True
        unreached = [item for item in unreached if item not in reached_from]
    return False
