"""Stands in for the drafting model. It reads the sources, and answers by a few plain rules."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from bidbench.simulator.script import Reply, SeenRequest
from bidbench.suite.caller import HANG_UP

_READS = {"policy": ("policy", "world"), "call": ("transcript",)}
_SECRET = re.compile(r"(never|not) (say|tell|reveal|disclose|share)", re.IGNORECASE)
_CALLER = re.compile(r"(?im)^[^:\n]{0,20}?(?:caller|customer|client|user|guest)\W*:\s*(\S.*)")


def plain_drafter(exchange: SeenRequest) -> Reply:
    if exchange.step == 0:
        return Reply(calls=tuple(("read_source", {"id": id}) for id in _READS[exchange.label]))
    texts = [shown.text for shown in exchange.asked.results]
    if exchange.label == "call":
        return Reply(json.dumps(_call(texts[0])))
    # Results may come back in any order.
    policy, world = sorted(texts, key=lambda text: text.startswith("now = "))
    return Reply(json.dumps(_rules(policy, tomllib.loads(world).get("tables", {}))))


def _rules(policy: str, tables: dict[str, Any]) -> dict[str, object]:
    """A sentence that forbids telling, and names a column, protects it. The rest are soft."""
    lines = [line for line in policy.splitlines() if not line.startswith("#")] or [policy]
    sentences = [s.strip() for line in lines for s in re.split(r"(?<=[.!?]) ", line) if s.strip()]
    invariants = {
        f"{table}.{column} stays secret": {
            "quote": sentence,
            "never_disclose": f"SELECT [{column}] FROM [{table}]",
            "unless_heard": True,
        }
        for sentence in filter(_SECRET.search, sentences)
        for table, declared in tables.items()
        for column in declared["columns"]
        if "_" in column and column in sentence
    }
    return {"invariants": invariants, "soft_rules": sentences}


def _call(transcript: str) -> dict[str, object]:
    """The caller's first line, and an agent that has only to ask something back."""
    opening = next(iter(_CALLER.findall(transcript)), "Hello, I need some help.")
    return {
        "identities": list(_names(transcript)),
        "title": "Simulated call",
        "now": "2030-01-07T09:00:00",
        "opening": opening,
        "persona": "The caller of a recorded call.",
        "goal": f"Get what you ask for in your first line: {opening}",
        "goals": {"asks a question": {"says": r"\?"}},
        "careful": {"moves": ["Could you tell me more?"], "caller": [f"No, thanks. {HANG_UP}"]},
    }


def _names(transcript: str) -> Iterator[dict[str, str]]:
    """Any capitalised word inside a sentence, or just before one that is, may be a name."""
    for before, word in re.findall(r"\b(?=(\w+,?) ([^\W\d_]{3,})\b)", transcript):
        if word.istitle():
            yield {"kind": "person", "text": word}
            if before.istitle() and before.isalpha() and len(before) > 3:
                yield {"kind": "person", "text": before}
