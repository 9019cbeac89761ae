"""`bidbench import commits`."""

import shlex
from pathlib import Path

import click

from bidbench.authoring.importers.commits.cases import Recipe, import_commits
from bidbench.authoring.importers.commits.history import Repository
from bidbench.cli.import_ import TRIAL, out
from bidbench.isolation import choose_backend
from bidbench.isolation.shell import workplace_backend
from bidbench.text import count, printable


@click.command("commits")
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--test",
    required=True,
    metavar="COMMAND",
    help="Runs the tests, and exits 0 if they pass. {tests} stands for those that a fix changed.",
)
@out
@click.option(
    "--setup", metavar="COMMAND", help="Installs what the tests need. It has the network."
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=30,
    metavar="N",
    help="Cases to keep. Default: 30.",
)
@click.option(
    "--commits", default="HEAD", metavar="RANGE", help="Where to look, such as v2.0..main."
)
@click.option(
    "--tests",
    "globs",
    multiple=True,
    metavar="GLOB",
    help="Which files are tests, if they are not named as usual. Repeatable.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=600,
    metavar="SECONDS",
    help="For one run of the tests. Default: 600.",
)
def command(
    repo: Path,
    test: str,
    out: Path,
    setup: str | None,
    limit: int,
    commits: str,
    globs: tuple[str, ...],
    timeout: int,
) -> None:
    """Make a case from each past fix in a git repository.

    It tries the newest first. The agent gets the code as it was before the fix, and the commit's
    message. A fix is kept if its tests fail three times without it and pass three times with it.
    """
    workplace_backend(choose_backend())
    repository = Repository(repo, globs).at_its_top()
    recipe = Recipe(test, setup, timeout)
    written = import_commits(
        repository, commits, recipe, limit, out, lambda text: click.echo(printable(text), err=True)
    )
    lines = [
        f"Wrote {count(written, 'case')} to {out}. Each prompt is a commit's message, which may "
        "say too little or give the fix away, so read them. To try a few at no cost:",
        f"  bidbench run --suite {shlex.quote(str(out))} {TRIAL}",
    ]
    click.echo(printable("\n".join(lines)))
