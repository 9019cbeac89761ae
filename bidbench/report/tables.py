"""The figures as tables of text, which the terminal, Markdown and HTML each lay out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from statistics import fmean
from urllib.parse import urlencode

from bidbench.report.set_ups import USE_HEADER, USE_NOTE, use_rows
from bidbench.report.words import NONE, brier, number, percent, seconds, spaced, span, usd
from bidbench.stats.figures import CAUSES, Figures, tier_order
from bidbench.stats.forecasts import FORECAST_KINDS, Forecast
from bidbench.stats.measures import Score
from bidbench.text import count, some


@dataclass(frozen=True)
class Cell:
    text: str
    # A second, quieter line.
    aside: str = ""
    # From 0 to 1, for a bar.
    share: float | None = None
    link: str | None = None


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    note: str = ""
    # Sentences, as opposed to figures that line up on the right.
    prose: bool = False

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(c) if isinstance(c, str) else c for c in row] for row in self.rows]


def summary_tables(settings: Sequence[Figures]) -> list[TextTable]:
    tables = [score_table(settings), failure_table(settings), *_scenarios(settings)]
    return [table for table in (*tables, *_apart(settings)) if table.rows]


def all_tables(settings: Sequence[Figures]) -> list[TextTable]:
    tables = [score_table(settings), failure_table(settings), *detail_tables(settings)]
    return [table for table in tables if table.rows]


def detail_tables(settings: Sequence[Figures]) -> list[TextTable]:
    """All but the tables of scores and of failures."""
    tables = [
        _breakdown("type of work", "workflow", settings, lambda s: s.workflows),
        _breakdown("difficulty", "tier", settings, lambda s: s.tiers),
        _reliability(settings),
        *_scenarios(settings),
        *_apart(settings),
    ]
    return [table for table in tables if table.rows]


def score_table(settings: Sequence[Figures]) -> TextTable:
    shown = [s for s in settings if s.workflows]
    note = (
        "Ranges are 95% intervals over cases. Cost counts every attempt at the API's list prices, "
        "without the prompt cache. Latency is the median time of the attempts that passed."
    )
    if any(len(s.workflows) > 1 for s in shown):
        note = f"Each type of work counts equally in the score. {note}"
    if any(s.cached_cost_is_lower_bound for s in shown):
        note += " ≥ before a cost means that a part of it is unknown."
    if any(s.delivery.lost for s in shown):
        note += " ≥ before a score means that lost attempts may have lowered it."
    if any(s.median_latency_s is not None and not s.latency_ci for s in shown):
        note += " Cost and latency have no interval when the cases are too few or too alike."
    partial = has_partial_credit(shown)
    if partial:
        note += " The mean score counts partial credit, and the pass rate does not."
    scores = ("Mean score", "Pass rate") if partial else ("Score", "Passed")
    header = ("Setting", *scores, "Cost per 100 passes", "With prompt cache", "Latency")
    return TextTable("Score", header, [_score_row(s, partial) for s in shown], note)


def has_partial_credit(settings: Sequence[Figures]) -> bool:
    parts = (part for s in settings for part in s.workflows.values())
    return any(p.score is not None and not isclose(p.score * p.attempts, p.accepted) for p in parts)


def pass_rate(s: Figures) -> float | None:
    """With the workflows weighed as in the score."""
    if s.delivery_score is None:
        return None
    return fmean(part.accepted / part.attempts for part in s.workflows.values() if part.attempts)


def _score_row(s: Figures, partial: bool) -> list[Cell | str]:
    cost: Cell | str
    if s.delivery_score is None or not s.delivery.accepted:
        cost = cached = NONE if s.delivery_score is None else "undefined"
    else:
        per_100, bound = s.cost_per_100_accepted_usd, s.cost_is_lower_bound
        ends = span(s.cost_ci, lambda end: usd(end, bound)) if per_100 is not None else ""
        cost = Cell(usd(per_100, bound), ends)
        cached = usd(s.cached_cost_per_100_accepted_usd, s.cached_cost_is_lower_bound)
    timed = s.median_latency_s is not None
    latency = Cell(seconds(s.median_latency_s), span(s.latency_ci, seconds) if timed else "")
    passed = _accepted(s.delivery)
    if partial:
        passed = Cell(percent(pass_rate(s), s.delivery.lost), f"{passed.text}, {passed.aside}")
    return [_name(s), _score(s.delivery), passed, cost, cached, latency]


def _name(s: Figures) -> Cell:
    missing = s.progress.never_started
    marks = [
        f"{missing:,} not started" if missing else "",
        f"dropped after {count(len(s.dropped.cases), 'case')}" if s.dropped else "",
        "" if s.interleaved else "not interleaved",
        "model-judged" if s.model_judged else "",
    ]
    return Cell(s.label, ", ".join(filter(None, marks)))


def _score(part: Score) -> Cell:
    if part.score is None:
        return Cell(NONE, f"{part.pending:,} without a verdict" if part.pending else "")
    return Cell(percent(part.score, part.lost), span(part.ci, percent), part.score)


def _accepted(part: Score) -> Cell:
    accepted = "?" if part.pending else f"{part.accepted:,}"
    return Cell(f"{accepted}/{part.attempts:,}", count(part.cases, "case"))


def _breakdown(
    noun: str,
    field: str,
    settings: Sequence[Figures],
    parts: Callable[[Figures], Mapping[str, Score]],
) -> TextTable:
    def cell(part: Score | None) -> Cell:
        if part is None:
            return Cell("")
        size = _accepted(part)
        return Cell(percent(part.score, part.lost), f"{size.text}, {size.aside}", part.score)

    names = sorted({name for s in settings for name in parts(s)}, key=tier_order)
    rows = [[Cell(s.label), *(cell(parts(s).get(n)) for n in names)] for s in settings if parts(s)]
    return TextTable(
        f"Score by {noun}",
        ("Setting", *names),
        rows if names[1:] else [],
        f"A case's {noun} is the {field} in its case.toml. With each score: the attempts that "
        "passed, out of those that started, and the cases. A few cases can't rank settings.",
    )


def _reliability(settings: Sequence[Figures]) -> TextTable:
    ks = sorted({r.k for s in settings for r in s.reliability})

    def row(s: Figures) -> list[str]:
        every = {r.k: r.pass_hat_k for r in s.reliability}
        once = {r.k: r.pass_at_k for r in s.reliability}
        chances = [*(every.get(k) for k in ks), *(once.get(k) for k in ks[1:])]
        return [s.label, *map(percent, chances), f"{len(s.flaky_cases):,}"]

    return TextTable(
        "Reliability",
        ("Setting", *(f"pass^{k}" for k in ks), *(f"pass@{k}" for k in ks[1:]), "Flaky cases"),
        [row(s) for s in settings if s.reliability and ks[1:]],
        "pass^k is the chance that k repeats of a scored case all pass, and pass@k that at "
        "least one does. A flaky case passed in one repeat and failed in another.",
    )


def _apart(settings: Sequence[Figures]) -> Iterator[TextTable]:
    yield TextTable("Set-ups", USE_HEADER, use_rows(settings), USE_NOTE, prose=True)
    yield TextTable(
        "Blocked cases",
        ("Setting", "Score", "Passed"),
        [[s.label, _score(s.blocked), _accepted(s.blocked)] for s in settings if s.blocked],
        "These cases lack a fact on purpose, and pass only when the agent names it. They are no "
        "part of the score above, or of a comparison.",
    )
    yield TextTable(
        "Judge",
        ("Setting", "Model-judged attempts", "Calls", "Cost"),
        [
            [s.label, f"{j.attempts:,}", f"{j.calls:,}", usd(j.cost_usd, j.cost_is_lower_bound)]
            for s in settings
            if (j := s.judge)
        ],
        "The judge's cost is in none of the agent's figures.",
    )
    for kind in FORECAST_KINDS:
        cohorts = [(s.label, f) for s in settings for f in s.forecasts if f.kind == kind]
        bidders = kind == "bidder_forecast"
        show = brier if bidders else percent
        measure = "the mean Brier score" if bidders else "the weighted absolute percentage error"
        panels = {f"{f.covered:,} of {f.actual:,}" for _, f in cohorts if f.actual}
        coverage = f" The panels cover {some(sorted(panels))} actual bids." if panels else ""
        partial = any(f.valid and f.error is None for _, f in cohorts)
        subset = " A subset figure covers only the valid forecasts." if partial else ""
        yield TextTable(
            "Bidder forecasts" if bidders else "Price forecasts",
            ("Setting", "Valid", "Error", "Baseline"),
            [[label, *_forecast_cells(forecast, show)] for label, forecast in cohorts],
            f"Error is {measure}: lower is better.{coverage}{subset}",
        )


def _forecast_cells(f: Forecast, show: Callable[[float | None], str]) -> list[Cell]:
    def cell(whole: float | None, subset: float | None) -> Cell:
        partial = f.error is None and subset is not None
        return Cell(show(whole), f"subset {show(subset)}" if partial else "")

    valid = "?" if f.pending else f"{f.valid:,}"
    return [
        Cell(f"{valid}/{f.scheduled:,}", count(f.batches, "batch", "batches")),
        cell(f.error, f.valid_subset_error),
        cell(f.baseline_error, f.valid_subset_baseline_error),
    ]


def failure_table(settings: Sequence[Figures]) -> TextTable:
    causes = [c for c in CAUSES if c != "unknown" or any(s.failures[c] for s in settings)]
    rows: list[list[Cell | str]] = [
        [s.label, *(_tally(s.failures[c], fails=s.label, cause=c) for c in causes)]
        for s in settings
    ]
    return TextTable(
        "Failures by cause",
        ("Setting", *(spaced(cause).capitalize() for cause in causes)),
        rows if any(any(s.failures.values()) for s in settings) else [],
        "Model: it refused. Budget: a limit was reached. Infrastructure: the provider or this "
        "machine failed. Harness: the CLI did not run as it was set up. All count as failures.",
    )


def _tally(attempts: int | None, **filters: str) -> Cell:
    """A count of attempts, which on a page leads to their cases."""
    return Cell(number(attempts), link=cases_link(**filters) if attempts else None)


def cases_link(**filters: str) -> str:
    """The overview's grid of cases, with these filters set."""
    return f"?{urlencode(filters, errors='replace')}#cases"


def _scenarios(settings: Sequence[Figures]) -> Iterator[TextTable]:
    played = [(s.label, s.scenarios) for s in settings if s.scenarios]
    yield TextTable(
        "Scenarios",
        ("Setting", "Attempts", "Broke an invariant", "Only missed a goal", "Whose fault"),
        [
            [
                label,
                number(f.attempts),
                _tally(f.invariant_violations, fails=label, result="invariant"),
                _tally(f.missed_goals, fails=label, result="goal"),
                ", ".join(f"{party} {times:,}" for party, times in f.blame.items()),
            ]
            for label, f in played
        ],
        "A failure is attributed only where the record shows whose it is.",
    )
    yield TextTable(
        "Simulated caller",
        ("Setting", "Calls", "Cost", "Time"),
        [
            [
                s.label,
                f"{c.attempts:,}",
                usd(c.cost_usd, c.cost_is_lower_bound),
                seconds(c.elapsed_s),
            ]
            for s in settings
            if (c := s.caller)
        ],
        "Totals for the model that played the caller. They are in none of the agent's figures.",
    )
