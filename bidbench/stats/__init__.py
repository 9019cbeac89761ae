"""From the attempts of a run to its figures: rows, measures, intervals and comparisons."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from bidbench.stats.paired import Change

__all__ = ["score_difference"]


def score_difference(baseline: "ArrayLike", candidate: "ArrayLike") -> "Change":
    """Candidate minus baseline, with its 95% interval, as `bidbench compare` works them out.

    Each is an array of scores from 0 to 1, with a row for each case and a column for each repeat.
    """
    # `status` and `export` import this package, and must not wait for numpy.
    from bidbench.stats.paired import score_estimate_of_arrays

    return score_estimate_of_arrays(baseline, candidate).change()
