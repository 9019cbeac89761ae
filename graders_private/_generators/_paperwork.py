"""Cases made of prose documents: their templates, their solutions and their mistakes."""

import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from bidbench.authoring.draft import Draft, solution_beside

from ._common import MAX_DRAWS, Exact, half_up, near_half, wrap

F = TypeVar("F")
M = TypeVar("M", bound=StrEnum)
Answer = dict[str, object]
Sources = dict[str, tuple[str, str]]


class Solved(NamedTuple, Generic[F]):
    facts: F
    expected: Answer
    wrong: dict[str, Answer]


class UnusableError(Exception):
    """The facts drawn hold a tie or a rounding edge, so they are drawn again."""


def require(condition: bool) -> None:
    if not condition:
        raise UnusableError


def rounded(value: Exact, places: int = 2) -> Decimal:
    """Round half up, refusing a value that floating point could round the other way."""
    require(not near_half(value, places))
    return half_up(value, places)


def json_number(value: Exact, places: int = 2) -> float:
    return float(half_up(value, places)) if places else int(half_up(value, 0))


def draw_solved(
    rng: random.Random,
    draw: Callable[[random.Random], F],
    solve: Callable[[F, M | None], Answer],
    mistakes: Iterable[M],
    *,
    sound: Callable[[F], bool] = lambda _: True,
    margin: float = 0,
) -> Solved[F]:
    """Draw sound facts on which every mistake moves the answer by more than `margin`."""
    for _ in range(MAX_DRAWS):
        with suppress(UnusableError):
            facts = draw(rng)
            require(sound(facts))
            solved = Solved(facts, solve(facts, None), {})
            for mistake in mistakes:
                solved.wrong[mistake.value] = solve(facts, mistake)
                require(_differ(solved.expected, solved.wrong[mistake.value], margin))
            return solved
    raise RuntimeError(f"{draw.__module__} drew no usable facts in {MAX_DRAWS} tries.")


def from_template(module_file: str, *, id: str, **fields: object) -> Draft:
    """A case whose `.txt` file opens with the prompt, ahead of the sources."""
    return Draft(
        id=id,
        prompt=_template(module_file).partition("\n=== ")[0].format(**fields),
        sources=sources_beside(module_file, **fields),
        solution=reference_solution(module_file),
    )


def sources_beside(module_file: str, **fields: object) -> Sources:
    """Fill in the `.txt` file that has a generator's name.

    A line `=== NAME.EXT` starts the source NAME. Prose is wrapped. A line with two spaces in a
    row is part of a table, and stays as it is.
    """
    text = _template(module_file).format(**fields)
    parts = re.split(r"^=== (\S+)\n", text, flags=re.MULTILINE)[1:]
    return {
        Path(name).stem: (name, _laid_out(name, text))
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }


def reference_solution(module_file: str) -> str:
    """A generator's own script, after the text-reading functions that these cases share.

    The script is a block, so that its names may hide the shared ones.
    """
    return f"{solution_beside(__file__)}\n{{\n{solution_beside(module_file)}}}\n"


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(texts)


def numbered(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(f"{n}. {text}" for n, text in enumerate(paragraphs, 1))


def listed(words: Sequence[object]) -> str:
    """Like "1, 2 and 4"."""
    *rest, last = map(str, words)
    return f"{', '.join(rest)} and {last}" if rest else last


def clock(minutes: int) -> str:
    """Minutes after midnight, like "1:30 p.m."."""
    hour, minute = divmod(minutes, 60)
    return f"{(hour - 1) % 12 + 1}:{minute:02} {'a.m.' if hour < 12 else 'p.m.'}"


def _template(module_file: str) -> str:
    return Path(module_file).with_suffix(".txt").read_text(encoding="utf-8")


def _laid_out(name: str, text: str) -> str:
    lines = text.strip("\n").split("\n")
    if name.endswith(".txt"):
        lines = [line if "  " in line else wrap(line) for line in lines]
    return "\n".join(lines) + "\n"


def _differ(left: object, right: object, margin: float) -> bool:
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() != right.keys() or any(_differ(left[k], right[k], margin) for k in left)
    if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        return any(_differ(a, b, margin) for a, b in zip(left, right, strict=True))
    if isinstance(left, int | float) and isinstance(right, int | float):
        return abs(left - right) > margin
    return left != right
