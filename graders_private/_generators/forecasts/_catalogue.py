"""The kinds of work in the fictional market, and their pay items."""

from typing import NamedTuple

from bidbench.authoring.forecast.market import Item


class PayItem(NamedTuple):
    item: Item
    # On a contract of middling size.
    quantity: float
    unit_price: float


class Trade(NamedTuple):
    work_class: str
    # Of contracts and of vendors.
    share: float
    items: tuple[PayItem, ...]


def _items(*rows: tuple[str, str, float, float]) -> tuple[PayItem, ...]:
    return tuple(PayItem(Item(name, unit), *figures) for name, unit, *figures in rows)


TRADES = (
    Trade(
        "Paving",
        0.42,
        _items(
            ("ASPHALT SURFACE COURSE, 9.5 MM", "TON", 3200, 92),
            ("ASPHALT LEVELING COURSE, 12.5 MM", "TON", 2900, 84),
            ("ASPHALT BASE COURSE, 25 MM", "TON", 2100, 77),
            ("MILLING, ASPHALT PAVEMENT", "SY", 38000, 2.1),
            ("ASPHALT DRIVEWAYS AND APPROACHES", "TON", 380, 138),
            ("SHOULDER AGGREGATE", "TON", 1900, 31),
            ("FULL-DEPTH PATCHING", "SY", 900, 64),
        ),
    ),
    Trade(
        "Grading and drainage",
        0.28,
        _items(
            ("ROADWAY EXCAVATION", "CY", 9500, 17),
            ("EMBANKMENT IN PLACE", "CY", 6200, 14),
            ("CRUSHED STONE BASE, 8 INCH", "SY", 12500, 13.5),
            ("STORM SEWER, 18 INCH", "LF", 1500, 96),
            ("CATCH BASIN, 48 INCH", "EA", 24, 3900),
            ("CONCRETE CURB AND GUTTER", "LF", 4800, 27),
            ("CONCRETE SIDEWALK, 4 INCH", "SF", 15000, 6.2),
        ),
    ),
    Trade(
        "Structures",
        0.18,
        _items(
            ("DECK CONCRETE", "CY", 240, 760),
            ("ABUTMENT AND PIER CONCRETE", "CY", 190, 980),
            ("REINFORCING BARS, COATED", "LB", 72000, 1.85),
            ("STEEL H-PILES, DRIVEN", "LF", 1400, 88),
            ("DECK OVERLAY, POLYMER", "SY", 2300, 47),
            ("EXPANSION JOINT, STRIP SEAL", "LF", 210, 340),
        ),
    ),
    Trade(
        "Traffic safety",
        0.12,
        _items(
            ("W-BEAM GUARDRAIL", "LF", 4200, 29),
            ("GUARDRAIL END TERMINAL", "EA", 18, 3600),
            ("PAINT STRIPE, 6 INCH", "LF", 310000, 0.24),
            ("SIGN PANEL, ALUMINUM", "SF", 2400, 26),
            ("SIGNAL MAST ARM AND POLE", "EA", 5, 21000),
        ),
    ),
)
