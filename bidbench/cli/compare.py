"""`bidbench compare`."""

from pathlib import Path

import click

from bidbench.cli._options import moved_suite
from bidbench.cli.report import fail_under_option, json_option
from bidbench.report.audited import notices, verdict_lines
from bidbench.report.compare import compare, comparison_json, comparison_lines, comparison_table
from bidbench.report.gates import gate_comparison
from bidbench.report.terminal.printing import print_lines, print_tables


@click.command("compare")
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("new_run", required=False, type=click.Path(path_type=Path))
@click.option("--baseline", metavar="SETTING", help="The setting of RUN to compare against.")
@click.option("--candidate", metavar="SETTING", help="The setting to compare with the baseline.")
@click.option("--shared-cases", is_flag=True, help="Leave out the cases that only one run has.")
@moved_suite
@json_option
@fail_under_option
@click.option(
    "--fail-on-regression",
    is_flag=True,
    help="Exit 1 if a score fell by more than luck explains, or a run is unfinished.",
)
def command(
    run: Path,
    new_run: Path | None,
    baseline: str | None,
    candidate: str | None,
    shared_cases: bool,
    suite: Path | None,
    to_json: bool,
    fail_under: float | None,
    fail_on_regression: bool,
) -> None:
    """Say whether the settings of RUN, or RUN and NEW_RUN, really differ in score, cost or time.

    With two runs, each setting is set against the one of the same name.
    """
    if fail_on_regression and not (new_run or baseline or candidate):
        raise click.UsageError("--fail-on-regression needs a second run, or --baseline.")
    paths = [run, new_run] if new_run else [run]
    comparison = compare(paths, suite, baseline, candidate, shared_cases)
    if to_json:
        click.echo(comparison_json(comparison))
    else:
        print_tables([comparison_table(comparison)])
        print_lines(comparison_lines(comparison))
        print_lines(notices(comparison.runs), "yellow")
        print_lines(verdict_lines(comparison.runs))
    gate_comparison(comparison, fail_under, fail_on_regression)
