"""`python -m bidbench.grading freeze SUITE`, so that the process that runs agents reads no key.

It reads a JSON list of case ids, and prints the digests of each case's private files.
"""

import json
import sys
from pathlib import Path

import click

from bidbench.errors import BidbenchError
from bidbench.grading.store import keep_key
from bidbench.suite.load import load_cases
from bidbench.text import printable


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("suite", type=click.Path(path_type=Path))
def freeze(suite: Path) -> None:
    try:
        cases = load_cases(suite, json.load(sys.stdin))
        digests = {case.id: dict(keep_key(suite, case).digests) for case in cases}
    except (BidbenchError, OSError) as error:
        click.echo(printable(str(error)), err=True)
        sys.exit(2)
    click.echo(json.dumps(digests))


if __name__ == "__main__":
    main()
