"""`bidbench import`. Each module of this package defines `command`, and nothing lists them."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import click

# Without these, a run takes every case at five efforts, three times each.
TRIAL = "--effort low --limit 5 --repeats 1 --simulate"

out = click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new or empty folder for the suite.",
)


class _Importers(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        found: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return found


@click.group("import", cls=_Importers)
def command() -> None:
    """Make a suite from data or tasks that you already have."""
