"""`bidbench generate`."""

from pathlib import Path

import click

from bidbench.authoring.generate import generate
from bidbench.authoring.write import write_suite
from bidbench.text import printable


@click.command("generate")
@click.option("--seed", type=int, required=True, help="Keep it secret: it gives the answers.")
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--variants",
    type=click.IntRange(1, 1000),
    default=1,
    metavar="K",
    help="Variants of each case, which the statistics keep together.",
)
@click.option("--case", "ids", multiple=True, metavar="ID", help="Only this case. Repeatable.")
@click.option("--twins", is_flag=True, help="Also write each blocked case with its gap filled.")
def command(seed: int, out: Path, variants: int, ids: tuple[str, ...], twins: bool) -> None:
    """Write a suite of the bundled design, with other facts and other answers."""
    count = write_suite(generate(seed, variants, ids, twins=twins), out)
    click.echo(printable(f"Wrote {count:,} {'case' if count == 1 else 'cases'} to {out}."))
