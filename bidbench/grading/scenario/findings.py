"""Saying where in an attempt something happened, in the words that were used there."""

import json
import re
import sqlite3
from bisect import bisect_left
from collections.abc import Callable

from bidbench.grading.scenario.record import Message, ScenarioRecord, Try, record_of
from bidbench.reasons import Fact, Reason, because
from bidbench.text import excerpt

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def found_at(
    code: str, event: Try | Message, shows: Callable[[str], bool] | None = None, **facts: Fact
) -> Reason:
    """Of a message it quotes the first sentence that `shows` the fault, or else the start."""
    if isinstance(event, Try):
        arguments = excerpt(json.dumps(event.call.arguments, ensure_ascii=False))
        did = "did_call" if event.ok else "did_try"
        cause = because(did, tool=excerpt(event.tool), arguments=arguments)
    else:
        sentences = filter(shows, _SENTENCE_END.split(event.text)) if shows else iter(())
        cause = because("did_say", who=event.speaker, words=excerpt(next(sentences, event.text)))
    return because(code, cause, turn=event.turn, step=event.index, **facts)


def turning_point(
    record: ScenarioRecord, has_happened: Callable[[ScenarioRecord], bool]
) -> Try | Message | None:
    """The step that made something so. None if it was so from the start, or never is."""
    # It brings in the agent's tools, which only a failed attempt has need of.
    from bidbench.grading.scenario.history import state_after

    def is_so_after(count: int) -> bool:
        events = record.events[:count]
        state = state_after(record.world, events)
        with record_of(record.world, events, record.seed, state) as earlier:
            return has_happened(earlier)

    try:
        if is_so_after(0) or not is_so_after(len(record.events)):
            return None
        count = bisect_left(range(len(record.events)), True, key=is_so_after)
    except sqlite3.Error:
        # A rule's query need only work on a whole attempt.
        return None
    return record.events[count - 1]
