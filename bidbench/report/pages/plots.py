"""Score against cost or latency, as SVG that takes its colours from the page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import product
from math import ceil
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from bidbench.stats.intervals import Interval

SERIES = 6
# matplotlib takes only real colours, so these stand in for the page's variables.
_COLOURS = {
    name: f"#0a0b{number:02x}"
    for number, name in enumerate(
        ("ink", "quiet", "rule", "card", *(f"s{n}" for n in range(SERIES)))
    )
}
_SIZE_PT = 336, 260
_FONT_PT = 10
_STYLE: dict[Any, object] = {
    "svg.fonttype": "none",
    "font.size": _FONT_PT,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": _COLOURS["quiet"],
    "axes.labelcolor": _COLOURS["quiet"],
    "axes.axisbelow": True,
    "xtick.color": _COLOURS["quiet"],
    "ytick.color": _COLOURS["quiet"],
    "ytick.left": False,
    "grid.color": _COLOURS["rule"],
}


@dataclass(frozen=True)
class Point:
    label: str
    series: int
    x: float
    x_ci: Interval | None
    score: float
    score_ci: Interval
    best: bool
    lower_bound: bool


def plot(points: Sequence[Point], x_label: str, show: Callable[[float], str]) -> str:
    # The user's own matplotlibrc must not change a report.
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        matplotlib.rcParams["svg.hashsalt"] = x_label
        figure = Figure(figsize=(_SIZE_PT[0] / 72, _SIZE_PT[1] / 72), dpi=72)
        axes = figure.add_axes((0.115, 0.155, 0.86, 0.815))
        _scale(axes, points, show)
        axes.set_xlabel(x_label + ", log scale" * (axes.get_xscale() == "log"))
        _draw(axes, points)
        _label(axes, points)
        svg = StringIO()
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", transparent=True, metadata=blank)
    return _themed(svg.getvalue())


def _scale(axes: Axes, points: Sequence[Point], show: Callable[[float], str]) -> None:
    xs = [x for point in points for x in (point.x, *(point.x_ci or ()))]
    if min(xs) > 0 and max(xs) > 12 * min(xs):
        axes.set_xscale("log")
        axes.set_xlim(min(xs) / 1.3, max(xs) * 1.3)
        spread = max(xs) / min(xs)
        steps = (1, 2, 5) if spread < 60 else (1, 3) if spread < 600 else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=12 if steps[1:] else 6))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        room = 0.18 * (max(xs) - min(xs) or max(xs) or 1)
        axes.set_xlim(max(0, min(xs) - room), max(xs) + room / 2)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
    lowest = max(0, int(10 * min(point.score_ci[0] for point in points) - 0.2) / 10)
    highest = ceil(10 * max(point.score_ci[1] for point in points)) / 10
    margin = (highest - lowest) * 0.05
    axes.set_ylim(lowest - (0 if lowest else margin), highest + margin)
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=(1, 2, 5, 10)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: show(x)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{abs(y):.0%}"))
    axes.grid(axis="y")


def _draw(axes: Axes, points: Sequence[Point]) -> None:
    best = sorted((point.x, point.score) for point in points if point.best)
    if best[1:]:
        axes.plot(*zip(*best, strict=True), color=_COLOURS["quiet"], lw=1, ls=(0, (3, 3)))
    for point in points:
        colour = _COLOURS[f"s{point.series}"]
        bars = ((point.x, point.x), point.score_ci), (point.x_ci, (point.score, point.score))
        for xs, ys in bars:
            if xs:
                axes.plot(xs, ys, color=colour, alpha=0.25 if points[8:] else 0.45, lw=1.2)
        axes.plot(
            point.x,
            point.score,
            marker=">" if point.lower_bound else "o",
            markersize=8.5 if point.lower_bound else 7.5,
            markeredgewidth=1.4,
            color=colour,
            markerfacecolor=colour if point.best else _COLOURS["card"],
            zorder=4 if point.best else 3,
        )


def _label(axes: Axes, points: Sequence[Point]) -> None:
    """Each label goes to the nearest place round its point that covers no other."""
    centres = [axes.transData.transform((point.x, point.score)) for point in points]
    taken = [Bbox.from_bounds(x - 4.5, y - 4.5, 9, 9) for x, y in centres]
    coloured = len({point.series for point in points}) > 1
    for point, (x, y) in zip(points, centres, strict=True):
        width, height = 0.62 * _FONT_PT * len(point.label), _FONT_PT
        places = [
            (
                gap,
                Bbox.from_bounds(
                    x + side * (5 + width / 2) - width / 2, y + up * gap - height / 2, width, height
                ),
            )
            for gap, up, side in product((9, 20, 31, 42), (1, -1), (-1, 1))
        ]
        gap, box = min(places, key=lambda place: _clashes(place[1], taken, axes.bbox.padded(7)))
        taken.append(box)
        leader = {
            "arrowstyle": "-",
            "color": _COLOURS["quiet"],
            "lw": 0.5,
            "shrinkA": 0,
            "shrinkB": 4,
        }
        on_right = box.x0 > x
        axes.annotate(
            point.label,
            (point.x, point.score),
            ((box.x0 if on_right else box.x1) - x, box.y0 + height / 2 - y),
            textcoords="offset points",
            ha="left" if on_right else "right",
            va="center",
            color=_COLOURS[f"s{point.series}" if coloured else "ink"],
            weight="bold" if point.best else "normal",
            arrowprops=leader if gap > 9 else None,
            zorder=5,
        )


def _clashes(box: Bbox, taken: Sequence[Bbox], frame: Bbox) -> int:
    inside = frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)
    return int(box.count_overlaps(taken)) + 100 * (not inside)


def _themed(svg: str) -> str:
    svg = svg[svg.index("<svg") :]
    # Two plots share a page, so the ids of groups would clash, and a style would be global.
    svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>|; font-family: [^;"]*', "", svg, flags=re.S)
    for name, colour in _COLOURS.items():
        svg = svg.replace(colour, f"var(--{name})")
    return svg
