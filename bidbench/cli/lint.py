"""`bidbench lint`."""

from pathlib import Path

import click

from bidbench.authoring.lint import lint, summarise
from bidbench.cli import _options as options
from bidbench.paths import BUNDLED, suite_folder
from bidbench.suite.load import load_cases
from bidbench.suite.prompts import task_prompt
from bidbench.text import printable


@click.command("lint")
@click.argument("folder", type=Path, required=False, metavar="[DIR]")
@options.suite
@options.cases
@options.tags
@click.option(
    "--print",
    "printing",
    is_flag=True,
    help="First print each case's prompt and sources as the agent sees them.",
)
def command(
    folder: Path | None,
    suite: Path | None,
    cases: tuple[str, ...],
    tags: tuple[str, ...],
    printing: bool,
) -> None:
    """Check the suite in DIR for faults, without a model.

    Each reference solution must be accepted, empty and known wrong answers must be rejected, and
    no source may show a private file.
    """
    if folder and suite and folder != suite:
        raise click.UsageError("Name the suite once, as DIR or with --suite.")
    suite = suite_folder(suite or folder or BUNDLED)
    for case in load_cases(suite, cases, tags) if printing else ():
        texts = {f"source {id}": text for id, text in case.sources.items()}
        for name, text in ({"prompt": task_prompt(case)} | texts).items():
            click.echo(printable(f"==> {case.id}: {name} <==\n{text}\n"))
    findings = []
    for finding in lint(suite, cases, tags):
        findings.append(finding)
        for fault in finding.faults:
            click.echo(printable(f"{finding.case_id}: {fault}"), err=True)
        for sentence in finding.unused:
            click.echo(printable(sentence), err=True)
    click.echo(summarise(findings))
