from dataclasses import replace

from bidbench.ledger.transcript import Call, Ran, Replied, Said, Transcript, Usage
from bidbench.report.steps import story_of
from bidbench.suite.caller import Caller
from bidbench.suite.case import Case

CASE = Case(id="a", prompt="Go.", sources={"tab": "x" * 9_000})
REPLY = Replied(0, 1.5, "Done.", "", (), Usage(1000, 600, output=20), 0.02, 0.01, "end")
PASSED = [{"name": "parses", "passed": True, "detail": ""}]


def ran(name, text="", is_error=False, arguments=None, **detail):
    return Ran(0, 0.01, Call("1", name, arguments or {}), text, is_error, detail)


def told(*steps, case=CASE):
    return story_of(case, Transcript(steps))


def test_guarded_tools_are_told_as_steps_of_code_and_of_a_person():
    section = {"id": "terms §3", "title": "Refunds", "score": 0.5, "shown": True}
    story = told(
        ran("run_sql", checks=[{"name": "select only", "passed": False, "detail": "no"}]),
        ran("run_sql", is_error=True, checks=PASSED, database_error="no such column"),
        ran("run_sql", checks=PASSED, retry=True, table={"columns": ["n"], "rows": [[None]] * 25}),
        ran("search_policy", sections=[section, section | {"shown": False}], threshold=0.4),
        ran("refund", proposal={"id": 1, "status": "rejected"}, person="Rejected: too late"),
    )
    assert [(step.actor, step.title, step.failed) for step in story.steps] == [
        ("code", "Refused the call of run_sql", True),
        ("code", "Checked the call of run_sql", False),
        ("code", "The database rejected it", True),
        ("code", "Checked the call of run_sql (a retry)", False),
        ("code", "run_sql returned 25 rows", False),
        ("code", "Retrieved 1 section", False),
        ("code", "Recorded proposal 1: rejected", False),
        ("person", "Decided (scripted)", False),
    ]
    assert story.retries == 1
    assert story.steps[4].table.note == "The evidence has 5 more rows."
    assert [row[2] for row in story.steps[5].table.rows] == ["shown", "not shown"]


def test_a_caller_played_by_a_model_is_said_to_be():
    case = CASE.model_copy(update={"caller": Caller(persona="Curt", goal="Book it")})
    story = told(Said(0, "Hello"), REPLY, Said(2, "How much?"), case=case)
    assert [step.title for step in story.steps[::2]] == [
        "The caller said (scripted)",
        "The caller said (played by a model)",
    ]


def test_a_response_shows_its_tokens_time_and_both_costs():
    cut = replace(REPLY, usage=Usage(1000), stop=None)
    whole, partial = (step.meter for step in told(REPLY, cut).steps)
    assert whole == (
        "Tokens in 1,000 (600 cached), out 20 · 1.50 s · "
        "$0.0200 uncached, $0.0100 with prompt cache"
    )
    assert "out unknown" in partial
    assert "≥$0.0200" in partial


def test_only_a_faithful_source_is_replaced_by_a_link():
    read = ran("read_source", CASE.sources["tab"], arguments={"id": "tab"})
    faithful, altered = told(read, replace(read, text="y" * 9_000)).steps
    assert (faithful.source, faithful.excerpts) == ("tab", ())
    assert (altered.source, altered.excerpts[0].cut) == (None, 7_000)
