"""The whole report of some runs: audited, printed and written."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from bidbench.report.audited import (
    Audited,
    all_settings,
    audit_all,
    open_runs,
    opening_of_runs,
    report_notices,
    verdict_lines,
)
from bidbench.report.health import case_groups, health_of
from bidbench.report.markdown import markdown
from bidbench.report.pages.destination import destination, write_report
from bidbench.report.pages.render import INDEX, Pages, Stories
from bidbench.report.tables import all_tables
from bidbench.report.terminal.printing import (
    failure_lines,
    opening_around,
    print_lines,
    print_tables,
)
from bidbench.report.tradeoffs import tradeoffs
from bidbench.stats.recommendation import MARGIN
from bidbench.text import count, some

MARKDOWN = "report.md"


def publish(
    paths: Sequence[Path],
    suite: Path | None,
    out: Path | None,
    show_answers: bool,
    margin: float = MARGIN,
) -> list[Audited]:
    folders, stories = open_runs(paths), Stories()
    out = destination(paths, out, show_answers)
    runs = audit_all(folders, suite, stories.visit)
    best, health = tradeoffs(runs, margin), health_of(runs)
    pages, settings = Pages(runs, stories, show_answers), all_settings(runs)
    texts = chain([markdown(runs, best, health)], pages.render(best, health))
    # First, so that a reader who closes the pipe early still gets the pages.
    write_report(out, [MARKDOWN, *pages.names], texts)
    with opening_around(report_notices(runs), opening_of_runs(best.recommendation, runs)):
        print_tables(all_tables(settings))
        print_lines(filter(None, [best.reading]))
        print_lines(
            f"{group.title} ({count(len(group.cases), 'case')}): {some(group.cases)}."
            for group in case_groups(health)
        )
        print_lines(line for run in runs for line in failure_lines(run.folder, run.rows))
        print_lines(verdict_lines(runs))
        print_lines([f"Wrote {out / INDEX} and {out / MARKDOWN}"])
        if show_answers:
            print_lines(["These pages show private answers. Don't publish them."], "yellow")
    return runs
