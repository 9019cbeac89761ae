"""`bidbench grade`."""

from pathlib import Path

import click

from bidbench.cli import _options as options
from bidbench.grading.run import complete_grades, describe_ungraded, grade_run
from bidbench.ledger.folder import RunFolder
from bidbench.report.terminal.printing import print_summary
from bidbench.text import printable


@click.command("grade")
@click.argument("run", type=click.Path(path_type=Path))
@options.moved_suite
@click.option(
    "--frozen", is_flag=True, help="Use the graders that the run froze, not the current ones."
)
@click.option("--complete", is_flag=True, hidden=True)
def command(run: Path, suite: Path | None, frozen: bool, complete: bool) -> None:
    """Grade RUN again with the suite's current graders. Earlier grades stay."""
    for change in complete_grades(run, suite) if complete else grade_run(run, suite, frozen):
        click.echo(f"Not the frozen grader: {printable(change)}")
    graded = RunFolder(run)
    print_summary(graded)
    if graded.grades and (ungraded := describe_ungraded(graded.grades)):
        click.echo(printable(ungraded), err=True)
