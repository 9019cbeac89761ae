"""A run's failed attempts as a list, and one attempt in full."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from shlex import quote
from textwrap import indent

from bidbench.errors import InputError
from bidbench.ledger.folder import RunFolder, evidence_file
from bidbench.ledger.grades import Check
from bidbench.report.expected import expected_of, graded_key, output_of_tests
from bidbench.report.failures import (
    ending_of,
    failure_mark,
    finding_text,
    findings,
    replacement_note,
    result_of,
)
from bidbench.report.notices import SIMULATED
from bidbench.report.steps import Excerpt, Step, story_of
from bidbench.report.terminal.printing import notices_of, print_lines
from bidbench.report.words import seconds, usd
from bidbench.report.workspace import WorkspaceStory
from bidbench.stats.rows import Row, replaced_row, replay_of, rows_of
from bidbench.text import count, some

_WHY_LENGTH = 160
# A line and its style.
Line = tuple[str, str]


def print_failures(run: RunFolder, setting: str | None, case: str | None) -> None:
    """With `case`, its other attempts are listed too, to set a failure against a pass."""
    rows = rows_of(run)
    chosen = _only(run, _only(run, rows, "setting", setting), "case", case)
    failed = [row for row in chosen if row.accepted is False]
    listed = sorted(chosen if case else failed, key=lambda r: (r.case, r.setting, r.repeat))
    print_lines(notices_of(run, rows), "yellow")
    width = max((len(row.setting) for row in listed), default=0)
    lines = []
    for name, attempts in groupby(listed, lambda row: row.case):
        lines.append(name)
        lines += (
            f"  {row.attempt}  {row.setting:{width}}  repeat {row.repeat}  {_why(run, row)}"
            for row in attempts
        )
    judged = sum(row.accepted is not None for row in chosen)
    lines.append(f"{len(failed):,} of {count(judged, 'graded attempt')} failed.")
    if listed:
        example = (failed or listed)[0].attempt
        lines.append(f"To see one: bidbench show {quote(str(run.path))} {example}")
    print_lines(["\n".join(lines)], wrap=False)


def print_attempt(run: RunFolder, attempt: str, suite: Path | None, show_answers: bool) -> None:
    """The findings come last, where a terminal leaves them in view."""
    row = _find(run, attempt)
    case = run.cases[row.case]
    title = f"Attempt {row.attempt}: {row.case}, {row.setting}, repeat {row.repeat}"
    lines = [(SIMULATED, "yellow")] if row.simulated else []
    lines.append((title, "bold"))
    if row.replaces:
        lines.append((replacement_note(row), "yellow"))
    if (later := run.schedule.replaced_by.get(row.attempt)) in run.started:
        lines.append((f"It was lost, and attempt {later} replaces it.", "yellow"))
    if row.outcome:
        story = story_of(case, replay_of(run, row).transcript, ending_of(row))
        for place, step in enumerate(story.steps):
            lines += _step(step, story.breaches(findings(row), place), row)
        lines += _diff(story.workspace) if story.workspace else ()
    lines += [("", ""), (f"Result: {result_of(row, case)}", "bold"), *_findings(row)]
    if show_answers:
        lines += _expected(run, suite or run.suite, row)
    elif row.cause == "wrong_answer":
        private = "what the tests printed" if case.workspace else "what was expected"
        lines.append((f"Add --show-answers to see {private}.", "dim"))
    if row.outcome:
        spent = f"{usd(row.cost_usd, row.cost_is_lower_bound)}, {seconds(row.elapsed_s)}"
        lines.append((f"{spent}. Evidence: {run.path / evidence_file(row.attempt)}", "dim"))
    for text, style in lines:
        print_lines([text], style, wrap=False)


def _only(run: RunFolder, rows: list[Row], field: str, name: str | None) -> list[Row]:
    if name is None:
        return rows
    if found := [row for row in rows if getattr(row, field) == name]:
        return found
    names = some(dict.fromkeys(getattr(row, field) for row in rows), 12)
    raise InputError(f"--{field}: {run.path} has no {field} {name!r}. It has {names}.")


def _find(run: RunFolder, attempt: str) -> Row:
    number = attempt.zfill(5)
    for row in rows_of(run):
        if row.attempt == number:
            return row
        if number in row.replaces:
            return replaced_row(run, number)
    advice = f"--case {quote(attempt)}" if attempt in run.cases else "its number, such as 00001"
    raise InputError(
        f"{run.path}: no attempt {attempt!r}. Give {advice}. "
        f"`bidbench show {quote(str(run.path))}` lists those that failed."
    )


def _why(run: RunFolder, row: Row) -> str:
    found = findings(row)
    why = " ".join((finding_text(found[0]) if found else row.detail or "").split())
    if len(why) > _WHY_LENGTH:
        why = f"{why[:_WHY_LENGTH]}..."
    more = f" (and {len(found) - 1:,} more)" if found[1:] else ""
    return " - ".join(filter(None, (result_of(row, run.cases[row.case]), why))) + more


def _step(step: Step, broken: Sequence[Check], row: Row) -> Iterator[Line]:
    yield "", ""
    if step.turn:
        yield f"--- Turn {step.turn} ---", "bold"
    title = " ".join(filter(None, (f"[{step.actor}]", step.title, step.source)))
    yield title, "bold red" if step.failed else "bold"
    for check in step.checks:
        yield f"  {'passed' if check.passed else 'FAILED'} {finding_text(check)}", ""
    if table := step.table:
        cells = [table.header, *([cell.text for cell in row] for row in table.cells)]
        yield indent("\n".join([*map(" | ".join, cells), table.note]).rstrip(), "  "), ""
    for text in step.excerpts:
        if not text.repeats:
            yield from _excerpt(text, evidence_file(row.attempt))
    for check in broken:
        yield f"  ^^^ {failure_mark(check)}", "bold red"
    if step.meter:
        yield f"  {step.meter}", "dim"


def _diff(work: WorkspaceStory) -> Iterator[Line]:
    yield "\nWhat it changed: no file" if work.files == () else "\nWhat it changed", "bold"
    for file in work.files or ():
        yield f"  {file.path} ({file.summary})", "bold"
        for line in file.lines:
            yield f"    {line}", {"+": "green", "-": "red"}.get(line[:1], "")
        if file.cut:
            yield f"    ({count(file.cut, 'more line')})", "dim"
    if work.unlisted:
        yield f"  {work.unlisted}", "dim"


def _excerpt(text: Excerpt, file: str) -> Iterator[Line]:
    if text.label:
        yield f"  {text.label}:", "dim"
    yield indent(text.text, "    " if text.label else "  "), ""
    if text.cut:
        yield f"  ({count(text.cut, 'more character')} in {file})", "dim"


def _findings(row: Row) -> Iterator[Line]:
    if ending := ending_of(row):
        yield f"  {ending} (cause: {row.cause})", "red"
    for check in findings(row):
        yield f"  FAILED {'invariant ' if check.invariant else ''}{finding_text(check)}", "red"
    if passed := sum(check.passed for check in (row.verdict.checks if row.verdict else ())):
        yield f"  {count(passed, 'check')} passed", ""


def _expected(run: RunFolder, suite: Path, row: Row) -> Iterator[Line]:
    expected = expected_of(run, suite, run.cases[row.case], [row])
    folder = f"graders_private/{row.case}"
    yield "\nExpected (private, so don't publish it)", "bold"
    for test in expected.failed_tests.values():
        yield test.name, "bold"
        for part in test.parts:
            yield from _excerpt(part, folder)
    for file in expected.files:
        if file.style != "listing" or not expected.failed_tests:
            yield from _excerpt(file, folder)
    if output := output_of_tests(run, graded_key(run, suite, run.cases[row.case]), row):
        yield from _excerpt(output, folder)
