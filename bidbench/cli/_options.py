"""Options that several commands share."""

from math import isfinite
from pathlib import Path

import click

from bidbench.suite.config import DEFAULT_CONFIG


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not (isfinite(value) and value > 0):
        raise click.BadParameter("give a number above zero.")
    return value


FOLDER = click.Path(path_type=Path)

config = click.option(
    "--config", metavar="NAME|FILE", help=f"Models, prices and budgets. Default: {DEFAULT_CONFIG}."
)
model = click.option(
    "--model", "models", multiple=True, metavar="NAME", help="A model, with no config. Repeatable."
)
agent = click.option(
    "--agent", metavar="NAME", help="The CLI for --model. Default: its maker's, or else opencode."
)
effort = click.option(
    "--effort",
    "efforts",
    metavar="all|low,high",
    help="Default: all in the config. With --model, none is asked for.",
)
output_tokens = click.option(
    "--output-tokens", type=click.IntRange(min=1), metavar="N", help="The most in one response."
)
suite = click.option(
    "--suite", type=FOLDER, metavar="DIR|hard", help="Default: the 42 bundled cases."
)
moved_suite = click.option(
    "--suite",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the run's suite is, if it has moved.",
)
workers = click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="Attempts at once."
)
deadline = click.option(
    "--deadline", "deadline_s", type=float, callback=_finite, metavar="SECONDS", help="Per attempt."
)
base_url = click.option("--base-url", metavar="URL", help="The provider's address.")
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["auto", "bubblewrap", "landlock", "seatbelt"], case_sensitive=False),
    help="Default: the strongest that works here.",
)
ray = click.option(
    "--ray", metavar="ADDRESS", help="Run the attempts on the Ray cluster at this HOST:PORT."
)
simulate = click.option(
    "--simulate", is_flag=True, help="Use a stand-in provider. It needs no key and costs nothing."
)
max_cost = click.option(
    "--max-cost",
    "max_cost_usd",
    type=float,
    callback=_finite,
    metavar="USD",
    help="A ceiling on what the provider can bill, in US dollars.",
)


def refuse_both(simulate: bool, base_url: str | None) -> None:
    if simulate and base_url:
        raise click.UsageError("--simulate uses a stand-in provider, so leave --base-url out.")
