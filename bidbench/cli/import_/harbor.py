"""`bidbench import harbor`."""

import shlex
from pathlib import Path

import click

from bidbench.authoring.importers.harbor import import_tasks
from bidbench.cli.import_ import TRIAL, out
from bidbench.text import count, printable


def _say(text: str) -> None:
    click.echo(printable(text))


@click.command("harbor")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@out
@click.option(
    "--build", is_flag=True, help="Build each Dockerfile, even if its task names a prebuilt image."
)
def command(folder: Path, out: Path, build: bool) -> None:
    """Make a case from each Harbor or Terminal-Bench task in a folder.

    This builds each task's image and runs its tests, with the network.
    """
    imported, suite = import_tasks(folder, out, build, _say), shlex.quote(str(out))
    _say(f"Wrote {count(len(imported.kept), 'case')} to {out}.")
    if left_out := imported.left_out:
        _say(f"Left out {count(len(left_out), 'task')}: {', '.join(left_out)}.")
    if times := set(filter(None, imported.kept.values())):
        span = " to ".join(f"{each:g}" for each in sorted({min(times), max(times)}))
        _say(f"These tasks give an agent {span} s. A run has one deadline for all: --deadline.")
    _say(f"To try a few at no cost:\n  bidbench run --suite {suite} {TRIAL}")
