"""How a run was made and what went wrong in it, from its own records."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bidbench.hints import with_folders
from bidbench.ledger import records
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.outcomes import outcome_word
from bidbench.report.audited import Audited
from bidbench.report.failures import ending_of, result_of
from bidbench.report.tables import Cell, TextTable
from bidbench.report.words import CASE_KINDS, number, round_usd, seconds, usd
from bidbench.stats.intervals import SAMPLES
from bidbench.stats.measures import clusters, grouped
from bidbench.stats.rows import Row
from bidbench.stats.spent import cost_of_run
from bidbench.suite.config import Setting
from bidbench.text import count, some

Link = Callable[[Row], str | None]

RULES = (
    "Each type of work counts equally in the score. Every attempt that started counts, "
    "whatever ended it. Only one that the provider or the machine spoiled can be replaced.",
    f"A setting's intervals are 95% ones, from up to {SAMPLES:,} seeded bootstrap samples that "
    "reweight whole cases with their repeats and variants. Each end allows for one more case as "
    "bad for it as can be, so a perfect score still has an interval.",
    "A difference in score has a paired t interval over cases, widened for cases that were not "
    "drawn. The intervals of several pairs hold together, by max-T, and allow for every earlier "
    "look at the scores. They hold whatever the lost attempts would have scored.",
    "Cost prices every prompt token at the input rate for a prompt of its request's size. The "
    "cost with prompt cache uses the rates for cache reads and writes.",
    "Latency runs from handing over the prompt to the end of the answer. It leaves out the CLI's "
    "start-up and a caller's turns.",
)
LIMITS = (
    "They describe a model behind one CLI under these budgets, not the model alone.",
    "Repeats of a case are not independent problems. Intervals say how far other cases like these "
    "could move a figure, and nothing about work that is unlike them.",
    "Cost is an estimate from list prices, not an invoice. Latency depends on the provider's load "
    "and the network on the day.",
    "Best trade-offs are marked by the estimates alone. To test a difference, use `bidbench "
    "compare`: intervals can overlap when a paired difference is clear.",
    "Forecasts look back at outcomes that are already known. They don't establish accuracy ahead.",
    "An audit shows that the figures follow from the evidence. It can't show that a model never "
    "saw the cases, or that this was the only run made.",
)


@dataclass(frozen=True)
class Method:
    facts: dict[str, str]
    tables: list[TextTable]


def method_of(run: Audited) -> Method:
    folder = run.folder
    tables = [
        _settings(run),
        _prices(folder),
        _prose("Departures from the method", ("Of", "Departure"), list(_departures(folder))),
        _canaries(folder),
        _prose("Starts, pauses and stops", ("When", "What"), _events(folder)),
    ]
    return Method(_facts(run), [table for table in tables if table.rows])


def _prose(title: str, header: tuple[str, ...], rows: Sequence[Sequence[Cell | str]]) -> TextTable:
    return TextTable(title, header, rows, prose=True)


def _facts(run: Audited) -> dict[str, str]:
    manifest, opened = run.folder.manifest, run.folder.of_kind(records.Opened)
    budgets, grades = manifest.config.budgets, run.folder.grades
    kinds = Counter(CASE_KINDS[case.kind] for case in run.folder.cases.values())
    distinct = len(clusters(run.rows))
    spent = cost_of_run(run.folder, run.rows)
    roles = {"callers": manifest.config.caller, "judges": manifest.config.judge}
    also = " and ".join(name for name, setting in roles.items() if setting)
    versions = manifest.versions | ({"grader": grades.grader_version} if grades else {})
    places = (f"{o.sandbox} {o.sandbox_version} on {o.platform}" for o in opened)
    scope = " for each turn" if any(case.caller for case in run.folder.cases.values()) else ""
    facts = {
        "Began": _when(manifest.created),
        "Cases": ", ".join(f"{n:,} {kind}" for kind, n in kinds.most_common()),
        "Attempts": f"{len(run.rows):,} scheduled, {count(manifest.config.repeats, 'repeat')} of "
        f"each case for each setting, seed {manifest.config.seed}",
        "Failed requests": _resending(run),
        "Replaced": _replacements(run),
        "Stopping early": _stopping(run),
        "Budgets": f"{budgets.deadline_s:g} s, {count(budgets.responses, 'response')}, "
        f"{count(budgets.tool_calls, 'tool call')}{scope}, "
        f"{budgets.output_tokens:,} output tokens a response",
        "Sandbox": "; ".join(dict.fromkeys(places)),
        "Versions": ", ".join(f"{name} {version}" for name, version in versions.items()),
        "CLI builds": "; ".join(
            f"{b.agent} {b.version}, SHA-256 {b.sha256}" for b in manifest.builds
        ),
        "Cost of all attempts": usd(spent.usd, spent.unsure > 0),
        "Digest": run.audit.digest or "",
    }
    if distinct < kinds.total():
        facts["Cases"] += f", in {count(distinct, 'family', 'families')}"
    if also:
        facts["Cost of all attempts"] += f", with their {also}"
    in_workspace = {case.workspace is not None for case in run.folder.cases.values()}
    if True in in_workspace:
        others = f". Other cases: {facts['Budgets']}" if False in in_workspace else ""
        facts["Budgets"] = f"In a workspace: {manifest.config.workspace_budgets}{others}"
    return {name: fact for name, fact in facts.items() if fact}


def _resending(run: Audited) -> str:
    if not run.folder.manifest.config.resend:
        return "Never sent again, so each ended its attempt"
    resends = sum(record.summary.resends for record in run.folder.finished.values())
    return f"Sent again, off the clock, if they failed before any output: {count(resends, 'time')}"


def _replacements(run: Audited) -> str:
    replaced = Counter(row.setting for row in run.rows for _ in row.replaces)
    return ", ".join(f"{count(n, 'lost attempt')} of {name}" for name, n in replaced.items())


def _stopping(run: Audited) -> str:
    if not (rule := run.folder.manifest.stop_early) or not rule.rounds:
        return ""
    dropped = [
        f"{s.name} was dropped in round {s.dropped.round}, having seen {some(s.dropped.cases, 50)}."
        for s in run.settings
        if s.dropped
    ]
    return " ".join(
        [
            f"The rule was frozen before the run: review after {', '.join(map(str, rule.rounds))} "
            f"attempts by each setting, and drop one that trails by over {100 * rule.margin:g} "
            f"points at a one-sided level of {rule.review_tail:g}, shared by the pairs left.",
            *dropped,
        ]
    )


def _players(run: RunFolder) -> list[Setting]:
    return list(run.manifest.config.all_settings)


def _settings(run: Audited) -> TextTable:
    rows, opened = grouped(run.rows, lambda row: row.setting), run.folder.of_kind(records.Opened)

    def describe(s: Setting) -> list[Cell | str]:
        served = {row.served_model for row in rows.get(s.name, ()) if row.served_model}
        urls = {record.endpoints[s.name] for record in opened if s.name in record.endpoints}
        return [
            s.name,
            f"{s.agent} {s.version}",
            Cell(s.model, f"served as {', '.join(sorted(served))}" if served - {s.model} else ""),
            s.effort,
            "simulator" if run.simulated else ", ".join(sorted(urls)),
        ]

    header = ("Setting", "CLI", "Model", "Effort", "Provider")
    return _prose("Settings", header, [describe(s) for s in _players(run.folder)])


def _prices(run: RunFolder) -> TextTable:
    priced = dict.fromkeys((setting.model, setting.prices) for setting in _players(run))
    rows: list[list[Cell | str]] = []
    for model, prices in priced:
        tiers = prices.tiers if prices else ()
        if not tiers:
            rows.append([model, "any", *["unknown"] * 5])
        for tier in tiers:
            limit = tier.up_to_prompt_tokens
            size = f"up to {number(limit)}" if limit else "more" if tiers[1:] else "any"
            rates = tier.input, tier.output, tier.cache_read, tier.cache_write, tier.cache_write_1h
            rows.append([model, size, *("unknown" if r is None else round_usd(r) for r in rates)])
    sources = dict.fromkeys(f"Source: {prices.source}" for _, prices in priced if prices)
    return TextTable(
        "Prices",
        ("Model", "Prompt tokens", "Input", "Output", "Cache read", "Cache write", "1 h write"),
        rows,
        " ".join(["US dollars per million tokens.", *sources]),
    )


def _departures(run: RunFolder) -> Iterator[list[str]]:
    for build in run.manifest.builds:
        departures = build.traits.departures or ("None.",)
        yield from ([f"{build.agent} {build.version}", text] for text in departures)
    for setting, cases in run.manifest.unshowable.items():
        for case, reason in cases.items():
            yield [setting, f"Can't be shown {case}, which counts as client_limit: {reason}"]
    gaps = ((o.sandbox, gap) for o in run.of_kind(records.Opened) for gap in o.sandbox_gaps)
    yield from ([f"{sandbox} sandbox", gap] for sandbox, gap in dict.fromkeys(gaps))


def _canaries(run: RunFolder) -> TextTable:
    def result(canary: records.Canary) -> Cell:
        failed = "; ".join(f"{c.name}: {c.detail}" for c in canary.checks if not c.passed)
        passed = f"passed {count(len(canary.checks), 'check')}"
        return Cell(passed) if canary.passed else Cell("failed", failed)

    rows: list[list[Cell | str]] = [
        [Cell(c.setting, c.node or ""), "real" if c.live else "scripted", result(c)]
        for c in run.of_kind(records.Canary)
    ]
    tried = {canary.setting for canary in run.of_kind(records.Canary)}
    rows += [[s.name, "", "not run"] for s in run.manifest.config.settings if s.name not in tried]
    return TextTable(
        "Self-tests",
        ("Setting", "Provider", "Result"),
        rows,
        "A self-test is one short attempt that checks the model, its tools and the sandbox. A run "
        "makes scripted ones, and the canary command makes one with the real provider.",
        prose=True,
    )


def _events(run: RunFolder) -> list[list[Cell | str]]:
    return [[_when(record.at), what] for record in run.records if (what := _event(record))]


def _event(record: records.Record) -> str | None:
    match record:
        case records.Opened(node=str(node)):
            return f"Node {node} was admitted, with {record.sandbox} on {record.platform}."
        case records.Opened():
            return f"bidbench {record.bidbench} began, with {count(record.workers, 'worker')}."
        case records.Paused():
            return f"Paused for {seconds(record.wait_s)}: {record.reason}"
        case records.Closed():
            return f"Stopped: {record.reason}" if record.reason else "Ended."
        case records.Reviewed():
            drops = (f"{loser}, beaten by {winner}" for loser, winner in record.dropped.items())
            return f"A round was reviewed, and dropped {'; '.join(drops) or 'no setting'}."
        case records.Extended():
            added = "".join(f", adding {setting.name}" for setting in record.settings)
            return f"Extended to {count(record.repeats, 'repeat')}{added}."
        case records.Replaced():
            return f"Scheduled replacements for {count(len(record.attempts), 'lost attempt')}."
        case records.Probe():
            return f"Connection check of {record.setting}: {outcome_word(record.summary.outcome)}."
        case records.Repaired():
            return "Half a line that a crash left in the ledger was set aside."
        case records.Graded():
            return f"Graded, into {record.file}."
    return None


def endings_table(
    run: Audited, most: int, several: bool, link: Link = lambda row: None
) -> TextTable:
    failed = [row for row in run.rows if ending_of(row)]
    rows: list[list[Cell | str]] = [
        [
            Cell(row.case, f"{row.setting}, repeat {row.repeat}", link=link(row)),
            Cell(result_of(row, run.folder.cases[row.case]), str(row.cause)),
            f"{row.detail or '':.300}",
        ]
        for row in failed[:most]
    ]
    title = f"{count(len(failed), 'attempt')} did not complete"
    if several:
        title += f" in {run.name}"
    header = ("Attempt", "Outcome", "Detail")
    return TextTable(title, header, rows, left_out(len(failed) - most, [run]), prose=True)


def left_out(rows: int, runs: Sequence[Audited]) -> str:
    """A table's note is plain text, so its command stands in quotes."""
    shown = with_folders("`bidbench show RUN`", [run.path for run in runs]).replace("`", '"')
    return f"And {rows:,} more, which {shown} lists." if rows > 0 else ""


def _when(at: str) -> str:
    return f"{at[:10]} {at[11:19]} UTC"
