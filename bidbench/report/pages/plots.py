"""Score against cost or latency, as SVG that takes its look from the page's style sheet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import product
from typing import NamedTuple

from bidbench.report.pages.axes import Axis, amount_axis, score_axis
from bidbench.stats.intervals import Interval

SERIES = 6
_WIDTH, _HEIGHT = 336, 260
# As in report.css. A letter is taken to be as wide as in a broad, bold font.
_FONT_SIZE, _LETTER_WIDTH = 10, 6.6
# How far a label may stand above or below its point. Past the first, a line joins them.
_LABEL_GAPS = 9, 20, 31, 42
# With more points than this, their intervals are drawn fainter.
_CROWD = 8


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
    chosen: bool = False


class _Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "_Area") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


_FRAME = _Area(39, 8, 324, 220)


@dataclass(frozen=True)
class _Plane:
    across: Axis
    up: Axis

    def x(self, amount: float) -> float:
        return _FRAME.left + self.across.share(amount) * (_FRAME.right - _FRAME.left)

    def y(self, score: float) -> float:
        return _FRAME.bottom - self.up.share(score) * (_FRAME.bottom - _FRAME.top)

    def at(self, point: Point) -> tuple[float, float]:
        return self.x(point.x), self.y(point.score)


def plot(points: Sequence[Point], x_label: str, show: Callable[[float], str]) -> str:
    plane = _Plane(
        amount_axis([x for point in points for x in (point.x, *(point.x_ci or ()))]),
        score_axis([score for point in points for score in (point.score, *point.score_ci)]),
    )
    parts = [
        *_axes(plane, x_label, show),
        _line("frontier", *sorted(plane.at(point) for point in points if point.best)),
        *_intervals(plane, points),
        *(_marker(plane, point) for point in sorted(points, key=lambda point: point.best)),
        *(_ring(plane, point) for point in points if point.chosen),
        *_labels(plane, points),
    ]
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}">{"".join(parts)}</svg>'


def _axes(plane: _Plane, x_label: str, show: Callable[[float], str]) -> Iterator[str]:
    left, _, right, bottom = _FRAME
    for score in plane.up.ticks:
        y = plane.y(score)
        yield _line("level", (left, y), (right, y))
        yield _text("scale end", left - 6, y, f"{score:.0%}")
    yield _line("axis", (left, bottom), (right, bottom))
    for amount in plane.across.ticks:
        x, text = plane.x(amount), show(amount)
        yield _line("axis", (x, bottom), (x, bottom + 3.5))
        furthest = _WIDTH - _LETTER_WIDTH * len(text) / 2
        yield _text("scale middle", min(x, furthest), bottom + 11, text)
    title = f"{x_label}, log scale" if plane.across.is_log else x_label
    yield _text("scale middle", (left + right) / 2, bottom + 26, title)


def _intervals(plane: _Plane, points: Sequence[Point]) -> Iterator[str]:
    for point in points:
        x, y = plane.at(point)
        style = f"interval s{point.series}"
        if len(points) > _CROWD:
            style += " faint"
        yield _line(style, *((x, plane.y(end)) for end in point.score_ci))
        yield _line(style, *((plane.x(end), y) for end in point.x_ci or ()))


def _marker(plane: _Plane, point: Point) -> str:
    x, y = plane.at(point)
    style = f"marker s{point.series}"
    if point.best:
        style += " best"
    if point.lower_bound:
        return f'<path class="{style}" d="M{x + 4.5:.1f} {y:.1f}l-8.5 4.25v-8.5z"/>'
    return f'<circle class="{style}" cx="{x:.1f}" cy="{y:.1f}" r="3.75"/>'


def _ring(plane: _Plane, point: Point) -> str:
    x, y = plane.at(point)
    return f'<circle class="ring" cx="{x:.1f}" cy="{y:.1f}" r="7"/>'


def _labels(plane: _Plane, points: Sequence[Point]) -> Iterator[str]:
    """Each label goes to the nearest place round its point that covers no other."""
    taken = [_Area(x - 4.5, y - 4.5, x + 4.5, y + 4.5) for x, y in map(plane.at, points)]
    coloured = len({point.series for point in points}) > 1
    for point in points:
        x, y = plane.at(point)
        places = _places(x, y, _LETTER_WIDTH * len(point.label))
        area = min(places, key=lambda area: (_is_outside(area), sum(map(area.overlaps, taken))))
        taken.append(area)
        on_right, middle = area.left > x, (area.top + area.bottom) / 2
        edge = area.left if on_right else area.right
        if round(abs(middle - y)) > _LABEL_GAPS[0]:
            yield _line("leader", (x, y), (edge, middle))
        style = f"name s{point.series}" if coloured else "name"
        if point.best:
            style += " best"
        yield _text(style if on_right else f"{style} end", edge, middle, point.label)


def _places(x: float, y: float, width: float) -> Iterator[_Area]:
    for gap, down, left in product(_LABEL_GAPS, (-1, 1), (x - 5 - width, x + 5)):
        top = y + down * gap - _FONT_SIZE / 2
        yield _Area(left, top, left + width, top + _FONT_SIZE)


def _is_outside(area: _Area) -> bool:
    fits_across = area.left >= _FRAME.left - 5 and area.right <= _WIDTH
    return not (fits_across and area.top >= 0 and area.bottom <= _FRAME.bottom + 5)


def _line(style: str, *corners: tuple[float, float]) -> str:
    through = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    return f'<polyline class="{style}" points="{through}"/>' if corners[1:] else ""


def _text(style: str, x: float, y: float, text: str) -> str:
    return f'<text class="{style}" x="{x:.1f}" y="{y:.1f}">{escape(text)}</text>'
