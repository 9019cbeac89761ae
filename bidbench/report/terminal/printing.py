"""Tables on a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from shlex import quote
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bidbench.ledger.folder import RunFolder
from bidbench.report.failures import failed_cases
from bidbench.report.notices import SIMULATED, attempt_notices, caveats
from bidbench.report.opening import Opening, opening_of
from bidbench.report.tables import Cell, TextTable, summary_tables
from bidbench.stats.figures import figures_of
from bidbench.stats.measures import grouped
from bidbench.stats.pairs import Contender
from bidbench.stats.recommendation import recommend
from bidbench.stats.rows import Row, rows_of
from bidbench.text import count, printable, some

_UNLIMITED_WIDTH = 10_000
_USUAL_WIDTH = 80
_CASES_NAMED = 10


def print_summary(run: RunFolder) -> None:
    """The figures of each setting, from the ledger as it stands. Nothing is audited."""
    rows = rows_of(run)
    settings = figures_of(run, rows)
    notices = [*notices_of(run, rows), *caveats(settings)]
    by_setting = grouped(rows, lambda row: row.setting)
    found = recommend([Contender(s, by_setting[s.name]) for s in settings])
    with opening_around(notices, opening_of(found, settings, [run.path])):
        print_tables(summary_tables(settings))
        print_lines(failure_lines(run, rows))


def notices_of(run: RunFolder, rows: Sequence[Row]) -> list[str]:
    found = attempt_notices(run, rows, run.path)
    return [SIMULATED, *found] if run.manifest.simulated else found


@contextmanager
def opening_around(notices: Sequence[str], opening: Opening | None) -> Iterator[None]:
    """The verdict comes first. A terminal scrolls it away, so there its headline is said again."""
    if notices:
        print_lines([*notices, ""], "yellow")
    if opening:
        print_lines([opening.headline], "bold")
        print_lines([*opening.sentences, ""])
    yield
    if opening and Console().is_terminal:
        print_lines(["", opening.headline], "bold")


def failure_lines(run: RunFolder, rows: Sequence[Row]) -> Iterator[str]:
    if not (cases := failed_cases(rows)):
        return
    yield f"{count(len(cases), 'case')} of {len(run.cases):,} had a failed attempt:"
    for case, failures in list(cases.items())[:_CASES_NAMED]:
        yield f"  {case}: " + some([f"{n:,} in {name}" for name, n in failures.most_common()])
    if (more := len(cases) - _CASES_NAMED) > 0:
        yield f"  and {more:,} more"
    yield f"To see why: bidbench show {quote(str(run.path))}"


def print_tables(tables: Iterable[TextTable]) -> None:
    console = Console()
    for table in tables:
        grid = _grid(table, console)
        if not console.is_terminal:
            # A log has no width, so nothing in it is folded.
            console.width = _UNLIMITED_WIDTH
        console.print(_text(table.title, "bold", console), grid, sep="\n")
        print_lines([table.note + "\n" if table.note else ""], "dim")


def print_lines(lines: Iterable[str], style: str = "", wrap: bool = True) -> None:
    console = Console()
    for line in lines:
        console.print(_text(line, style, console), soft_wrap=not (wrap and console.is_terminal))


def _grid(table: TextTable, console: Console) -> Table:
    def text(cell: Cell) -> Text:
        aside = _text(cell.aside and joint.format(cell.aside), "dim", console)
        return Text.assemble(_text(cell.text, "", console), aside)

    lengths = ([len(f"{c.text} ({c.aside}) ") for c in row] for row in table.cells)
    fits = sum(map(max, zip(*lengths, strict=True))) <= _USUAL_WIDTH
    joint = " ({})" if fits and not any("\n" in c.aside for r in table.cells for c in r) else "\n{}"
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    rows = [list(map(text, row)) for row in table.cells]
    for index, name in enumerate(table.header):
        right = index > 0 and not table.prose
        if right and console.is_terminal and not fits:
            # A heading folds sooner than the figures under it.
            widest = max(len(line) for row in rows for line in row[index].plain.split("\n"))
            name = fill(name, max(widest, 1), break_long_words=False)
        grid.add_column(
            _text(name, "", console), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*row)
    return grid


def _text(words: str, style: str, console: Console) -> Text:
    if console.options.ascii_only:
        words = words.replace("≥", ">=").encode("ascii", "backslashreplace").decode()
    return Text(printable(words), style)
