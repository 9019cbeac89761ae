"""`bidbench status`."""

import json
from pathlib import Path

import click

from bidbench.ledger.folder import RunFolder
from bidbench.report.terminal.status import status_of, status_text


@click.command("status")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(run: Path, as_json: bool) -> None:
    """Show how far RUN has got. It is safe while the run goes on."""
    folder = RunFolder(run)
    status = status_of(folder)
    click.echo(
        json.dumps(status.model_dump(), indent=2) if as_json else status_text(folder, status)
    )
