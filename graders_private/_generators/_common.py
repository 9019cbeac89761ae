"""What case generators share: fictional names, exact arithmetic, formatting and redrawing."""

import csv
import io
import math
import random
import textwrap
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

T = TypeVar("T")
Exact = Decimal | Fraction | int

MAX_DRAWS = 5000

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_SMALL_NUMBERS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_FIRM_STEMS = (
    "Aldervane", "Brackwell", "Corvath", "Dunmarrow", "Elstrand", "Fenwarden", "Garrowby",
    "Halvermoor", "Ingleholt", "Jessamer", "Kestwick", "Lormont", "Marlquist", "Norhaven",
    "Orrendale", "Pellworth", "Quillon", "Ravenmoor", "Stroudell", "Tarnwick", "Ulverby",
    "Vandermoor", "Wexcombe", "Yarrowen", "Zellmark", "Ashgarth", "Birchallow", "Cindervale",
    "Dravenport", "Emberlin", "Foxharrow", "Glenmarsh", "Hollistry", "Ivermont", "Juniver",
    "Kilbarrow", "Larkmead", "Mossgrave", "Nettlecombe", "Oakhollow", "Pinnevar", "Redmarrow",
    "Saltmere", "Thornquist", "Umberfield", "Veltrane", "Winslade", "Yewbank",
)  # fmt: skip
_TRADES = ("Paving", "Construction", "Contracting", "Civil", "Constructors", "Roadbuilders")
_LEGAL_FORMS = ("Co.", "Inc.", "LLC", "Corp.")
_STATES = ("Calder", "Norvania", "Tessaly", "West Arden", "Merrowan", "Halcyon")
_COUNTIES = (
    "Ansley", "Bellmarsh", "Carrow", "Dunleith", "Eskridge", "Farrowgate", "Galloran", "Harlowe",
    "Iverly", "Kenmarsh", "Lathrow", "Merriden", "Orland", "Penhallow", "Rushmere", "Selwick",
)  # fmt: skip
_GIVEN_NAMES = (
    "Ana", "Boyd", "Carla", "Dev", "Elena", "Femi", "Greta", "Hollis", "Imani", "Jonas",
    "Keiko", "Luis", "Marta", "Noel", "Opal", "Priya", "Ruben", "Sana", "Tomas", "Vera",
)  # fmt: skip
_FAMILY_NAMES = (
    "Abernell", "Bascombe", "Castellan", "Drummel", "Eversole", "Fontaigne", "Grewell",
    "Hatterly", "Ishimoor", "Jarvik", "Kowalden", "Lindqvale", "Montrell", "Nakamere",
    "Okonner", "Prewett", "Rasmund", "Solvang", "Trevane", "Whitlaw",
)  # fmt: skip


def firms(rng: random.Random, count: int, trades: Sequence[str] = _TRADES) -> list[str]:
    """Up to 48 names like "Corvath Paving Co.", each with its own first word and no comma."""
    stems = rng.sample(_FIRM_STEMS, count)
    return [f"{stem} {rng.choice(trades)} {rng.choice(_LEGAL_FORMS)}" for stem in stems]


def short_name(firm: str) -> str:
    return firm.split()[0]


def firm_aliases(names: Iterable[str]) -> dict[str, list[str]]:
    """The other fair spellings of each name from `firms`, for a table under `aliases`."""
    return {name: [name.rsplit(" ", 1)[0], short_name(name)] for name in names}


def agency(rng: random.Random) -> str:
    return f"{rng.choice(_STATES)} Department of Transportation"


def county(rng: random.Random) -> str:
    return f"{rng.choice(_COUNTIES)} County"


def people(rng: random.Random, count: int) -> list[str]:
    pairs = zip(rng.sample(_GIVEN_NAMES, count), rng.sample(_FAMILY_NAMES, count), strict=True)
    return [f"{given} {family}" for given, family in pairs]


def counties(rng: random.Random, count: int) -> list[str]:
    return [f"{name} County" for name in rng.sample(_COUNTIES, count)]


def contract_number(rng: random.Random) -> str:
    return f"{rng.randint(10, 89)}{rng.randint(100, 999)}-{rng.randint(1000, 9999)}"


def route(rng: random.Random) -> str:
    return f"State Route {rng.randint(11, 389)}"


def draw_decimal(
    rng: random.Random, low: str | int, high: str | int, step: str = "0.01"
) -> Decimal:
    """A value from `low` to `high` inclusive, a whole number of steps above `low`."""
    steps = int((Decimal(high) - Decimal(low)) / Decimal(step))
    return Decimal(low) + rng.randint(0, steps) * Decimal(step)


def draw_date(rng: random.Random, first: date, last: date) -> date:
    return first + timedelta(days=rng.randint(0, (last - first).days))


def half_up(value: Exact, places: int = 2) -> Decimal:
    """Round exactly, with halves going away from zero."""
    units = math.floor(abs(Fraction(value)) * Fraction(10) ** places + Fraction(1, 2))
    return Decimal(-units if value < 0 else units).scaleb(-places)


def near_half(value: Exact, places: int = 2) -> bool:
    """Whether a solver working in binary floating point could round `value` the other way."""
    remainder = abs(Fraction(value)) * Fraction(10) ** places % 1
    return abs(remainder - Fraction(1, 2)) < Fraction(1, 1000)


def number(value: Exact, places: int = 0) -> str:
    """Like "12,480.5"."""
    return f"{half_up(value, places):,f}"


def spelled(value: int) -> str:
    """Like "forty-two thousand five hundred", for a whole number under a million."""
    for size, word in ((1000, "thousand"), (100, "hundred")):
        if value >= size:
            rest = f" {spelled(value % size)}" if value % size else ""
            return f"{spelled(value // size)} {word}{rest}"
    if value < 20:
        return _SMALL_NUMBERS[value]
    return _TENS[value // 10 - 2] + (f"-{_SMALL_NUMBERS[value % 10]}" if value % 10 else "")


def money(value: Exact, places: int = 2) -> str:
    """Like "$1,450.50" or "-$12.00"."""
    rounded = half_up(value, places)
    return f"{'-' if rounded < 0 else ''}${abs(rounded):,f}"


def month_year(day: date) -> str:
    """Like "March 2031", whatever the locale."""
    return f"{MONTHS[day.month - 1]} {day.year}"


def long_date(day: date) -> str:
    """Like "March 4, 2031", whatever the locale."""
    return f"{MONTHS[day.month - 1]} {day.day}, {day.year}"


def us_date(day: date) -> str:
    """Like "03/04/2031"."""
    return f"{day.month:02}/{day.day:02}/{day.year}"


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([header, *rows])
    return buffer.getvalue()


def fixed_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "") -> str:
    """Columns two or more spaces apart under a dashed rule, with no final newline.

    `align` has one "<" or ">" per column. Columns past its end are aligned left.
    """
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    formats = [
        f"{side}{width}" for side, width in zip(align.ljust(len(widths), "<"), widths, strict=True)
    ]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in cells)


def wrap(paragraph: str, width: int = 96, indent: str = "") -> str:
    """Fill a paragraph, breaking only at spaces. `indent` goes before each later line."""
    return textwrap.fill(
        paragraph, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def redraw(
    rng: random.Random, draw: Callable[[random.Random], T], usable: Callable[[T], bool]
) -> T:
    """Draw facts until they are usable: no ties, no rounding edges, and every trap bites."""
    for _ in range(MAX_DRAWS):
        facts = draw(rng)
        if usable(facts):
            return facts
    raise RuntimeError(f"{draw.__module__} drew no usable facts in {MAX_DRAWS} tries.")
