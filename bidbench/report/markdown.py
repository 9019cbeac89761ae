"""The report as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bidbench.report.audited import Audited, all_settings, report_notices
from bidbench.report.method import LIMITS, RULES, method_of
from bidbench.report.tables import Cell, TextTable, detail_tables, failure_table, score_table
from bidbench.report.tradeoffs import Tradeoffs
from bidbench.stats.measures import grouped
from bidbench.text import printable

# Markup, and what GitHub would turn into a link, a mention or a formula.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def markdown(runs: Sequence[Audited], best: Tradeoffs) -> str:
    return "\n\n".join(filter(None, _blocks(runs, best))) + "\n"


def _blocks(runs: Sequence[Audited], best: Tradeoffs) -> Iterator[str]:
    yield f"# bidbench report: {_text(', '.join(run.name for run in runs))}"
    yield from (f"> **{_text(notice)}**" for notice in report_notices(runs))
    for run in runs:
        yield f"**{_text(run.name)}: {run.verdict}.**"
        yield _list(map(_text, run.remarks))
    settings = all_settings(runs)
    yield from _table(score_table(settings), "##")
    frontiers = {"cost": best.on_cost, "latency": best.on_latency}
    yield _list(
        f"Best trade-offs of score and {measure}: {_text(', '.join(labels))}."
        for measure, labels in frontiers.items()
        if labels
    )
    yield _text(best.reading)
    for table in (failure_table(settings), *detail_tables(settings), _missed(runs)):
        yield from _table(table, "##")
    yield from ("## Method", _list(RULES))
    for run in runs:
        method = method_of(run)
        yield f"### Run {_text(run.name)}"
        yield _list(f"{name}: {_text(fact)}" for name, fact in method.facts.items())
        for table in method.tables:
            yield from _table(table, "####")
    yield from ("### What the figures don't show", _list(LIMITS))


def _missed(runs: Sequence[Audited]) -> TextTable:
    rows = [
        [setting.label, case, f"{failed} of {len(attempts)}"]
        for run in runs
        for setting in run.settings
        for case, attempts in grouped(run.rows_of(setting), lambda row: row.case).items()
        if (failed := sum(row.accepted is False for row in attempts))
    ]
    return TextTable("Cases with failures", ("Setting", "Case", "Failed"), rows, prose=True)


def _table(table: TextTable, level: str) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(cell: Cell) -> str:
        return _text(f"{cell.text} ({cell.aside})" if cell.aside else cell.text)

    if table.rows:
        rule = ["---", *["---" if table.prose else "---:"] * (len(table.header) - 1)]
        rows = [map(_text, table.header), rule, *(map(cell, row) for row in table.cells)]
        yield from (f"{level} {table.title}", "\n".join(map(line, rows)), _text(table.note))


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _text(words: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(printable(words).split()))
