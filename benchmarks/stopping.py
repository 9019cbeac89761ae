"""What many settings, --stop-early and a second look cost in attempts and in wrong claims.

Usage: python -m benchmarks.stopping [TRIALS]

The cases are made up, as in coverage.py. Exits 1 if a target is missed.
"""

import sys
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from benchmarks import worlds
from benchmarks.worlds import Odds, print_header, print_row, shows
from bidbench.stats import stopping
from bidbench.stats.critical import shared_tail
from bidbench.stats.intervals import TAIL, Floats, mean_interval
from bidbench.stats.paired import Estimate, score_estimate, score_estimate_of_arrays

LADDER = (0.9, 0.825, 0.75, 0.675, 0.6)
# The first setting is always a best one.
RACES = {
    "60% to 90%": Odds(LADDER, cases=200),
    "All at 75%": Odds((0.75,) * 5, cases=200),
    "Two at 75%": Odds((0.75,) * 2, cases=200),
    "Two at 85%, three at 60%": Odds((0.85, 0.85, 0.6, 0.6, 0.6), cases=200),
    "One at 76%, four at 75%": Odds((0.76, *(0.75,) * 4), cases=200),
    "60% to 90%, 30 cases": Odds(LADDER),
}


def draw(world: Odds, rng: np.random.Generator) -> Floats:
    """Scores, as settings by cases by repeats."""
    return np.array([side.scores for side in world.draw(world.cases, rng)])


def claims_among(scores: Floats, pairs: list[tuple[int, int]]) -> list[list[bool]]:
    """For each pair: by max-T, and by the t-test and the method of 0.1.0 with Bonferroni's rule."""
    estimates = [score_estimate_of_arrays(scores[a], scores[b]) for a, b in pairs]
    tail = shared_tail(np.array([estimate.influence for estimate in estimates]))
    changes = [(scores[b] - scores[a]).mean(axis=1) for a, b in pairs]
    return [
        [shows(estimate.interval(tail)) for estimate in estimates],
        *(
            [shows(method(change, TAIL / len(pairs))) for change in changes]
            for method in (worlds.t_interval, worlds.released_score_interval)
        ),
    ]


def many_settings(world: Odds, trials: int) -> Floats:
    """Claims, as trials by methods by pairs."""
    rng, pairs = np.random.default_rng(1), list(combinations(range(len(world.scores)), 2))
    return np.array([claims_among(draw(world, rng), pairs) for _ in range(trials)])


def after_blocks(scores: Floats, blocks: int) -> tuple[Floats, Floats]:
    """Each setting's total on each case that was seen, and the attempts at each of those."""
    _, cases, repeats = scores.shape
    seen = np.arange(repeats) * cases + np.arange(cases)[:, None] < blocks
    return (scores * seen).sum(axis=2)[:, :blocks], seen.sum(axis=1)[:blocks].astype(float)


def estimate_of(totals: Floats, attempts: Floats, baseline: int, candidate: int) -> Estimate:
    return score_estimate((totals[candidate] - totals[baseline]) / attempts, attempts, np.ones(1))


@dataclass(frozen=True)
class Race:
    """One run with --stop-early, or the mean of many."""

    attempts: float
    first_dropped: float
    any_best_dropped: float
    # Shown to be behind the setting with the highest score, here and in the whole run.
    ruled_out: float
    ruled_out_in_full: float
    # The first setting's paired intervals, and the last one's own where it is at 60%.
    pairs_cover: float
    score_covers: float


def race(world: Odds, scores: Floats) -> Race:
    names, blocks = list(map(str, range(len(scores)))), scores[0].size
    rule, left, ended = stopping.rule_for(blocks, len(names)), names, {}
    for size in rule.rounds:
        seen = after_blocks(scores, size)
        beaten = stopping.beaten(
            rule,
            left,
            lambda a, b, tail, seen=seen: estimate_of(*seen, int(a), int(b)).change(tail),
        )
        ended |= dict.fromkeys(
            map(int, beaten), (size, stopping.tail_at_end(rule, len(left), True))
        )
        left = [name for name in left if name not in beaten]
    dropped = set(ended)
    ended |= dict.fromkeys(map(int, left), (blocks, stopping.tail_at_end(rule, len(left), False)))

    def reported(a: int, b: int) -> tuple[float, float]:
        size, tail = min(ended[a], ended[b])
        return estimate_of(*after_blocks(scores, size), a, b).interval(tail)

    means, truth, last = scores.mean(axis=(1, 2)), world.scores, len(scores) - 1
    top, kept_top = int(means.argmax()), max(map(int, left), key=lambda n: means[n])
    in_full = [score_estimate_of_arrays(s, scores[top]) for n, s in enumerate(scores) if n != top]
    full_tail = shared_tail(np.array([estimate.influence for estimate in in_full]))
    ends = {n: reported(n, 0) for n in range(1, len(scores))}
    totals, attempts = after_blocks(scores, ended[last][0])
    own = mean_interval(totals[last], attempts) if truth[last] == LADDER[-1] else None
    return Race(
        attempts=sum(size for size, _ in ended.values()) / scores.size,
        first_dropped=0 in dropped,
        any_best_dropped=any(truth[n] == truth[0] for n in dropped),
        ruled_out=len(dropped) + sum(shows(reported(int(n), kept_top)) for n in left),
        ruled_out_in_full=sum(shows(estimate.interval(full_tail)) for estimate in in_full),
        pairs_cover=np.mean([a <= truth[0] - truth[n] <= b for n, (a, b) in ends.items()]),
        score_covers=own[0] <= truth[last] <= own[1] if own else np.nan,
    )


def mean_race(world: Odds, trials: int) -> Race:
    rng = np.random.default_rng(1)
    races = [list(vars(race(world, draw(world, rng))).values()) for _ in range(trials)]
    return Race(
        *map(float, np.ma.masked_invalid(np.array(races, dtype=float)).mean(axis=0).filled(np.nan))
    )


def second_look(world: Odds, trials: int) -> Floats:
    """A run of half the repeats is extended if it is undecided. How often a difference is shown:
    at first, by the extended run alone, by either, and by either with no allowance."""
    rng, found = np.random.default_rng(1), []
    for _ in range(trials):
        scores = draw(world, rng)
        first = shows(score_estimate_of_arrays(*scores[:, :, : world.repeats // 2]).interval(TAIL))
        whole = score_estimate_of_arrays(*scores)
        second, plain = shows(whole.interval(TAIL / 2)), shows(whole.interval(TAIL))
        found.append((first, second, first or second, first or plain))
    return np.mean(found, axis=0)


def main(trials: int) -> None:
    print_header("All ten pairs of five settings", "bidbench", "t-test", "0.1.0")
    print_row("60% to 90%: pairs shown", *many_settings(Odds(LADDER), trials).mean(axis=(0, 2)))
    false = many_settings(Odds((0.75,) * 5), trials).any(axis=2).mean(axis=0)
    print_row("All at 75%: any pair shown", *false)
    print_header("3 repeats, then 6", "At first", "Extended", "Either", "Either, no allowance")
    for name, scores in {"No change at 70%": (0.7, 0.7), "70% to 85%": (0.7, 0.85)}.items():
        print_row(name, *second_look(Odds(scores, repeats=6), 10 * trials))
    print_header(
        *("Settings", "Attempts", "The best dropped", "Any best dropped", "Ruled out"),
        *("By the full run", "Differences cover", "Worst score covers"),
    )
    races = {}
    for name, world in RACES.items():
        found = races[name] = mean_race(world, trials)
        ruled_out = f"{found.ruled_out:.2f}", f"{found.ruled_out_in_full:.2f}"
        own = "" if np.isnan(found.score_covers) else found.score_covers
        shares = found.attempts, found.first_dropped, found.any_best_dropped
        print_row(name, *shares, *ruled_out, found.pairs_cover, own)
    ladder, worst = races["60% to 90%"], max(found.any_best_dropped for found in races.values())
    as_many = round(ladder.ruled_out, 1) >= round(ladder.ruled_out_in_full, 1)
    if max(false[0], worst) > 0.05 or ladder.attempts > 0.5 or not as_many:
        sys.exit("Off target.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000)
