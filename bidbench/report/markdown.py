"""The report as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from bidbench.report.audited import (
    AUDIT_MEANS,
    Audited,
    all_settings,
    opening_of_runs,
    published,
    report_notices,
)
from bidbench.report.health import SuiteHealth, case_groups
from bidbench.report.method import LIMITS, RULES, endings_table, left_out, method_of
from bidbench.report.tables import Cell, TextTable, detail_tables, failure_table, score_table
from bidbench.report.tradeoffs import Tradeoffs
from bidbench.stats.measures import grouped
from bidbench.text import count, printable, some

# Markup, and what GitHub would turn into a link, a mention or a formula.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
# So that the report of a large suite can still be read, or posted as a comment.
_MOST_LISTED = 200


def markdown(runs: Sequence[Audited], best: Tradeoffs, health: SuiteHealth) -> str:
    return "\n\n".join(filter(None, _blocks(published(runs), best, health))) + "\n"


def _blocks(runs: Sequence[Audited], best: Tradeoffs, health: SuiteHealth) -> Iterator[str]:
    yield f"# bidbench report: {_text(', '.join(run.name for run in runs))}"
    yield from (f"> **{_with_commands(notice)}**" for notice in report_notices(runs))
    settings = all_settings(runs)
    if opening := opening_of_runs(best.recommendation, runs):
        yield from ("## Verdict", f"**{_text(opening.headline)}**")
        yield _list(map(_with_commands, opening.sentences))
    for run in runs:
        yield f"**{_text(run.name)}: {run.verdict}.**"
        yield _list(map(_with_commands, run.remarks))
    yield AUDIT_MEANS
    yield from _table(score_table(settings), "##")
    frontiers = {"cost": best.on_cost, "latency": best.on_latency}
    yield _list(
        f"Best trade-offs of score and {measure}: {_text(', '.join(labels))}."
        for measure, labels in frontiers.items()
        if labels
    )
    yield _text(best.reading)
    yield from _table(failure_table(settings), "##")
    for run in runs:
        yield from _table(endings_table(run, _MOST_LISTED, several=len(runs) > 1), "##")
    yield from _health(health)
    for table in (*detail_tables(settings), _missed(runs)):
        yield from _table(table, "##")
    yield from ("## Method", _list(RULES))
    for run in runs:
        method = method_of(run)
        yield f"### Run {_text(run.name)}"
        yield _list(f"{name}: {_text(fact)}" for name, fact in method.facts.items())
        for table in method.tables:
            yield from _table(table, "####")
    yield from ("### What the figures don't show", _list(LIMITS))


def _health(health: SuiteHealth) -> Iterator[str]:
    if groups := case_groups(health):
        yield "## Check your suite"
    for group in groups:
        cases = [f"{id} ({remark})" if remark else id for id, remark in group.cases.items()]
        yield f"### {group.title}: {count(len(cases), 'case')}"
        yield from (group.advice, _text(some(cases, _MOST_LISTED)))


def _missed(runs: Sequence[Audited]) -> TextTable:
    rows = [
        [setting.label, case, f"{failed} of {len(attempts)}"]
        for run in runs
        for setting in run.settings
        for case, attempts in grouped(run.rows_of(setting), lambda row: row.case).items()
        if (failed := sum(row.accepted is False for row in attempts))
    ]
    header, note = ("Setting", "Case", "Failed"), left_out(len(rows) - _MOST_LISTED, runs)
    return TextTable("Cases with failures", header, rows[:_MOST_LISTED], note, prose=True)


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


def _with_commands(sentence: str) -> str:
    """Our own commands stay code, and all else is text."""
    parts = re.split(r"(`bidbench [\w ./-]+`)", sentence)
    return "".join(part if number % 2 else _escaped(part) for number, part in enumerate(parts))


def _escaped(words: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", printable(words)))


def _text(words: str) -> str:
    return _escaped(words).strip()
