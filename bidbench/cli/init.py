"""`bidbench init`."""

from pathlib import Path
from typing import Any

import click

from bidbench.authoring.drafting.run import Sources, init
from bidbench.cli import _options as options
from bidbench.controller.plan import Choices
from bidbench.text import printable


@click.command("init")
@click.option(
    "--openapi",
    type=Path,
    required=True,
    metavar="FILE",
    help="The API that the agent will use, in OpenAPI 3 or Swagger 2.",
)
@click.option("--policy", type=Path, metavar="FILE", help="The agent's rules, as text or Markdown.")
@click.option(
    "--transcript",
    "first",
    type=Path,
    multiple=True,
    metavar="FILE...",
    help="Recorded calls, one to a file. It needs --policy.",
)
@click.argument("further", type=Path, nargs=-1, metavar="")
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@options.config
@options.model
@options.agent
@click.option(
    "--effort",
    "efforts",
    metavar="NAME",
    help="The effort of the model that drafts. Default: the config's first.",
)
@options.deadline
@options.output_tokens
@options.base_url
@options.sandbox
@options.simulate
def command(
    openapi: Path,
    policy: Path | None,
    first: tuple[Path, ...],
    further: tuple[Path, ...],
    out: Path,
    simulate: bool,
    **choices: Any,
) -> None:
    """Draft a suite of customer conversations from an API, a policy and recorded calls.

    The API becomes tables and tools, with no model and no key. A model drafts checks from the
    policy and a case from each transcript, so those files are sent to its provider.
    """
    options.refuse_both(simulate, choices["base_url"])
    if further and not first:
        raise click.UsageError(f"Put --transcript before {further[0]}, if that is what it is.")
    sources = Sources(openapi, policy, (*first, *further))
    init(sources, out, Choices(**choices), simulate, lambda text: click.echo(printable(text)))
