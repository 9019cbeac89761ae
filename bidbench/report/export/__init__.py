"""A run in the formats that other tools read."""

from collections.abc import Callable, Iterator

from bidbench.ledger.folder import RunFolder
from bidbench.report.export.atif import atif_lines
from bidbench.report.export.flat import csv_lines, json_lines
from bidbench.report.export.junit import junit_lines

# Each yields text that UTF-8 can carry, line ends included.
FORMATS: dict[str, Callable[[RunFolder], Iterator[str]]] = {
    "jsonl": json_lines,
    "csv": csv_lines,
    "junit": junit_lines,
    "atif": atif_lines,
}
