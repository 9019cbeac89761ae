"""The tables that a batch shows the agent."""

import csv
import io
from collections.abc import Iterable, Sequence

from bidbench.authoring.forecast.history import History
from bidbench.authoring.forecast.market import Contract

MAX_SOURCE_BYTES = 58_000

Sources = dict[str, tuple[str, str]]

CONTRACT_HEADER = (
    "contract", "month", "county", "size_usd", "work_classes", "dbe_percent", "main_items",
)  # fmt: skip
CONTRACT_NOTES = """\
Vendors (V), counties (K), past contracts (H) and coming contracts (C) are under pseudonyms, whose
numbers carry no meaning. A long table is split into numbered sources. An empty cell is unknown.

month          When bids were or will be opened.
size_usd       The contract's measured items at their past median prices, to two significant
               figures. It leaves out lump sums and one-off items, and is not the agency's estimate.
work_classes   The prequalification classes that the advertisement names.
dbe_percent    The advertised goal for disadvantaged business participation.
main_items     The largest items by that same measure, largest first.
"""


def describe(history: History, contract: Contract) -> list[object]:
    """A row under CONTRACT_HEADER, from what was known before bidding."""
    size = round(float(f"{history.size(contract):.2g}"))
    items = " | ".join(item.description for item in history.main_items(contract, 3))
    return [
        contract.id,
        month(contract),
        contract.county,
        size or "",
        *contract.advertisement,
        items,
    ]


def month(contract: Contract) -> str:
    return contract.let_on.isoformat()[:7]


def figure(value: float) -> str:
    return repr(value).removesuffix(".0")


def table(id: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Sources:
    """One CSV source, or numbered ones that each repeat the header."""
    heading = _line(header)
    parts, size = [[heading]], len(heading)
    for line in map(_line, rows):
        if size + len(line.encode()) > MAX_SOURCE_BYTES:
            parts.append([heading])
            size = len(heading)
        parts[-1].append(line)
        size += len(line.encode())
    ids = [id] if len(parts) == 1 else [f"{id}-{n}" for n in range(1, len(parts) + 1)]
    return {id: (f"{id}.csv", "".join(part)) for id, part in zip(ids, parts, strict=True)}


def _line(cells: Sequence[object]) -> str:
    buffer = io.StringIO()
    # A spreadsheet would run a description that starts like a formula.
    inert = (f"'{cell}" if str(cell).startswith(tuple("=+-@")) else cell for cell in cells)
    csv.writer(buffer, lineterminator="\n").writerow(inert)
    return buffer.getvalue()
