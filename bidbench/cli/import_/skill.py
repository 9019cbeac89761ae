"""`bidbench import skill`."""

import shlex
from pathlib import Path

import click

from bidbench.authoring.importers.skill.suite import CONFIG, import_skill
from bidbench.cli.import_ import out
from bidbench.controller.models import config_for_models
from bidbench.suite.config import DEFAULT_CONFIG
from bidbench.text import count, printable


@click.command("skill")
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@out
@click.option(
    "--model", default=DEFAULT_CONFIG, show_default=True, metavar="NAME", help="The model to test."
)
@click.option(
    "--agent", metavar="NAME", help="The CLI that runs it. Default: that of the model's maker."
)
def command(folder: Path, out: Path, model: str, agent: str | None) -> None:
    """Make a suite from a skill's evals/evals.json, to see if it helps."""
    done = import_skill(folder, out, config_for_models([model], agent, None, None).settings[0])
    suite, config = shlex.quote(str(out)), shlex.quote(str(out / CONFIG))
    lines = [
        *done.notes,
        f"Wrote {count(done.cases, 'case')} to {out}, and a config that runs {model} with and "
        f"without the skill {done.name}. To try them at no cost:",
        f"  bidbench run --suite {suite} --config {config} --simulate",
    ]
    click.echo(printable("\n".join(lines)))
