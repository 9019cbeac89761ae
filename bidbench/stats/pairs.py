"""Two settings set against each other, with allowance for how often their scores were looked at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bidbench.stats import comparisons
from bidbench.stats.comparisons import Difference, Rows
from bidbench.stats.figures import Figures
from bidbench.stats.paired import Change


class Contender(NamedTuple):
    figures: Figures
    rows: Rows
    # The name of its run.
    run: str = ""


@dataclass(frozen=True)
class Pair:
    baseline: Contender
    candidate: Contender

    @cached_property
    def rows(self) -> tuple[Rows, Rows]:
        old, new = comparisons.on_shared_cases(self.baseline.rows, self.candidate.rows)
        if self._ran_in_rounds and any(side.dropped for side in self._figures):
            # Just what the rule saw, so that the interval agrees with it.
            both = {(r.case, r.repeat) for r in old} & {(r.case, r.repeat) for r in new}
            old, new = ([r for r in rows if (r.case, r.repeat) in both] for rows in (old, new))
        return old, new

    @cached_property
    def score(self) -> Difference:
        return comparisons.in_score(*self.rows)

    @property
    def looks(self) -> int:
        """A run was looked at before each time that its repeats were raised."""
        each = [len({row.extension for row in rows}) or 1 for rows in self.rows]
        return min(each) if self._same_run else max(each)

    @property
    def interleaved(self) -> bool:
        """Whether the two ran side by side, so that drift in the provider fell on both."""
        old, new = ({row.extension for row in rows} for rows in self.rows)
        return self._same_run and old == new

    def tail(self, shared: float) -> float:
        """`shared` allows for the other pairs, as the rule of --stop-early does within its run."""
        ruled = [side.rule_tail for side in self._figures if side.rule_tail]
        return min(ruled if self._ran_in_rounds else [shared, *ruled]) / self.looks

    @property
    def _figures(self) -> tuple[Figures, Figures]:
        return self.baseline.figures, self.candidate.figures

    @property
    def _same_run(self) -> bool:
        return self.baseline.run == self.candidate.run

    @property
    def _ran_in_rounds(self) -> bool:
        return self._same_run and all(side.rule_tail for side in self._figures)


def together(
    pairs: Sequence[Pair], differences: Sequence[Difference]
) -> tuple[list[Change], float]:
    """Each pair's change in one measure, and the tail at which they hold together."""
    shared = comparisons.tail_for_all(differences)
    return [d.change(p.tail(shared)) for p, d in zip(pairs, differences, strict=True)], shared
