"""`bidbench grade`."""

from collections.abc import Mapping
from pathlib import Path

import click

from bidbench.cli import _options as options
from bidbench.grading.key import Key
from bidbench.grading.run import complete_grades, describe_ungraded, grade_run
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.writer import Ledger
from bidbench.report.terminal.printing import print_summary
from bidbench.text import printable


@click.command("grade")
@click.argument("run", type=click.Path(path_type=Path))
@options.moved_suite
@click.option(
    "--frozen",
    is_flag=True,
    help="Use the expected answers and checks as they were when the run began.",
)
@click.option(
    "--base-url",
    metavar="URL",
    help="The address of the model that judges a rubric.md, if not the usual one.",
)
@options.max_cost
@click.option("--complete", is_flag=True, hidden=True)
def command(
    run: Path,
    suite: Path | None,
    frozen: bool,
    base_url: str | None,
    max_cost_usd: float | None,
    complete: bool,
) -> None:
    """Grade RUN again, with the expected answers and checks that its suite has now.

    Earlier grades are kept. No attempt is run again, and a model is called only where a rubric.md
    is still to be judged.
    """

    def judge(ledger: Ledger, keys: Mapping[str, Key], suite: Path | None) -> None:
        # It brings in the gateway, which is slow to import.
        from bidbench.judging.asking import Judge

        Judge(_say, max_cost_usd, base_url, trusts_run=complete)(ledger, keys, suite)

    changes = (
        complete_grades(run, suite, judge) if complete else grade_run(run, suite, frozen, judge)
    )
    for change in changes:
        click.echo(f"Graded with a change made since the run began: {printable(change)}")
    graded = RunFolder(run)
    print_summary(graded)
    if graded.grades and (ungraded := describe_ungraded(graded.grades)):
        _say(ungraded)


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
