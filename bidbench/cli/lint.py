"""`bidbench lint`."""

from pathlib import Path

import click

from bidbench.authoring.lint import lint, summarise
from bidbench.paths import BUNDLED, suite_folder
from bidbench.suite.load import load_cases
from bidbench.suite.prompts import task_prompt
from bidbench.text import printable


@click.command("lint")
@click.argument("folder", type=Path, required=False, metavar="[DIR]")
@click.option("--suite", type=Path, metavar="DIR|hard", help="Default: the 42 bundled cases.")
@click.option(
    "--case", "ids", multiple=True, metavar="ID", help="Only this case, or 'a-glob*'. Repeatable."
)
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only cases with this tag.")
@click.option(
    "--print",
    "printing",
    is_flag=True,
    help="First print each case's prompt and sources as the agent sees them.",
)
def command(
    folder: Path | None,
    suite: Path | None,
    ids: tuple[str, ...],
    tags: tuple[str, ...],
    printing: bool,
) -> None:
    """Check a suite without a model.

    Each reference solution must be accepted, empty and known wrong answers must be rejected, and
    no source may show a private file.
    """
    if folder and suite and folder != suite:
        raise click.UsageError("Name the suite once, as DIR or with --suite.")
    suite = suite_folder(suite or folder or BUNDLED)
    for case in load_cases(suite, ids, tags) if printing else ():
        texts = {f"source {id}": text for id, text in case.sources.items()}
        for name, text in ({"prompt": task_prompt(case)} | texts).items():
            click.echo(printable(f"==> {case.id}: {name} <==\n{text}\n"))
    findings = []
    for finding in lint(suite, ids, tags):
        findings.append(finding)
        for fault in finding.faults:
            click.echo(printable(f"{finding.case_id}: {fault}"), err=True)
        for sentence in finding.unused:
            click.echo(printable(sentence), err=True)
    click.echo(summarise(findings))
