"""Each grader's share of a case's score, from `[weights]` in rules.toml."""

from collections.abc import Sequence
from pathlib import Path

from bidbench.errors import InputError
from bidbench.grading.answer_files import RULES, read_rules
from bidbench.grading.base import Grader


def apply_weights(folder: Path, graders: Sequence[Grader]) -> None:
    by_name = {grader.name: grader for grader in graders}
    for name, weight in read_rules(folder).weights.items():
        if name not in by_name:
            raise InputError(
                f"{folder / RULES}: weights.{name}: the case has no such grader. "
                f"Its graders: {', '.join(by_name)}."
            )
        by_name[name].weight = weight
    if not any(grader.weight for grader in graders):
        raise InputError(f"{folder / RULES}: weights: at least one must be above 0.")
