"""The least and greatest cost of foundations over every rock surface that the borings allow."""

import random
from collections import deque
from dataclasses import dataclass
from itertools import product

from bidbench.authoring.draft import Draft

from .._common import agency, csv_text, money, redraw
from ._case import hard_case

PROMPT = """We must price the rock risk on this site as a lump sum. Over all the rock surfaces that
agree with the geotechnical report, what are the least and the greatest total cost of rock
excavation and piers? Answer with one JSON object with the keys least and greatest, in exact
dollars."""

REPORT = """{agency}: Geotechnical Baseline Report and Cost Basis, Maintenance Depot

1. The site is a grid of cells, in numbered rows and columns. Within a cell the top of rock is
level, at an elevation that is a whole number of feet, from {low} to {high}. The borings give it
exactly for their cells.

2. The top of rock in two cells that share {touch} differs by at most 1 foot. Nothing else is known
of it.

3. The grading plan gives each cell's subgrade elevation. Where rock stands above subgrade, it is
excavated. Each foot of it in a cell is 25 cubic yards, at {rock} a cubic yard, and each cell with
any rock excavation also costs {setup} for drilling and mats.

4. The pier plan gives the number of piers in each cell. Where rock lies more than {reach} ft below
subgrade, each of them is cased from subgrade down to rock. Casing comes in lengths of {length} ft,
at {casing} for each length or part of one. Otherwise a pier costs nothing extra."""

# By level: rows and columns.
_SIZES = ((2, 4), (5, 10), (12, 16), (14, 20), (16, 24))
_LOW, _HIGH = 100, 108

Cell = tuple[int, int]


@dataclass(frozen=True)
class Site:
    subgrade: dict[Cell, int]
    piers: dict[Cell, int]
    borings: dict[Cell, int]
    corners: bool
    rock: int
    setup: int
    reach: int
    length: int
    casing: int

    def cost(self, cell: Cell, top: int) -> int:
        depth = self.subgrade[cell] - top
        if depth < 0:
            return self.setup - depth * 25 * self.rock
        return self.piers[cell] * -(-depth // self.length) * self.casing * (depth > self.reach)

    def steps(self, a: Cell, b: Cell) -> int:
        down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
        return max(down, across) if self.corners else down + across

    def tops(self, cell: Cell) -> range:
        reach = [(top, self.steps(cell, at)) for at, top in self.borings.items()]
        return range(
            max(_LOW, *(t - d for t, d in reach)), min(_HIGH, *(t + d for t, d in reach)) + 1
        )


def generate(rng: random.Random, level: int) -> Draft:
    def attempt(rng: random.Random) -> tuple[Site, dict[str, int], dict[str, dict[str, int]]]:
        site = draw(rng, level)
        costs = [[site.cost(cell, top) for top in site.tops(cell)] for cell in site.subgrade]
        ends = sorted(sum(own[end] for own in costs) for end in (0, -1))
        wrong = {
            "bounds each cell by itself": (sum(map(min, costs)), sum(map(max, costs))),
            "tries only the highest and lowest surfaces": ends,
        }
        right = {"least": extreme(site, 1), "greatest": extreme(site, -1)}
        return (
            site,
            right,
            {name: dict(zip(right, pair, strict=True)) for name, pair in wrong.items()},
        )

    site, expected, wrong = redraw(rng, attempt, lambda found: found[1] not in found[2].values())
    return hard_case(
        __file__,
        level,
        PROMPT,
        _documents(rng, site, *_SIZES[level - 1]),
        title="Guaranteed bounds on the cost of rock",
        tags=["readings"],
        expected=expected,
        wrong=wrong,
    )


def draw(rng: random.Random, level: int) -> Site:
    rows, columns = _SIZES[level - 1]
    cells = list(product(range(rows), range(columns)))
    tilt = rng.choice((-3, 3))
    return Site(
        subgrade={cell: rng.randint(102, 108) for cell in cells},
        piers={cell: rng.choice((0, 1, 2, 4)) for cell in cells},
        borings={
            cell: 104 + round(tilt * (cell[1] / columns - 0.5))
            for cell in sorted(rng.sample(cells, 1 + len(cells) // 45))
        },
        corners=rng.random() < 0.5,
        rock=rng.randint(38, 64),
        setup=rng.randint(12, 30) * 100,
        reach=rng.choice((1, 2)),
        length=rng.choice((2, 3)),
        casing=rng.randint(70, 130) * 10,
    )


def extreme(site: Site, sign: int) -> int:
    """High rock in one cell implies high rock nearby, so the best surface is a closure."""
    tops = {cell: site.tops(cell) for cell in site.subgrade}
    nodes = {key: n for n, key in enumerate((c, top) for c in tops for top in tops[c][1:])}
    gains = [sign * (site.cost(c, top - 1) - site.cost(c, top)) for c, top in nodes]
    implied = [
        [
            nodes[near, top - 1]
            for near in product(range(row - 1, row + 2), range(column - 1, column + 2))
            if (near, top - 1) in nodes and site.steps((row, column), near) <= 1
        ]
        for (row, column), top in nodes
    ]
    return sum(site.cost(c, tops[c][0]) for c in tops) - sign * _best_closure(gains, implied)


def _best_closure(gains: list[int], implied: list[list[int]]) -> int:
    """Gains pay off the losses that they imply, along augmenting paths. The rest is the best."""
    spare, sent = gains[:], [dict[int, int]() for _ in gains]
    dead: set[int] = set()
    for start in range(len(gains)):
        while spare[start] > 0 and start not in dead:
            came, end = _path_to_loss(start, spare, implied, sent, dead)
            if end is None:
                dead.update(came)
                continue
            path = [end]
            while path[-1] != start:
                path.append(came[path[-1]])
            hops = list(zip(path[1:], path, strict=False))
            amount = min(
                spare[start], -spare[end], *(sent[a][b] for a, b in hops if b not in implied[a])
            )
            for a, b in hops:
                if b in implied[a]:
                    sent[b][a] = sent[b].get(a, 0) + amount
                else:
                    sent[a][b] -= amount
            spare[start] -= amount
            spare[end] += amount
    return sum(left for left in spare if left > 0)


def _path_to_loss(
    start: int,
    spare: list[int],
    implied: list[list[int]],
    sent: list[dict[int, int]],
    dead: set[int],
) -> tuple[dict[int, int], int | None]:
    came, queue = {start: start}, deque([start])
    while queue:
        if spare[node := queue.popleft()] < 0:
            return came, node
        for other in (*implied[node], *(back for back, amount in sent[node].items() if amount)):
            if other not in came and other not in dead:
                came[other] = node
                queue.append(other)
    return came, None


def _documents(rng: random.Random, site: Site, rows: int, columns: int) -> dict[str, str]:
    def plan(values: dict[Cell, int]) -> str:
        lines = [(r + 1, *(values[r, c] for c in range(columns))) for r in range(rows)]
        return csv_text(("row", *(f"column_{c + 1}" for c in range(columns))), lines)

    borings = [(r + 1, c + 1, top) for (r, c), top in site.borings.items()]
    return {
        "report.txt": REPORT.format(
            agency=agency(rng),
            low=_LOW,
            high=_HIGH,
            touch="a side or a corner" if site.corners else "a side",
            reach=site.reach,
            length=site.length,
            **{name: money(getattr(site, name), 0) for name in ("rock", "setup", "casing")},
        ),
        "borings.csv": csv_text(("row", "column", "top_of_rock"), borings),
        "grading-plan.csv": plan(site.subgrade),
        "pier-plan.csv": plan(site.piers),
    }
