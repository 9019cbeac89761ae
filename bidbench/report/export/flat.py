"""Rows as JSON Lines and as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields

from bidbench.ledger.folder import RunFolder
from bidbench.stats.judge import judge_cost
from bidbench.stats.rows import Row, rows_of
from bidbench.text import printable, well_formed

_NESTED = ("summary", "verdict", "judge_calls")
_PLAIN = tuple(field.name for field in fields(Row) if field.name not in _NESTED)
_METRICS = {"forecast_error": "error", "forecast_baseline_error": "baseline_error"}
# A spreadsheet that is set to another separator starts a cell after each semicolon too.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[ "]*[-=+@\uff0b\uff0d\uff1d\uff20])""")
# Excel's limit is 32,767 UTF-16 units, and it spills the rest into the next row.
_MAX_CELL = 16_000


def flat_row(row: Row) -> dict[str, object]:
    """The fields of an export. Each holds text, a number, a truth value, ids or None."""
    verdict, caller = row.verdict, row.summary and row.summary.caller
    values: dict[str, object] = {name: getattr(row, name) for name in _PLAIN}
    values |= {
        "replaces": list(row.replaces),
        "caller_cost_usd": caller.cost_usd if caller else None,
        "judge_cost_usd": judge_cost([row]).usd,
        "blame": verdict.blame if verdict else None,
        "failed_checks": "\n".join(failed_checks(row)) if verdict else None,
        **{name: verdict.metrics.get(key) if verdict else None for name, key in _METRICS.items()},
    }
    return {name: well_formed(v) if isinstance(v, str) else v for name, v in values.items()}


def failed_checks(row: Row) -> list[str]:
    checks = row.verdict.checks if row.verdict else ()
    return [f"{c.name}: {c.detail}" if c.detail else c.name for c in checks if not c.passed]


def json_lines(run: RunFolder) -> Iterator[str]:
    return (json.dumps(flat_row(row)) + "\n" for row in rows_of(run))


def csv_lines(run: RunFolder) -> Iterator[str]:
    for number, values in enumerate(map(flat_row, rows_of(run))):
        if number == 0:
            yield _csv_line(values)
        yield _csv_line(map(_cell, values.values()))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list):
        return " ".join(value)
    if not isinstance(value, str):
        return value
    text = " | ".join(" ".join(line.split()) for line in printable(value).splitlines())
    return _FORMULA.sub("'", text)[:_MAX_CELL]
