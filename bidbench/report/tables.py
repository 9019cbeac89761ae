"""The figures as tables of text, which the terminal, Markdown and HTML each lay out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bidbench.report.words import NONE, brier, number, percent, seconds, spaced, span, usd
from bidbench.stats.figures import CAUSES, Completion, Figures, tier_order
from bidbench.stats.forecasts import FORECAST_KINDS, Forecast
from bidbench.stats.measures import Score
from bidbench.text import count, some

SIMULATED = "Simulated: a scripted stand-in gave the answers, so no figure describes a model."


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


def shortfall(progress: Completion) -> str:
    """What a run lacks, or nothing."""
    parts = {
        "never started": progress.never_started,
        "still running": progress.running,
        "ungraded": progress.ungraded,
    }
    lacking = ", ".join(f"{amount:,} {state}" for state, amount in parts.items() if amount)
    return lacking and f"of {count(progress.scheduled, 'scheduled attempt')}, {lacking}"


def unfinished_notice(progress: Completion) -> str:
    if progress.complete:
        return ""
    if progress.running:
        advice = "There is no score until every started attempt has a verdict."
    elif progress.ungraded:
        advice = "There is no score until `bidbench grade` gives them a verdict."
    else:
        advice = "The figures cover the attempts that started. `bidbench resume` runs the rest."
    return f"Unfinished: {shortfall(progress)}. {advice}"


def summary_tables(settings: Sequence[Figures]) -> list[TextTable]:
    """The delivery table comes last, where a terminal leaves it in view."""
    tables = [*_apart(settings), *_scenarios(settings), _failures(settings)]
    return [table for table in (*tables, delivery_table(settings)) if table.rows]


def all_tables(settings: Sequence[Figures]) -> list[TextTable]:
    return [table for table in (*detail_tables(settings), delivery_table(settings)) if table.rows]


def detail_tables(settings: Sequence[Figures]) -> list[TextTable]:
    """All but the delivery table."""
    tables = [
        _breakdown("Workflow", settings, lambda s: s.workflows),
        _breakdown("Tier", settings, lambda s: s.tiers),
        _reliability(settings),
        _failures(settings),
        *_scenarios(settings),
        *_apart(settings),
    ]
    return [table for table in tables if table.rows]


def delivery_table(settings: Sequence[Figures]) -> TextTable:
    shown = [s for s in settings if s.workflows]
    note = (
        "Ranges are 95% intervals over cases. Cost is the uncached API equivalent of all delivery "
        "attempts, per 100 accepted. Latency is the median of accepted attempts."
    )
    if any(len(s.workflows) > 1 for s in shown):
        note = f"The score weighs workflows equally. {note}"
    if any(s.cached_cost_is_lower_bound for s in shown):
        note += " ≥ marks a cost of which a part is unknown."
    if any(s.median_latency_s is not None and not s.latency_ci for s in shown):
        note += " Cost and latency have no interval when the cases are too few or too alike."
    header = ("Setting", "Score", "Accepted", "Cost per 100", "Cached", "Latency")
    return TextTable("Delivery", header, [_delivery_row(s) for s in shown], note)


def _delivery_row(s: Figures) -> list[Cell | str]:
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
    return [_name(s), _score(s.delivery), _accepted(s.delivery), cost, cached, latency]


def _name(s: Figures) -> Cell:
    missing = s.progress.never_started
    return Cell(s.label, f"{missing:,} not started" if missing else "")


def _score(part: Score) -> Cell:
    if part.score is None:
        return Cell(NONE, f"{part.pending:,} without a verdict" if part.pending else "")
    return Cell(percent(part.score), span(part.ci, percent), part.score)


def _accepted(part: Score) -> Cell:
    accepted = "?" if part.pending else f"{part.accepted:,}"
    return Cell(f"{accepted}/{part.attempts:,}", count(part.cases, "case"))


def _breakdown(
    noun: str, settings: Sequence[Figures], parts: Callable[[Figures], Mapping[str, Score]]
) -> TextTable:
    def cell(part: Score | None) -> Cell:
        if part is None:
            return Cell("")
        size = _accepted(part)
        return Cell(percent(part.score), f"{size.text}, {size.aside}", part.score)

    names = sorted({name for s in settings for name in parts(s)}, key=tier_order)
    rows = [[Cell(s.label), *(cell(parts(s).get(n)) for n in names)] for s in settings if parts(s)]
    return TextTable(
        f"Score by {noun.lower()}",
        ("Setting", *names),
        rows if names[1:] else [],
        "Under each score: accepted attempts, started attempts and distinct cases. "
        "A few cases can't rank settings.",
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
        "pass^k is the chance that k repeats of a delivery case are all accepted, and pass@k that "
        "at least one is. A flaky case, of any kind, has both accepted and failed repeats.",
    )


def _apart(settings: Sequence[Figures]) -> Iterator[TextTable]:
    yield TextTable(
        "Blocked cases",
        ("Setting", "Score", "Accepted"),
        [[s.label, _score(s.blocked), _accepted(s.blocked)] for s in settings if s.blocked],
        "These pass only when the agent names the missing fact.",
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


def _failures(settings: Sequence[Figures]) -> TextTable:
    causes = [c for c in CAUSES if c != "unknown" or any(s.failures[c] for s in settings)]
    rows = [[s.label, *(number(s.failures[cause]) for cause in causes)] for s in settings]
    return TextTable(
        "Failures by cause",
        ("Setting", *(spaced(cause).capitalize() for cause in causes)),
        rows if any(any(s.failures.values()) for s in settings) else [],
        "Attempts of every kind. Each stays in its denominator.",
    )


def _scenarios(settings: Sequence[Figures]) -> Iterator[TextTable]:
    played = [(s.label, s.scenarios) for s in settings if s.scenarios]
    yield TextTable(
        "Scenarios",
        ("Setting", "Attempts", "Broke an invariant", "Only missed a goal", "Whose fault"),
        [
            [
                label,
                *map(number, (f.attempts, f.invariant_violations, f.missed_goals)),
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
