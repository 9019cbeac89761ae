"""`bidbench generate`."""

import secrets
from pathlib import Path

import click

from bidbench.authoring.generate import generate, generate_hard
from bidbench.authoring.write import write_suite
from bidbench.text import printable


@click.command("generate")
@click.option(
    "--seed",
    type=int,
    help="Whoever knows it can work out the answers. Default: a secret one, not kept.",
)
@click.option(
    "--design",
    type=click.Choice(["standard", "hard"], case_sensitive=False),
    default="standard",
    help="The 42 bundled cases, or those of the suite `hard`.",
)
@click.option(
    "--level",
    type=click.IntRange(1, 5),
    metavar="1-5",
    help="How hard, for --design hard. Default: as in the bundled suite.",
)
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--variants",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="K",
    help="Write K versions of each case. They count as one case in the intervals.",
)
@click.option("--case", "ids", multiple=True, metavar="ID", help="Only this case. Repeatable.")
@click.option(
    "--twins",
    is_flag=True,
    help="For each case that lacks a needed fact on purpose, also write one that has it.",
)
def command(
    seed: int | None,
    design: str,
    level: int | None,
    out: Path,
    variants: int,
    ids: tuple[str, ...],
    twins: bool,
) -> None:
    """Write a private copy of a bundled suite, with new facts and new answers."""
    if level and design != "hard":
        raise click.UsageError("--level needs --design hard.")
    if twins and design == "hard":
        raise click.UsageError("--design hard has no blocked cases, so leave --twins out.")
    seed = secrets.randbits(128) if seed is None else seed
    drafts = (
        generate_hard(seed, variants, ids, level)
        if design == "hard"
        else generate(seed, variants, ids, twins=twins)
    )
    count = write_suite(drafts, out)
    click.echo(printable(f"Wrote {count:,} {'case' if count == 1 else 'cases'} to {out}."))
