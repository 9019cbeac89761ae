"""The `bidbench` command. A subcommand is imported only when it runs, so that help is instant."""

import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from bidbench.errors import BidbenchError, first_error

# Each name is a module of this package that defines `command`.
COMMANDS = {
    "run": "Run a suite against one or more models and print the scores.",
    "resume": "Run the attempts of a run that never started.",
    "extend": "Add repeats or an effort to a finished run.",
    "status": "Show how far a run has got.",
    "canary": "Prove isolation and tool fidelity for each setting.",
    "grade": "Grade a run again. Earlier grades stay.",
    "audit": "Verify a run's evidence and say whether it is publishable.",
    "report": "Tables and pages for one run or several.",
    "show": "List the failed attempts of a run, or print one.",
    "compare": "Paired differences between settings or runs.",
    "export": "One row per scheduled attempt, on standard output.",
    "lint": "Check a suite without a model.",
    "new": "Scaffold a suite of your own.",
    "import": "Make a suite from data or tasks that you already have.",
    "generate": "Write a fresh private variant of the bundled suite.",
    "forecast": "Make forecast batches from your own bid tabulations.",
    "init": "Draft a scenario suite from an API, a policy and transcripts.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command: click.Command = import_module(f"bidbench.cli.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as raised:
            error = first_error(raised)
            if isinstance(error, BrokenPipeError) or not isinstance(error, BidbenchError | OSError):
                raise
            from bidbench.cli._stderr import STDERR
            from bidbench.text import printable

            print(f"bidbench: {printable(str(error))}", file=STDERR)
            sys.exit(getattr(error, "exit_code", 2))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bidbench")
def main() -> None:
    """Benchmark CLI agents in a sandbox, and report score, cost and latency."""
