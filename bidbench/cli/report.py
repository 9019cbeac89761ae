"""`bidbench report`."""

from dataclasses import asdict
from pathlib import Path

import click

from bidbench.cli._options import moved_suite
from bidbench.report.audited import as_json, audit_all, open_runs
from bidbench.report.gates import gate_report, parse_score
from bidbench.report.health import health_of
from bidbench.report.markdown import markdown
from bidbench.report.tradeoffs import tradeoffs
from bidbench.stats.recommendation import MARGIN

json_option = click.option(
    "--json", "to_json", is_flag=True, help="Print only the figures, as JSON."
)
fail_under_option = click.option(
    "--fail-under",
    metavar="SCORE",
    callback=lambda _context, _option, text: None if text is None else parse_score(text),
    help="Exit 1 if a score is under this, such as 0.8 or 80%, or a run is unfinished.",
)


@click.command("report")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="RUN...")
@moved_suite
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the pages go. By default RUN/report, or a folder beside the first of several runs.",
)
@click.option(
    "--show-answers",
    is_flag=True,
    help="Show expected values on the pages, which then go to RUN-answers, outside the run.",
)
@click.option(
    "--margin",
    type=click.FloatRange(0, 100),
    default=100 * MARGIN,
    show_default=True,
    metavar="POINTS",
    callback=lambda _context, _option, points: round(points / 100, 12),
    help="Recommend the cheapest setting whose score is within this many points of the best.",
)
@json_option
@click.option("--markdown", "to_markdown", is_flag=True, help="Print only the Markdown report.")
@fail_under_option
def command(
    paths: tuple[Path, ...],
    suite: Path | None,
    out: Path | None,
    show_answers: bool,
    margin: float,
    to_json: bool,
    to_markdown: bool,
    fail_under: float | None,
) -> None:
    """Say which setting to use, and write HTML and Markdown pages, for one run or several."""
    if to_json + to_markdown + bool(out or show_answers) > 1:
        raise click.UsageError(
            "Give --json, or --markdown, or the pages' --out and --show-answers."
        )
    if to_json or to_markdown:
        runs = audit_all(open_runs(paths), suite)
        health = health_of(runs)
        if to_json:
            text = as_json(runs, asdict(health), margin)
        else:
            text = markdown(runs, tradeoffs(runs, margin), health)
        click.echo(text.rstrip().encode())
    else:
        from bidbench.report.publish import publish

        runs = publish(paths, suite, out, show_answers, margin)
    gate_report(runs, fail_under)
