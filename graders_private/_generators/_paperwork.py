"""Cases made of prose documents: their templates, their solutions and their mistakes."""

import random
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from bidbench.authoring.draft import solution_beside

from ._common import Exact, half_up, near_half, redraw, traps_bite, wrap

F = TypeVar("F")
M = TypeVar("M", bound=StrEnum)
Answer = dict[str, object]
Sources = dict[str, tuple[str, str]]


class UnusableError(Exception):
    """The facts drawn hold a tie or a rounding edge, so they are drawn again."""


def require(condition: bool) -> None:
    if not condition:
        raise UnusableError


def rounded(value: Exact, places: int = 2) -> Decimal:
    """Round half up, refusing a value that floating point could round the other way."""
    require(not near_half(value, places))
    return half_up(value, places)


def draw_solved(
    rng: random.Random,
    draw: Callable[[random.Random], F],
    solve: Callable[[F, M | None], Answer],
    mistakes: type[M],
) -> tuple[F, Answer, dict[str, Answer]]:
    """Facts on which every mistake changes the answer, that answer, and the wrong ones."""

    def answers(facts: F) -> tuple[Answer, dict[str, Answer]]:
        return solve(facts, None), {mistake.value: solve(facts, mistake) for mistake in mistakes}

    def usable(facts: F) -> bool:
        try:
            return traps_bite(*answers(facts))
        except UnusableError:
            return False

    facts = redraw(rng, draw, usable)
    return facts, *answers(facts)


def sources_beside(module_file: str, **fields: object) -> Sources:
    """Fill in the `.txt` file that has a generator's name.

    A line `=== NAME.EXT` starts the source NAME. Prose is wrapped. A line with two spaces in a
    row is part of a table, and stays as it is.
    """
    template = Path(module_file).with_suffix(".txt").read_text(encoding="utf-8")
    parts = re.split(r"^=== (\S+)\n", template.format(**fields), flags=re.MULTILINE)[1:]
    return {
        Path(name).stem: (name, _laid_out(name, text))
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }


def reference_solution(module_file: str) -> str:
    """A generator's own script, after the text-reading functions that these cases share."""
    return f"{solution_beside(__file__)}\n{solution_beside(module_file)}"


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(texts)


def listed(words: Sequence[object]) -> str:
    """Like "1, 2 and 4"."""
    *rest, last = map(str, words)
    return f"{', '.join(rest)} and {last}" if rest else last


def clock(minutes: int) -> str:
    """Minutes after midnight, like "1:30 p.m."."""
    hour, minute = divmod(minutes, 60)
    return f"{(hour - 1) % 12 + 1}:{minute:02} {'a.m.' if hour < 12 else 'p.m.'}"


def _laid_out(name: str, text: str) -> str:
    lines = text.strip("\n").split("\n")
    if name.endswith(".txt"):
        lines = [line if "  " in line else wrap(line) for line in lines]
    return "\n".join(lines) + "\n"
