"""The overview's two charts: which settings they show, and under what names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bidbench.report.pages.plots import SERIES, Point, plot
from bidbench.report.tradeoffs import Tradeoffs
from bidbench.report.words import round_usd
from bidbench.stats.figures import Figures
from bidbench.stats.intervals import Interval
from bidbench.text import some

_MOST_NAMED = 8
_LONGEST_NAME = 18
# A setting's value, its interval, and whether it is a lower bound.
Place = Callable[[Figures], tuple[float | None, Interval | None, bool]]


@dataclass(frozen=True)
class Chart:
    title: str
    svg: str
    note: str


@dataclass(frozen=True)
class Mark:
    """How a setting appears in both charts."""

    setting: Figures
    label: str
    series: int


def marks_of(settings: Sequence[Figures]) -> list[Mark]:
    """Settings are numbered when their names would crowd a chart. A model has one colour."""
    scored = [s for s in settings if s.delivery_score is not None]
    named = len(scored) <= _MOST_NAMED and all(
        len(s.label) <= _LONGEST_NAME and s.label.isascii() and s.label.isprintable()
        for s in scored
    )
    subjects = [(s.label.removeprefix(s.name), s.agent, s.version, s.model) for s in scored]
    series = list(dict.fromkeys(subjects))
    return [
        Mark(s, s.label if named else str(number), series.index(subject) % SERIES)
        for number, (s, subject) in enumerate(zip(scored, subjects, strict=True), 1)
    ]


def charts(marks: Sequence[Mark], best: Tradeoffs, chosen: Figures | None) -> list[Chart]:
    def cost(s: Figures) -> tuple[float | None, Interval | None, bool]:
        return s.cost_per_100_accepted_usd, s.cost_ci, s.cost_is_lower_bound

    def latency(s: Figures) -> tuple[float | None, Interval | None, bool]:
        return s.median_latency_s, s.latency_ci, False

    axes = (
        ("cost", cost, best.on_cost, "Cost per 100 passes", round_usd),
        ("latency", latency, best.on_latency, "Median latency", "{:,g} s".format),
    )
    return [_chart(marks, chosen, *axis) for axis in axes if marks]


def _chart(
    marks: Sequence[Mark],
    chosen: Figures | None,
    measure: str,
    place: Place,
    best: list[str],
    x_label: str,
    tick: Callable[[float], str],
) -> Chart:
    points, absent, names = [], [], {mark.setting.label: mark.label for mark in marks}
    for mark in marks:
        s, (x, x_ci, lower_bound) = mark.setting, place(mark.setting)
        if x is None or s.delivery_score is None or s.delivery_ci is None:
            absent.append(s.label)
        else:
            score = s.delivery_score, s.delivery_ci
            marked = s.label in best, lower_bound, s is chosen
            points.append(Point(mark.label, mark.series, x, x_ci, *score, *marked))
    notes = [
        "Lines are 95% intervals." if points else "",
        f"Best trade-offs, filled: {', '.join(names[label] for label in best)}." if best else "",
        "The ring marks the recommended setting." if any(point.chosen for point in points) else "",
        "An arrowhead is a lower bound." if any(point.lower_bound for point in points) else "",
        f"No {measure} to show for {some(absent)}." if absent else "",
    ]
    svg = plot(points, x_label, tick) if points else ""
    return Chart(f"Score against {measure}", svg, " ".join(filter(None, notes)))
