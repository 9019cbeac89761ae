"""Figures as people read them."""

from collections.abc import Callable
from math import floor, log10

NONE = "n/a"
# Each follows a number of cases.
CASE_KINDS = {
    "delivery": "scored",
    "blocked": "unanswerable on purpose",
    "bidder_forecast": "to forecast bidders",
    "price_forecast": "to forecast prices",
}


def percent(share: float | None, lower_bound: object = False) -> str:
    if share is None:
        return NONE
    # Only a perfect score reads as 100%, and only a zero one as 0%.
    shown = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    return f"{'≥' if lower_bound else ''}{shown:.1%}"


def brier(score: float | None) -> str:
    return NONE if score is None else f"{score:.4f}"


def usd(amount: float | None, lower_bound: bool | None = False) -> str:
    """To the cent, or to three figures if that is finer."""
    if amount is None:
        return "unknown"
    places = max(2, 2 - floor(log10(amount))) if amount else 2
    return f"{'≥' if lower_bound else ''}${amount:,.{places}f}"


def round_usd(amount: float) -> str:
    """A price or a tick, with no more places than it needs: $2, $0.10, $0.125."""
    whole, _, fraction = f"${amount:,.9f}".rstrip("0").partition(".")
    return f"{whole}.{fraction:0<2}" if fraction else whole


def seconds(time_s: float | None) -> str:
    if time_s is None:
        return NONE
    return f"{time_s:,.{3 if time_s < 0.1 else 2 if time_s < 10 else 1}f} s"


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def signed(show: Callable[[float], str]) -> Callable[[float], str]:
    return lambda value: ("-" if value < 0 else "+" if value else "") + show(abs(value))


def span(interval: tuple[float, float] | None, show: Callable[[float], str]) -> str:
    return f"{show(interval[0])} to {show(interval[1])}" if interval else "no interval"


def number(value: int | None) -> str:
    return "unknown" if value is None else f"{value:,}"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def shortened(text: str, length: int) -> str:
    return f"{text[:length]}…" if len(text) > length else text


def about(time_s: float | None) -> str:
    if time_s is None:
        return "unknown"
    if time_s < 90:
        return f"about {max(time_s, 1):.0f} s"
    return f"about {time_s / 60:.0f} min" if time_s < 5400 else f"about {time_s / 3600:.1f} h"
