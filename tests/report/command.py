"""The command line, run in this process."""

from click.testing import CliRunner

from bidbench.cli.main import main


def bidbench(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
