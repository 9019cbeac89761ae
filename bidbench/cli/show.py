"""`bidbench show`."""

from pathlib import Path

import click

from bidbench.cli._options import moved_suite
from bidbench.ledger.folder import RunFolder
from bidbench.report.terminal.show import print_attempt, print_failures


@click.command("show")
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("attempt", required=False)
@click.option("--setting", metavar="NAME", help="List only this setting's failures.")
@click.option("--case", metavar="ID", help="List every attempt at this case.")
@click.option(
    "--show-answers", is_flag=True, help="Also print the answer that was expected of ATTEMPT."
)
@moved_suite
def command(
    run: Path,
    attempt: str | None,
    setting: str | None,
    case: str | None,
    show_answers: bool,
    suite: Path | None,
) -> None:
    """List the failed attempts of RUN, or print the one numbered ATTEMPT step by step."""
    if attempt is None and show_answers:
        raise click.UsageError("--show-answers is for one attempt. Give its number after RUN.")
    if attempt is None:
        print_failures(RunFolder(run), setting, case)
    elif setting or case:
        raise click.UsageError("--setting and --case narrow the list, so leave ATTEMPT out.")
    else:
        print_attempt(RunFolder(run), attempt, suite, show_answers)
