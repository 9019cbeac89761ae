"""Cases whose answers are figures with tolerances, and whose template opens with the prompt."""

import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Generic, TypeVar

from bidbench.authoring.draft import Draft, solution_beside

from ._common import Exact, half_up, redraw
from ._paperwork import Answer, sources_beside

Facts = TypeVar("Facts")
Mistake = TypeVar("Mistake", bound=StrEnum)


@dataclass(frozen=True)
class Solved(Generic[Facts]):
    facts: Facts
    expected: Answer
    wrong: dict[str, Answer]


def json_number(value: Exact, places: int = 2) -> float:
    return float(half_up(value, places)) if places else int(half_up(value, 0))


def solve(
    rng: random.Random,
    draw: Callable[[random.Random], Facts],
    answer: Callable[[Facts, Mistake | None], Answer],
    mistakes: Iterable[Mistake],
    *,
    sound: Callable[[Facts], bool] = lambda _: True,
    margin: float = 0,
) -> Solved[Facts]:
    """Draw sound facts on which every mistake moves the answer by more than `margin`."""

    def attempt(rng: random.Random) -> Solved[Facts]:
        facts = redraw(rng, draw, sound)
        wrong = {mistake.value: answer(facts, mistake) for mistake in mistakes}
        return Solved(facts, answer(facts, None), wrong)

    def bites(solved: Solved[Facts]) -> bool:
        return all(_differ(solved.expected, wrong, margin) for wrong in solved.wrong.values())

    return redraw(rng, attempt, bites)


def from_template(module_file: str, *, id: str, **fields: object) -> Draft:
    """The prompt, sources and reference solution beside a module, with the fields filled in."""
    template = Path(module_file).with_suffix(".txt").read_text(encoding="utf-8")
    return Draft(
        id=id,
        prompt=template.partition("\n=== ")[0].format(**fields),
        sources=sources_beside(module_file, **fields),
        solution=f"{solution_beside(__file__)}\n{solution_beside(module_file)}",
    )


def numbered(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(f"{n}. {text}" for n, text in enumerate(paragraphs, 1))


def _differ(left: object, right: object, margin: float) -> bool:
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return any(_differ(left[key], right[key], margin) for key in left)
    if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        return any(_differ(a, b, margin) for a, b in zip(left, right, strict=True))
    if isinstance(left, int | float) and isinstance(right, int | float):
        return abs(left - right) > margin
    return left != right
