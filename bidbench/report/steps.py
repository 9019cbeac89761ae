"""An attempt's transcript as the steps that a reader is shown, cut to a size that opens quickly."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from bidbench.grading.objects import UnreadableError, find_objects
from bidbench.ledger.grades import Check
from bidbench.ledger.transcript import Call, Ran, Replied, Said, Transcript
from bidbench.reasons import quoted
from bidbench.report.tables import TextTable
from bidbench.report.words import number, seconds, shortened, spaced, usd
from bidbench.report.workspace import WorkspaceStory, sender_names, workspace_story
from bidbench.suite.case import Case
from bidbench.text import count
from bidbench.values.words import fold

# A page folds the last two away: one is prose, and the other code.
Style = Literal["prose", "code", "folded", "listing"]
ANSWER_LENGTH = 20_000
_TEXT_LENGTH = 6_000
_RESULT_LENGTH = 2_000
_CELL_LENGTH = 200
_TABLE_ROWS = 20
# A response can ask for any number of calls, though only a budget's worth are run.
_CALLS = 64
_STOPS = {"end": "Answered", "max_tokens": "Reached the output limit", "refusal": "Refused"}


@dataclass(frozen=True, slots=True)
class Excerpt:
    label: str
    text: str
    # Characters that were left out.
    cut: int
    style: Style
    # The same as what stands beside it, in another form.
    repeats: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    actor: Literal["model", "code", "person"]
    title: str
    excerpts: tuple[Excerpt, ...] = ()
    checks: tuple[Check, ...] = ()
    table: TextTable | None = None
    # The id of a source that the page shows once, in place of the result.
    source: str | None = None
    meter: str = ""
    failed: bool = False
    # The number of the turn that begins here, in a conversation.
    turn: int | None = None


@dataclass(frozen=True, slots=True)
class Story:
    steps: tuple[Step, ...]
    # The last message, if the agent ended its turn with one.
    answer: tuple[Excerpt, ...]
    retries: int
    # For each of the transcript's steps, the index in `steps` of the message or call behind it.
    places: tuple[int, ...]
    workspace: WorkspaceStory | None = None

    def place_of(self, check: Check) -> int | None:
        """The step that a finding points to."""
        step = check.reason.facts.get("step") if check.reason else None
        return self.places[step] if isinstance(step, int) and step < len(self.places) else None

    def breaches(self, checks: Iterable[Check], place: int) -> list[Check]:
        return [check for check in checks if self.place_of(check) == place]


def excerpt(text: str, length: int, style: Style = "code", label: str = "") -> Excerpt:
    return Excerpt(label, text[:length], max(0, len(text) - length), style)


def story_of(case: Case, transcript: Transcript, ending: str = "") -> Story:
    """`ending` says why the attempt did not complete."""
    steps: list[Step] = []
    places: list[int] = []
    turn, senders = 0, sender_names(transcript)
    for step in transcript.steps:
        places.append(places[-1] if isinstance(step, Ran) and places else len(steps))
        if isinstance(step, Said):
            turn += 1
            steps.append(_said(step, case, turn))
        elif isinstance(step, Replied):
            steps.append(_from(senders[step.conversation], _replied(step)))
        else:
            steps += (_from(senders[step.conversation], each) for each in _ran(step, case))
    last = transcript.steps[-1] if transcript.steps else None
    if ending:
        error = excerpt(ending, _RESULT_LENGTH, label="Error")
        if isinstance(last, Replied) and last.stop is None and not last.error:
            steps[-1] = replace(steps[-1], excerpts=(*steps[-1].excerpts, error))
        else:
            steps.append(Step("code", "Ended the attempt", (error,), failed=True))
    answered = isinstance(last, Replied) and not last.calls and last.text
    retries = sum(isinstance(s, Ran) and bool(s.detail.get("retry")) for s in transcript.steps)
    style: Style = "prose" if case.answers_in_text else "code"
    answer = _message(transcript.answer, ANSWER_LENGTH, style) if answered else ()
    workspace = workspace_story(transcript) if case.workspace else None
    return Story(tuple(steps), answer, retries, tuple(places), workspace)


def _from(sender: str, step: Step) -> Step:
    return replace(step, title=f"{sender}: {step.title}") if sender else step


def _prose(text: str) -> Excerpt:
    return excerpt(text, _TEXT_LENGTH, "prose")


def _folded(label: str, text: str) -> Excerpt:
    return excerpt(text, _TEXT_LENGTH, "folded", label)


def _copy(label: str, text: str) -> Excerpt:
    return replace(_folded(label, text), repeats=True)


def _message(text: str, length: int, style: Style) -> tuple[Excerpt, ...]:
    """A function that is handed in as a JSON string is shown as the code that it is."""
    if (code := _code_in(text)) is None:
        return (excerpt(text, length, style),)
    whole = excerpt(text, length, "listing", "The whole message")
    return excerpt(code, ANSWER_LENGTH, label="The code"), replace(whole, repeats=True)


def _code_in(text: str) -> str | None:
    found = []
    with suppress(UnreadableError):
        objects = find_objects(text) if re.search("code", text, re.IGNORECASE) else ()
        found = [v for one in objects for k, v in (one.value or {}).items() if fold(k) == "code"]
    # A `code` with no bracket in it is an item's or a customer's.
    return next((v for v in reversed(found) if isinstance(v, str) and "(" in v), None)


def _said(said: Said, case: Case, turn: int) -> Step:
    text, shown = _prose(said.text), turn if case.is_scenario else None
    if case.caller is None:
        task = text if case.is_scenario else _folded("The task as sent", said.text)
        return Step("person", "Asked", (task,), turn=shown)
    played = "scripted" if turn == 1 or case.caller.script is not None else "played by a model"
    return Step("person", f"The caller said ({played})", (text,), turn=turn)


def _replied(reply: Replied) -> Step:
    calls, more = reply.calls[:_CALLS], len(reply.calls) - _CALLS
    names = ", ".join(dict.fromkeys(f"{call.name:.64}" for call in calls))
    title = _STOPS.get(reply.stop or "", "Did not finish")
    texts = [
        _folded("Thinking", reply.thinking),
        *_message(reply.text, _TEXT_LENGTH, "prose"),
        *(_call(call, named=len(calls) > 1) for call in calls),
        _prose(f"The evidence has {count(more, 'more call')}." if more > 0 else ""),
        excerpt(reply.error or "", _RESULT_LENGTH, label="Error"),
    ]
    usage = reply.usage
    partial = usage.prompt is None or usage.output is None
    cached = f" ({usage.cache_read:,} cached)" if usage.prompt is not None else ""
    return Step(
        "model",
        f"Called {names}" if reply.stop == "tools" else title,
        tuple(text for text in texts if text.text),
        meter=f"Tokens in {number(usage.prompt)}{cached}, out {number(usage.output)} · "
        f"{seconds(reply.duration_s)} · {usd(reply.cost_usd, partial)} uncached, "
        f"{usd(reply.cost_cached_usd, partial)} with prompt cache",
        failed=reply.stop not in ("end", "tools"),
    )


def _call(call: Call, named: bool) -> Excerpt:
    arguments = call.arguments
    if arguments is None:
        text = "(arguments that are not a JSON object)"
    else:
        # Scripts and queries are easier to read without JSON's escapes.
        lines = {
            k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
            for k, v in arguments.items()
        }
        text = "\n".join(v if k == "code" else f"{k}: {v}" for k, v in lines.items())
    label = f"{call.name:.64}" if named else ""
    return excerpt(text or "(no arguments)", _TEXT_LENGTH, label=label)


def _ran(ran: Ran, case: Case) -> Iterator[Step]:
    detail, name = ran.detail, ran.call.name
    retry = " (a retry)" if detail.get("retry") else ""
    if checks := tuple(map(_precondition, detail.get("checks", ()))):
        refused = not all(check.passed for check in checks)
        title = f"{'Refused' if refused else 'Checked'} the call of {name}{retry}"
        yield Step("code", title, checks=checks, failed=refused)
        if refused:
            return
    yield _result(ran, case, "" if checks else retry)
    if person := detail.get("person"):
        yield Step("person", "Decided (scripted)", (_prose(person),))


def _result(ran: Ran, case: Case, retry: str) -> Step:
    detail, name = ran.detail, ran.call.name
    source = (ran.call.arguments or {}).get("id") if name == "read_source" else None
    title, table, text = f"{name} {'failed' if ran.is_error else 'returned'}", None, ran.text
    if isinstance(source, str) and case.sources.get(source) == ran.text:
        return Step("code", "Returned a source", source=source)
    if "database_error" in detail:
        title, text = "The database rejected it", detail["database_error"]
    elif "table" in detail:
        title = f"{name} returned {count(len(detail['table']['rows']), 'row')}"
        table, text = _rows(detail["table"]), ""
    elif "sections" in detail:
        given = sum(section["shown"] for section in detail["sections"])
        title, table = f"Retrieved {count(given, 'section')}", _sections(detail)
    elif proposal := detail.get("proposal"):
        title = f"Recorded proposal {proposal['id']}: {spaced(proposal['status'])}"
    shown = _copy("What the model saw", text) if table else excerpt(text, _RESULT_LENGTH)
    return Step(
        "code",
        title + retry,
        (shown,) if text else (),
        table=table,
        # The time of a call that the CLI ran is not on the wire.
        meter="" if detail.get("run_by") == "cli" else seconds(ran.duration_s),
        failed=ran.is_error,
    )


def _rows(found: dict[str, Any]) -> TextTable:
    def cell(value: object) -> str:
        return "null" if value is None else shortened(str(value), _CELL_LENGTH)

    more = len(found["rows"]) - _TABLE_ROWS
    rows = [list(map(cell, row)) for row in found["rows"][:_TABLE_ROWS]]
    note = f"The evidence has {count(more, 'more row')}." if more > 0 else ""
    return TextTable("", list(map(cell, found["columns"])), rows, note)


def _sections(detail: dict[str, Any]) -> TextTable:
    rows = [
        [f"{s['id']} {s['title']}", f"{s['score']:.2f}", "shown" if s["shown"] else "not shown"]
        for s in detail["sections"]
    ]
    note = f"The model saw only the best sections above the threshold of {detail['threshold']:g}."
    return TextTable("", ("Section", "Score", "To the model"), rows, note, prose=True)


def _precondition(found: dict[str, Any]) -> Check:
    """Its name and its message are the case's own words."""
    return Check(
        label=found["name"], passed=found["passed"], reason=quoted(found.get("detail", ""))
    )
