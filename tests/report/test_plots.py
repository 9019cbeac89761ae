import random
from xml.etree import ElementTree

import pytest

from bidbench.report.pages.axes import amount_axis, score_axis
from bidbench.report.pages.plots import Point, plot


def point(label, x, score, **fields):
    plain = {"series": 0, "x_ci": None, "best": False, "lower_bound": False}
    ci = max(0, score - 0.1), min(1, score + 0.1)
    return Point(label=label, x=x, score=score, score_ci=ci, **plain | fields)


def drawn(*points):
    return ElementTree.fromstring(plot(points, "Cost", "${:g}".format))


def texts(svg):
    return {text.text: (float(text.get("x")), float(text.get("y"))) for text in svg.iter("text")}


@pytest.mark.parametrize(("costs", "title"), [((2, 5), "Cost"), ((1, 100), "Cost, log scale")])
def test_a_point_stands_over_the_tick_of_its_cost_and_beside_that_of_its_score(costs, title):
    svg = drawn(point("a", costs[0], 0.6), point("b", costs[1], 0.9))
    ticks = texts(svg)
    assert title in ticks
    assert [(float(c.get("cx")), float(c.get("cy"))) for c in svg.iter("circle")] == [
        (ticks[f"${cost}"][0], ticks[score][1])
        for cost, score in zip(costs, ("60%", "90%"), strict=True)
    ]


def test_a_lower_bound_is_an_arrowhead_and_a_best_trade_off_is_filled():
    svg = drawn(point("a", 1, 0.5, lower_bound=True), point("b", 2, 0.9, best=True))
    markers = {e.tag: e.get("class") for e in svg if "marker" in e.get("class")}
    assert markers == {"path": "marker s0", "circle": "marker s0 best"}


def test_settings_with_the_same_figures_get_separate_labels_which_stay_text():
    names = ["<b>&", "low", "high", "max", "medium"]
    places = texts(drawn(*(point(name, 1, 0.5) for name in names)))
    assert len({places[name] for name in names}) == len(names)


def test_any_values_lie_on_their_axis_with_a_readable_number_of_ticks():
    rng = random.Random(1)
    for _ in range(2_000):
        size, spread = 10 ** rng.uniform(-5, 4), rng.choice([0, 0.01, 0.5, 3, 8])
        amounts = [size * rng.lognormvariate(0, spread) * (rng.random() > 0.1) for _ in range(3)]
        scores = rng.choices([0, 1, rng.random(), rng.random()], k=2)
        for axis, values in ((amount_axis(amounts), amounts), (score_axis(scores), scores)):
            assert all(0 <= round(axis.share(value), 9) <= 1 for value in (*values, *axis.ticks))
            assert 2 <= len(axis.ticks) <= 8, values
