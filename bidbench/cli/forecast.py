"""`bidbench forecast`."""

from datetime import datetime
from pathlib import Path

import click

from bidbench.authoring.forecast.build import build_suite
from bidbench.authoring.forecast.columns import HEADERS, parse_overrides
from bidbench.authoring.forecast.tabulations import FileOptions
from bidbench.text import printable


@click.group("forecast")
def command() -> None:
    """Make cases that ask who will bid, and at what price, from your own bid tabulations."""


@command.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--cutoff",
    required=True,
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The last day of the history. Contracts let after it are forecast.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="SUITE",
    help="A new or empty folder.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=HEADER",
    help=f"The header of a column that is not recognised. Names: {', '.join(HEADERS)}.",
)
@click.option(
    "--date-order",
    type=click.Choice(["mdy", "dmy"], case_sensitive=False),
    help="How to read 01/02/2024, if the file's other dates don't settle it.",
)
@click.option(
    "--decimal-mark",
    type=click.Choice([".", ","]),
    help="How to read 1.234, if the file's other numbers don't settle it.",
)
def build(
    files: tuple[Path, ...],
    cutoff: datetime,
    out: Path,
    columns: tuple[str, ...],
    date_order: str | None,
    decimal_mark: str | None,
) -> None:
    """Write a suite from CSV, XLSX or XLS FILES, and print the errors of a simple forecast."""
    layout = FileOptions(parse_overrides(columns), date_order, decimal_mark)
    click.echo(printable("\n".join(build_suite(files, layout, cutoff.date(), out))))
