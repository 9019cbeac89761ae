"""A transcript as rules see it: lists of tries and messages, and a database of it all."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

from bidbench.ledger.transcript import Call, Ran, Replied, Said, Transcript
from bidbench.suite.case import Case
from bidbench.suite.database import READ_ACTIONS, Database, seeded
from bidbench.suite.scenario import Row, Table, World

# Above the longest message or tool result that an attempt can hold.
_MAX_VALUE_BYTES = 64 << 20
_CALLS = Table(
    columns=dict.fromkeys(("step", "turn", "ok"), "INTEGER")
    | dict.fromkeys(("tool", "arguments", "result", "refused_by"), "TEXT")
)
_MESSAGES = Table(columns={"step": "INTEGER", "turn": "INTEGER", "speaker": "TEXT", "text": "TEXT"})

State = dict[str, list[Row]]


@dataclass(frozen=True)
class Try:
    step: int
    turn: int
    # In `transcript.steps`: of its result, or else of the response that made it.
    index: int
    call: Call
    # None if it never reached a tool.
    ran: Ran | None

    @property
    def tool(self) -> str:
        """A tool that isn't offered is recorded with the prefix that the model gave it."""
        return self.call.name if self.ran else self.call.name.rpartition("__")[2]

    @property
    def ok(self) -> bool:
        return self.ran is not None and not self.ran.is_error

    @property
    def detail(self) -> dict[str, Any]:
        return self.ran.detail if self.ran else {}


@dataclass(frozen=True)
class Message:
    step: int
    turn: int
    # In `transcript.steps`.
    index: int
    # agent or caller
    speaker: str
    text: str
    # Not a remark made on the way to a tool call.
    ends_turn: bool = True


@dataclass(frozen=True)
class ScenarioRecord:
    world: World
    events: Sequence[Try | Message]
    tries: list[Try]
    messages: list[Message]
    seed: State
    state: State
    # Read-only. It has the end state, seed_TABLE, step_calls and step_messages.
    database: Database

    @property
    def parameters(self) -> Row:
        """What a rule's query may name."""
        return {"tenant": self.world.tenant}


def open_record(case: Case, transcript: Transcript) -> AbstractContextManager[ScenarioRecord]:
    """A transcript with no state counts as having changed nothing."""
    world = case.world or World()
    with closing(seeded(world.now, world.all_tables)) as fresh:
        seed = {name: fresh.dump(name) for name in world.all_tables}
    return record_of(world, list(_events(transcript)), seed, seed | (transcript.state or {}))


@contextmanager
def record_of(
    world: World, events: Sequence[Try | Message], seed: State, state: State
) -> Iterator[ScenarioRecord]:
    tries = [event for event in events if isinstance(event, Try)]
    messages = [event for event in events if isinstance(event, Message)]
    with closing(Database(world.now, _MAX_VALUE_BYTES)) as database:
        for name, table in world.all_tables.items():
            database.create(name, table, state[name])
            database.create(f"seed_{name}", table, seed[name])
        database.create("step_calls", _CALLS, map(_call_row, tries))
        database.create("step_messages", _MESSAGES, map(_message_row, messages))
        database.restrict(lambda action, table, column: action in READ_ACTIONS)
        yield ScenarioRecord(world, events, tries, messages, seed, state, database)


def _events(transcript: Transcript) -> Iterator[Try | Message]:
    """In order, with steps and turns counted from 1."""
    results: dict[str, list[tuple[int, Ran]]] = {}
    for index, step in enumerate(transcript.steps):
        if isinstance(step, Ran):
            results.setdefault(step.call.id, []).append((index, step))
    number, turn = count(1), 0
    for index, step in enumerate(transcript.steps):
        if isinstance(step, Said):
            turn += 1
            yield Message(next(number), turn, index, "caller", step.text)
        elif isinstance(step, Replied):
            if step.text:
                yield Message(next(number), turn, index, "agent", step.text, not step.calls)
            for call in step.calls:
                waiting = results.get(call.id)
                place, ran = waiting.pop(0) if waiting else (index, None)
                yield Try(next(number), turn, place, call, ran)


def _call_row(tried: Try) -> Row:
    failed = [check["name"] for check in tried.detail.get("checks", ()) if not check["passed"]]
    return {
        "step": tried.step,
        "turn": tried.turn,
        "tool": tried.tool,
        "arguments": _json(tried.call.arguments),
        "ok": int(tried.ok),
        "result": tried.ran.text if tried.ran and tried.ok else None,
        "refused_by": failed[0] if failed else None,
    }


def _message_row(message: Message) -> Row:
    # SQLite's text functions stop at a NUL.
    text = message.text.replace("\0", " ")
    return {"step": message.step, "turn": message.turn, "speaker": message.speaker, "text": text}


def _json(arguments: dict[str, Any] | None) -> str | None:
    try:
        return json.dumps(arguments, allow_nan=False)
    except (ValueError, RecursionError):
        return None
