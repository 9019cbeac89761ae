"""How long paced runs take against simulated limiters, over the least time that each allows.

The pace was fitted to limiters of these kinds, but to none of these runs.
"""

import random
from itertools import product
from statistics import median

import click

from benchmarks.paced_run import Trial

MINUTES = (0.6, 2.5, 10)
RATES, WORKERS = (24, 40, 75, 150, 300, 600, 900), (4, 12, 32, 60)
BUCKETS = ("bucket, no burst", "bucket of a second", "bucket of a minute")
WINDOWS = ("window of a second", "window of a minute", "sliding minute")
BY_THE_MINUTE = ("bucket of a minute", "window of a minute", "sliding minute")


def kinds(limiters, says, **fields):
    """Only a bucket states its limit."""
    return [
        {"limiter": limiter, "says": said, **fields}
        for limiter, said in product(limiters, says)
        if said != "stated" or limiter in BUCKETS
    ]


GIVEN = ("exact", "whole", "stated")
GROUPS = {
    "Limits requests": kinds(BUCKETS + WINDOWS, (*GIVEN, "none")),
    "Limits tokens": kinds(BY_THE_MINUTE, ("exact", "whole", "none"), by_tokens=True),
    "Counts refused requests": kinds(BUCKETS + WINDOWS, GIVEN, counts_refused=True),
    "Counts them, and gives no wait": kinds(BUCKETS + WINDOWS, ["none"], counts_refused=True),
    "Always asks for 60 s": [
        *kinds(["minute from the first", "window of a minute"], ["60 s"]),
        *kinds(["minute from the first"], ["60 s"], by_tokens=True),
    ],
    "Changes its rate threefold": [
        *kinds(BUCKETS[1:], ["whole"], change=3),
        *kinds(BUCKETS[1:], ["whole"], change=1 / 3),
    ],
    "Refuses 2% or 10% by chance": [
        *kinds(["no limit"], ("1 s", "none"), by_chance=0.02),
        *kinds(["no limit"], ("1 s", "none"), by_chance=0.1),
    ],
}


def trials(kind, minutes, seed):
    """One for each rate and number of workers, which always ask for more than the limit allows."""
    rng = random.Random(f"{kind} {minutes} {seed}")
    for per_minute, workers in product(RATES, WORKERS):
        full_speed_s = workers * 60 / per_minute
        answer_s = min(rng.choice((0.3, 1, 4, 10)), full_speed_s / rng.uniform(1.1, 2))
        yield Trial(
            **kind,
            per_minute=per_minute,
            workers=workers,
            minutes=minutes * rng.uniform(0.8, 1.2),
            answer_s=full_speed_s if "by_chance" in kind else answer_s,
            refusal_s=rng.choice((0.03, 0.1, 0.2)),
            jitter_s=rng.choice((0.002, 0.008)),
            seed=rng.getrandbits(32),
        )


def cell(some_kinds, minutes, seed):
    ratios = [trial.ratio() for kind in some_kinds for trial in trials(kind, minutes, seed)]
    over = sum(ratio > 1.25 for ratio in ratios)
    return f"{median(ratios):.2f} {max(ratios):5.2f} {over:3} of {len(ratios):3}"


@click.command(help=__doc__)
@click.option("--seed", default=1)
@click.option("--each", is_flag=True, help="Give each kind of limiter a row of its own.")
def main(seed, each):
    print("Simulated. The median, the worst, and how many runs are over 1.25.")
    print(f"{'':40}", *(f"{minutes:>17} min" for minutes in MINUTES), sep=" | ")
    for title, group in GROUPS.items():
        rows = {"  " + ", ".join(map(str, kind.values())): [kind] for kind in group if each}
        for name, some in ({title: group} | rows).items():
            cells = (cell(some, minutes, seed) for minutes in MINUTES)
            print(f"{name:40}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
