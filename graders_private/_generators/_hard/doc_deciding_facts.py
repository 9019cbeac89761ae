"""An award file with gaps: the awardee if all readings agree, or the fewest facts that decide."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from bidbench.authoring.draft import Draft

from .._common import agency, csv_text, firm_aliases, firms, redraw, short_name
from ._case import hard_case
from ._readings import Link, Readings, consistent_readings, smallest_deciding_set

PROMPT = """Our copy of this award file has gaps, numbered G1, G2 and so on, and each original costs
a trip to the archive. A reading is a way to fill every gap that agrees with the whole file. If
every reading gives the same award, name the awardee. If not, tell us the fewest gaps to look up,
all at once, so that we are sure to know the award whatever the originals show. If several sets are
equally small, list each in ascending order and take the one with the lowest first number, then the
lowest second, and so on. Answer with one JSON object with the keys awardee (the firm, or
"undecided") and look_up (the gaps, such as ["G2", "G7"], or an empty list). "Undecided" is a
complete answer here."""

RULES = """{agency}: Instructions to Bidders

1. A bid's total is the sum of quantity times unit price over all items.

2. A bid is rejected unless all of these are in order: {fatal}. A defect in {waived} is an
informality, and is waived.

3. {preference}

4. The award goes to the lowest bid that is not rejected. A tie goes to the bidder listed first.

5. In this copy, a gap in the checklist is either yes or no. A gap in the prices is one of the
figures that are listed with it, which are all that the smudged digits allow. Everything legible is
right, and so are the clerk's notes, which were made from the originals."""

_CHECKS = ("bond", "addenda", "signature", "dbe_form", "affidavit")
_ITEMS = {"excavation": (9000, 14), "base": (4000, 31), "asphalt": (3000, 88), "pipe": (1200, 96)}
# By level: bidders, gaps in the checklist, gaps in the prices, and the least size of the answer.
_SIZES = ((3, 3, 3, 2), (5, 8, 6, 4), (6, 14, 10, 6), (7, 18, 13, 7), (8, 22, 15, 8))
_MOST_READINGS = 25_000

Cell = tuple[int, str]


@dataclass(frozen=True)
class File:
    bidders: int
    # What the originals show: 1 or 0 for a check, and dollars for a price.
    values: dict[Cell, int]
    gaps: dict[Cell, tuple[int, ...]]
    notes: list[tuple[list[Cell], int]]
    waived: str
    # The percentage taken off the last bidder's total.
    preference: int


def generate(rng: random.Random, level: int) -> Draft:
    is_decided = rng.random() < 0.5
    file, awards, look_up = _usable_file(rng, level, is_decided)
    names = firms(rng, file.bidders)

    def answer(award: int | None, gaps: list[int]) -> dict[str, Any]:
        awardee = "undecided" if award is None else names[award]
        return {"awardee": awardee, "look_up": [f"G{gap + 1}" for gap in gaps]}

    expected = answer(int(awards[0]) if is_decided else None, look_up)
    wrong = {
        "looks up every gap": answer(None, list(range(len(file.gaps)))),
        "awards on the most hopeful reading": answer(_hopeful_award(file), []),
    }
    return hard_case(
        __file__,
        level,
        PROMPT,
        _documents(rng, file, names),
        title="The missing facts that decide an award",
        tags=["readings"],
        expected=expected,
        rules={"unordered": ["look_up"], "aliases": {"awardee": firm_aliases(names)}}
        if is_decided
        else {"unordered": ["look_up"]},
        wrong=wrong,
    )


def _usable_file(
    rng: random.Random, level: int, is_decided: bool
) -> tuple[File, Readings, list[int]]:
    def attempt(rng: random.Random) -> tuple[File, Readings, list[int]] | None:
        file = _draw(rng, level)
        order = list(file.gaps)
        links = [
            Link(
                [order.index(cell) for cell in cells if cell in file.gaps],
                total - sum(file.values[cell] for cell in cells if cell not in file.gaps),
            )
            for cells, total in file.notes
        ]
        readings = consistent_readings(list(file.gaps.values()), links, 4 * _MOST_READINGS)
        if readings is None or not 5**level <= len(readings) <= _MOST_READINGS:
            return None
        awards = _awards(file, readings)
        if awards.min() < 0 or (awards.min() == awards.max()) != is_decided:
            return None
        if is_decided:
            return (file, awards, []) if awards[0] != _hopeful_award(file) else None
        look_up = smallest_deciding_set(readings, awards)
        return (file, awards, look_up) if len(look_up) >= _SIZES[level - 1][3] else None

    found = redraw(rng, attempt, bool)
    assert found is not None
    return found


def _draw(rng: random.Random, level: int) -> File:
    bidders, check_gaps, price_gaps, _ = _SIZES[level - 1]
    checks = [(b, name) for b in range(bidders) for name in _CHECKS]
    prices = [(b, name) for b in range(bidders) for name in _ITEMS]
    values = dict.fromkeys(checks, 1)
    for b in range(bidders):
        scale = rng.uniform(0.92, 1.14)
        for item, (_, usual) in _ITEMS.items():
            values[b, item] = round(usual * scale * rng.uniform(0.92, 1.08))
    gaps: dict[Cell, tuple[int, ...]] = {}
    for cell in sorted(rng.sample(checks, check_gaps)):
        gaps[cell], values[cell] = (0, 1), int(rng.random() < 0.65)
    for cell in sorted(rng.sample(prices, price_gaps)):
        low = values[cell] - 3 * rng.randrange(3)
        gaps[cell] = (low, low + 3, low + 6)
    groups = [[(b, name) for b in range(bidders)] for name in (*_CHECKS, *_ITEMS)]
    groups += [[(b, name) for name in names] for b in range(bidders) for names in (_CHECKS, _ITEMS)]
    groups = [cells for cells in groups if sum(cell in gaps for cell in cells) > 1]
    kept = sorted(rng.sample(groups, round(len(groups) * rng.uniform(0.6, 0.9))))
    notes = [(cells, sum(values[cell] for cell in cells)) for cells in kept]
    return File(bidders, values, gaps, notes, rng.choice(_CHECKS[3:]), rng.choice((0, 3, 5)))


def _awards(file: File, readings: Readings) -> Readings:
    """The winner of each reading, or -1 if every bid is rejected."""
    filled: dict[Cell, Any] = file.values | dict(zip(file.gaps, readings.T, strict=True))
    ranks = np.zeros((file.bidders, len(readings)))
    for b in range(file.bidders):
        total = sum(filled[b, item] * quantity for item, (quantity, _) in _ITEMS.items())
        ranks[b] = total * (100 - file.preference * (b == file.bidders - 1))
        for check in _CHECKS:
            ranks[b] += np.where(filled[b, check] | (check == file.waived), 0, np.inf)
    return np.where(np.isinf(ranks.min(axis=0)), -1, ranks.argmin(axis=0))


def _hopeful_award(file: File) -> int:
    """With every check passed and every price at its middle figure, whatever the notes say."""
    return int(_awards(file, np.array([[choices[1] for choices in file.gaps.values()]]))[0])


def _documents(rng: random.Random, file: File, names: list[str]) -> dict[str, str]:
    numbers = {cell: f"G{n}" for n, cell in enumerate(file.gaps, 1)}

    def price(cell: Cell) -> object:
        if cell not in numbers:
            return file.values[cell]
        return f"{numbers[cell]}: {' or '.join(map(str, file.gaps[cell]))}"

    def check(cell: Cell) -> str:
        return numbers.get(cell) or ("no", "yes")[file.values[cell]]

    preference = "No bidder has a preference."
    if file.preference:
        preference = f"""For ranking only, the total of {names[-1]}, a resident firm, is reduced by
        {file.preference} percent."""
    fatal = ", ".join(name for name in _CHECKS if name != file.waived)
    notes = [_note(cells, total, names) for cells, total in file.notes]
    return {
        "instructions.txt": RULES.format(
            agency=agency(rng), fatal=fatal, waived=file.waived, preference=preference
        ),
        "quantities.csv": csv_text(("item", "quantity"), [(n, q) for n, (q, _) in _ITEMS.items()]),
        "unit-prices.csv": csv_text(
            ("bidder", *_ITEMS),
            [(n, *(price((b, i)) for i in _ITEMS)) for b, n in enumerate(names)],
        ),
        "checklist.csv": csv_text(
            ("bidder", *_CHECKS),
            [(n, *(check((b, c)) for c in _CHECKS)) for b, n in enumerate(names)],
        ),
        "clerk-notes.txt": "\n\n".join(["THE CLERK'S CONTROL TOTALS", *notes]),
    }


def _note(cells: list[Cell], total: int, names: list[str]) -> str:
    (bidder, column), is_one_bidder = cells[0], cells[0][0] == cells[1][0]
    firm = short_name(names[bidder])
    if column in _CHECKS:
        whose = (
            f"The checklist row of {firm}" if is_one_bidder else f"The checklist column {column}"
        )
        return f"{whose} has yes in exactly {total}."
    whose = f"of {firm}" if is_one_bidder else f"for {column}"
    return f"The unit prices {whose} add up to {total}."
