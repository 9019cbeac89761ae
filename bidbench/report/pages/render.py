"""The report as static pages, which load nothing and run one script of their own."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from shlex import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bidbench.ledger.folder import RunFolder, case_file, evidence_file
from bidbench.ledger.schedule import Slot
from bidbench.replay.result import Replay
from bidbench.report import words
from bidbench.report.audited import (
    AUDIT_MEANS,
    Audited,
    all_settings,
    notices,
    opening_of_runs,
    published,
    report_notices,
)
from bidbench.report.expected import (
    Expected,
    expected_of,
    graded_key,
    hidden_test_of,
    output_of_tests,
)
from bidbench.report.failures import ending_of, failure_mark, findings, replacement_note
from bidbench.report.health import SuiteHealth, case_groups
from bidbench.report.method import LIMITS, RULES, endings_table, method_of
from bidbench.report.pages.charts import charts, marks_of
from bidbench.report.pages.grid import CASES_FOLDER, GridAttempt, GridRow, grid_rows
from bidbench.report.pages.grid_data import grid_data
from bidbench.report.steps import Excerpt, Story, excerpt, story_of
from bidbench.report.tables import TextTable, cases_link, detail_tables, failure_table, score_table
from bidbench.report.tradeoffs import Tradeoffs
from bidbench.stats.rows import Row, replay_of
from bidbench.text import count, printable

INDEX = "index.html"
_SOURCE_LENGTH = 150_000
_ALL_SOURCES_LENGTH = 600_000
_ENDINGS_LISTED = 8
# Without scripts, the overview has a plain list of this many cases in place of the grid.
_PLAINLY_LISTED = 1_000


class Stories:
    """Collects each attempt's steps as the audit replays it."""

    def __init__(self) -> None:
        self._told: dict[tuple[RunFolder, str], Story] = {}

    def visit(self, run: RunFolder, slot: Slot, replayed: Replay) -> None:
        if replayed.summary.outcome == "completed":
            self._told[run, slot.id] = story_of(run.cases[slot.case], replayed.transcript)

    def of(self, attempt: GridAttempt) -> Story | None:
        run, row = attempt.run.folder, attempt.row
        if row.outcome not in (None, "completed"):
            return story_of(run.cases[row.case], replay_of(run, row).transcript, ending_of(row))
        return self._told.get((run, row.attempt))


class Pages:
    def __init__(self, runs: Sequence[Audited], stories: Stories, show_answers: bool) -> None:
        runs = published(runs)
        self._runs, self._stories = runs, stories
        self._lines = grid_rows(runs)
        self._expected = {line.stem: _expected(line) for line in self._lines if show_answers}
        self._templates = _environment()
        self._templates.globals |= {
            "runs": runs,
            "title": ", ".join(run.name for run in runs),
            "show_answers": show_answers,
        }

    @property
    def names(self) -> list[str]:
        cases = (page[0].file for line in self._lines for page in line.pages)
        return [INDEX, *(f"{CASES_FOLDER}/{file}" for file in cases)]

    def render(self, best: Tradeoffs, health: SuiteHealth) -> Iterator[str]:
        """In the order of `names`."""
        yield self._overview(best, health)
        template, warnings = self._templates.get_template("case.html"), notices(self._runs)
        for line in self._lines:
            sources = line.case.sources
            length = min(_SOURCE_LENGTH, _ALL_SOURCES_LENGTH // (len(sources) or 1))
            pages = line.pages
            for number, attempts in enumerate(pages):
                yield template.render(
                    notices=warnings,
                    line=line,
                    case=line.case,
                    pages=pages,
                    number=number,
                    opened=next((a for a in attempts if a.row.accepted is False), attempts[0]),
                    stories=[(attempt, self._stories.of(attempt)) for attempt in attempts],
                    sources=[excerpt(text, length, label=id) for id, text in sources.items()],
                    expected=self._expected.get(line.stem),
                    outputs=_outputs(attempts) if line.stem in self._expected else {},
                )

    def _overview(self, best: Tradeoffs, health: SuiteHealth) -> str:
        settings, groups = all_settings(self._runs), case_groups(health)
        marks = marks_of(settings)
        chosen = best.recommendation.setting if best.recommendation else None
        return self._templates.get_template(INDEX).render(
            notices=report_notices(self._runs),
            settings=settings,
            opening=opening_of_runs(best.recommendation, self._runs),
            best=best,
            marks=marks,
            charts=charts(marks, best, chosen),
            scores=score_table(settings),
            failures=failure_table(settings),
            endings=[table for run in self._runs if (table := self._endings(run)).rows],
            ended=sum(bool(ending_of(row)) for run in self._runs for row in run.rows),
            groups=groups,
            details=detail_tables(settings),
            lines=self._lines,
            files={line.case.id: line.attempts[0].file for line in self._lines},
            plainly_listed=_PLAINLY_LISTED,
            grid=grid_data(self._lines, settings, groups),
            methods=[(run, method_of(run)) for run in self._runs],
            audit_means=AUDIT_MEANS,
            rules=RULES,
            limits=LIMITS,
        )

    def _endings(self, run: Audited) -> TextTable:
        attempts = (a for line in self._lines for a in line.attempts if a.run is run)
        by_id = {attempt.row.attempt: attempt for attempt in attempts}

        def link(row: Row) -> str:
            return f"{CASES_FOLDER}/{by_id[row.attempt].href}"

        return endings_table(run, _ENDINGS_LISTED, len(self._runs) > 1, link)


def _expected(line: GridRow) -> Expected:
    run, rows = line.attempts[0].run, (attempt.row for attempt in line.attempts)
    return expected_of(run.folder, run.suite, line.case, rows)


def _outputs(attempts: Sequence[GridAttempt]) -> dict[str, Excerpt | None]:
    """What the tests printed, by the anchor of each attempt at one case."""
    runs, case = {a.run.folder: a.run.suite for a in attempts}, attempts[0].row.case
    keys = {run: graded_key(run, suite, run.cases[case]) for run, suite in runs.items()}
    return {a.anchor: output_of_tests(a.run.folder, keys[a.run.folder], a.row) for a in attempts}


def _assets(page: str) -> dict[str, Markup]:
    """What all pages share, and what this kind adds."""
    folder = files(__package__).joinpath("templates")
    style, script = (
        "".join(folder.joinpath(f"{name}.{kind}").read_text("utf-8") for name in names)
        for kind, names in (("css", ("report", page)), ("js", ("report", page)))
    )
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return {"style": Markup(style), "script": Markup(script), "script_hash": Markup(digest)}


def _environment() -> Environment:
    def finalize(value: object) -> object:
        return printable(value) if type(value) is str else value

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=finalize,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals |= {
        "assets": {page: _assets(page) for page in ("index", "case")},
        "cases_link": cases_link,
        "ending_of": ending_of,
        "findings": findings,
        "failure_mark": failure_mark,
        "replacement_note": replacement_note,
        "hidden_test_of": hidden_test_of,
        "quote": lambda path: quote(str(path)),
        "words": words,
        "count": count,
        "case_file": case_file,
        "evidence_file": evidence_file,
    }
    return templates
