"""`bidbench new`."""

import shlex
from pathlib import Path

import click

from bidbench.authoring.scaffold import starter_cases
from bidbench.authoring.write import write_suite
from bidbench.text import printable


@click.command("new")
@click.argument("folder", type=Path, metavar="DIR")
def command(folder: Path) -> None:
    """Start a suite of your own in DIR, a new or empty folder, with three example cases."""
    count = write_suite(starter_cases(), folder)
    quoted = shlex.quote(str(folder))
    click.echo(
        printable(
            f"Wrote {count} example cases to {folder}. Edit or copy them, then:\n"
            f"  bidbench lint --suite {quoted}\n"
            f"  bidbench run --suite {quoted} --simulate"
        )
    )
