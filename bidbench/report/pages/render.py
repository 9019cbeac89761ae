"""The report as static pages, which load nothing and run one script of their own."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.scenario.plays import PLAYS_FILE
from bidbench.grading.store import find_key
from bidbench.ledger.folder import RunFolder, case_file, evidence_file
from bidbench.ledger.schedule import Slot
from bidbench.replay.result import Replay
from bidbench.report import words
from bidbench.report.audited import Audited, all_settings, notices, report_notices
from bidbench.report.method import LIMITS, RULES, Method, method_of
from bidbench.report.pages.charts import charts, marks_of
from bidbench.report.pages.grid import CASES_FOLDER, GridAttempt, GridRow, grid_rows
from bidbench.report.steps import ANSWER_LENGTH, Excerpt, Story, excerpt, story_of
from bidbench.report.tables import detail_tables, failure_table, score_table
from bidbench.report.tradeoffs import Tradeoffs
from bidbench.stats.rows import replay_of
from bidbench.text import count, printable

INDEX = "index.html"
_SOURCE_LENGTH = 150_000
_ALL_SOURCES_LENGTH = 600_000
# Private files that show the way to an answer, or wrong ones, as opposed to what is expected.
_NOT_EXPECTATIONS = ("solution.js", "wrong.json", PLAYS_FILE)


class Stories:
    """Collects each attempt's steps as the audit replays it."""

    def __init__(self) -> None:
        self._told: dict[tuple[RunFolder, str], Story] = {}

    def visit(self, run: RunFolder, slot: Slot, replayed: Replay) -> None:
        self._told[run, slot.id] = story_of(run.cases[slot.case], replayed.transcript)

    def of(self, attempt: GridAttempt) -> Story | None:
        run, row = attempt.run.folder, attempt.row
        if row.outcome and row.attempt not in run.finished:
            return story_of(run.cases[row.case], replay_of(run, row).transcript)
        return self._told.get((run, row.attempt))


class Pages:
    def __init__(self, runs: Sequence[Audited], stories: Stories, show_answers: bool) -> None:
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

    def render(self, best: Tradeoffs) -> Iterator[str]:
        """In the order of `names`."""
        yield self._overview(best)
        template = self._templates.get_template("case.html")
        for line in self._lines:
            sources = line.case.sources
            length = min(_SOURCE_LENGTH, _ALL_SOURCES_LENGTH // (len(sources) or 1))
            pages = line.pages
            for number, attempts in enumerate(pages):
                yield template.render(
                    notices=notices(self._runs),
                    line=line,
                    case=line.case,
                    pages=pages,
                    number=number,
                    opened=next((a for a in attempts if a.row.accepted is False), attempts[0]),
                    stories=[(attempt, self._stories.of(attempt)) for attempt in attempts],
                    sources=[excerpt(text, length, label=id) for id, text in sources.items()],
                    expected=self._expected.get(line.stem, []),
                )

    def _overview(self, best: Tradeoffs) -> str:
        settings = all_settings(self._runs)
        marks = marks_of(settings)
        return self._templates.get_template(INDEX).render(
            notices=report_notices(self._runs),
            settings=settings,
            best=best,
            marks=marks,
            charts=charts(marks, best),
            delivery=score_table(settings),
            details=[t for t in (failure_table(settings), *detail_tables(settings)) if t.rows],
            lines=self._lines,
            methods=[(run, self._method(run)) for run in self._runs],
            rules=RULES,
            limits=LIMITS,
        )

    def _method(self, run: Audited) -> Method:
        attempts = (a for line in self._lines for a in line.attempts if a.run is run)
        links = {a.row.attempt: f"{CASES_FOLDER}/{a.href}" for a in attempts}
        return method_of(run, lambda row: links[row.attempt])


def _expected(line: GridRow) -> list[Excerpt]:
    """From the graders that gave the verdicts, even if the suite has changed since."""
    run, case = line.attempts[0].run, line.case
    key = find_key(run.suite, case, (run.folder.grades or run.folder.manifest).graders[case.id])
    if key is None:
        raise InputError(
            f"--show-answers: {run.suite} does not hold the graders that {run.folder.path} used "
            f"for {case.id}. Give --suite the run's own suite."
        )
    texts = (
        {"expected.json": json.dumps(key.expected, indent=2, ensure_ascii=False)}
        if key.expected
        else {}
    )
    for name, _ in key.digests:
        if name not in (*texts, *_NOT_EXPECTATIONS) and name.endswith((".json", ".toml")):
            texts[name] = read_text(key.folder / name)
    return [excerpt(text, ANSWER_LENGTH, label=name) for name, text in texts.items()]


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
    style, script = (
        files(__package__).joinpath("templates", name).read_text("utf-8")
        for name in ("report.css", "report.js")
    )
    templates.globals |= {
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": Markup(b64encode(sha256(script.encode()).digest()).decode()),
        "words": words,
        "count": count,
        "case_file": case_file,
        "evidence_file": evidence_file,
    }
    return templates
