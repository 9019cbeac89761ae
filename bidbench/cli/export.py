"""`bidbench export`."""

from pathlib import Path

import click

from bidbench.errors import InputError
from bidbench.ledger.folder import RunFolder
from bidbench.report.export import FORMATS
from bidbench.report.export.atif import write_atif
from bidbench.text import printable


@click.command("export")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="atif has every step of each attempt. The others have a row for each.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="For atif: write a file for each attempt into this new or empty folder.",
)
def command(run: Path, form: str, out: Path | None) -> None:
    """Print the attempts of RUN, for a spreadsheet, a CI system or a script."""
    if out is None:
        for text in FORMATS[form](RunFolder(run)):
            click.echo(text.encode(), nl=False)
    elif form == "atif":
        written = write_atif(RunFolder(run), out)
        click.echo(f"Trajectories written to {printable(str(out))}: {written:,}")
    else:
        raise InputError(f"--out: only for --format atif. Send {form} to a file with `> FILE`.")
