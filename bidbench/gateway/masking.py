"""Keeping this machine's folders, whose names can hold a user's, out of the evidence."""

import re
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bidbench.ledger.events import MAIN, Event, Hangup, Prompt, Request, Response, Stop
from bidbench.paths import masked


@cache
def _homes_in(folder: str) -> re.Pattern[str]:
    """Only a sandbox's home, which is random, so that no case can name it."""
    return re.compile(rf"{re.escape(str(Path(folder).resolve()))}(?=/bidbench-[0-9a-f]{{16}})")


class PathMask:
    """Masks what a CLI says of its folder, and errors. The model is still sent the real text.

    The referee compares the model's own words and the tools' results with other events, so those
    stay exact. A text is the CLI's own if a conversation's first request has it, or the one
    that the CLI sends in its place after a 400.
    """

    def __init__(self) -> None:
        self._begun: set[str] = set()
        # The conversation that each of those first requests began.
        self._firsts: dict[int, str] = {}
        self._masked: dict[str, str] = {}
        self._homes = _homes_in(tempfile.gettempdir())

    def event(self, event: Event) -> Event:
        if isinstance(event, Stop):
            facts = {k: masked(v) if isinstance(v, str) else v for k, v in event.facts.items()}
            return replace(event, facts=facts)
        if isinstance(event, Hangup) and event.error:
            return replace(event, error=masked(event.error))
        if isinstance(event, Prompt) and self._homes.search(event.text):
            # A caller is told what the agent said, and a prompt must stay exact too.
            self._begun.add(MAIN)
        if isinstance(event, Response) and event.status == 400 and event.request in self._firsts:
            self._begun.discard(self._firsts[event.request])
        if not isinstance(event, Request):
            return event
        if is_first := event.conversation not in self._begun:
            self._firsts[event.id] = event.conversation
        self._begun.add(event.conversation)
        try:
            return replace(event, body=self._value(event.body, is_first))
        except RecursionError:
            # Too deep to be recorded at all.
            return event

    def _value(self, value: Any, is_first: bool) -> Any:
        if isinstance(value, str):
            if is_first and self._homes.search(value):
                self._masked[value] = self._homes.sub("$TMPDIR", value)
            return self._masked.get(value, value)
        if isinstance(value, dict):
            return {key: self._value(item, is_first) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, is_first) for item in value]
        return value
