"""`bidbench import dataset`."""

import shlex
from pathlib import Path
from typing import Any

import click

from bidbench.authoring.importers.dataset.cases import Columns, drafts_of
from bidbench.authoring.importers.dataset.choices import READINGS
from bidbench.authoring.write import write_suite
from bidbench.cli.import_ import TRIAL, out
from bidbench.text import count, printable


def _split(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in given for name in value.split(",") if name.strip()]


@click.command("dataset")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--prompt",
    required=True,
    multiple=True,
    metavar="COLUMN",
    help="The question. Repeat it to join columns, such as a passage and a question.",
)
@click.option(
    "--answer", required=True, metavar="COLUMN", help="The short answer. It is kept private."
)
@out
@click.option("--id", metavar="COLUMN", help="Each case's id. Default: row-00001 and so on.")
@click.option(
    "--choices",
    multiple=True,
    callback=_split,
    metavar="COLUMN",
    help="A column that lists the choices, or one for each, as A,B,C,D.",
)
@click.option(
    "--answer-is",
    type=click.Choice(list(READINGS)),
    help="How an answer names its choice, if the rows don't settle it.",
)
@click.option(
    "--tags",
    multiple=True,
    callback=_split,
    metavar="COLUMN",
    help="Labels by which `run --tag` can pick cases.",
)
@click.option(
    "--cluster",
    metavar="COLUMN",
    help="Rows with the same value, such as questions on one passage, count once in the intervals.",
)
@click.option("--sheet", metavar="NAME", help="The sheet, if several have the columns.")
@click.option("--no-header", is_flag=True, help="The file has none. Number its columns from 1.")
def command(file: Path, out: Path, sheet: str | None, no_header: bool, **columns: Any) -> None:
    """Make a case from each row of a JSONL, CSV or XLSX file."""
    drafts = drafts_of(file, Columns(**columns), sheet, header=not no_header)
    written, suite = write_suite(drafts, out), shlex.quote(str(out))
    lines = [
        f"Wrote {count(written, 'case')} to {out}. To check them and try a sample at no cost:",
        f"  bidbench lint {suite}",
        f"  bidbench run --suite {suite} {TRIAL}",
    ]
    click.echo(printable("\n".join(lines)))
