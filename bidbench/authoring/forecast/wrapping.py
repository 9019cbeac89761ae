"""Telling the end of a wrapped name from stray text in the same column."""

from collections import Counter
from collections.abc import Iterable, Set

# A cell's text, and then the text under it on each row that holds nothing else.
Pieces = tuple[str, ...]


class Wraps:
    """One column's wrapped cells. A long name wraps wherever it stands, and stray text doesn't."""

    def __init__(self, cells: Iterable[Pieces], unwrapped: Set[str]) -> None:
        self._seen = Counter(cell[:end] for cell in cells for end in range(1, len(cell) + 1))
        self._unwrapped = unwrapped

    def whole(self, cell: Pieces) -> str:
        if self._seen[cell[:1]] == 1 and cell[0] not in self._unwrapped:
            return " ".join(cell)
        ends = (end for end in range(len(cell), 1, -1) if self._seen[cell[:end]] > 1)
        return " ".join(cell[: next(ends, 1)])
