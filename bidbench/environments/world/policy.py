"""Searching the tenant's policies. A score is the cosine of TF-IDF vectors, from 0 to 1."""

import math
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from bidbench.environments.tool import Result
from bidbench.suite.scenario import Policies, Section
from bidbench.text import well_formed

DESCRIPTION = (
    "Search the policies by keywords, and get the sections that match. Cite a section that you "
    "rely on by its id in square brackets, exactly as given. Cite none that you did not retrieve."
)
SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string", "minLength": 1, "maxLength": 2_000}},
    "required": ["query"],
    "additionalProperties": False,
}
_NEAR_MISSES = 5
_STOP_WORDS = (
    "a about an and any are as at be by can do does for from how i if in is it my of on or our "
    "policy that the this to we what when which who with you"
)


def search(policies: Policies, sections: Sequence[Section], arguments: dict[str, Any]) -> Result:
    scores = _scores(arguments["query"], sections)
    ranked = sorted(zip(scores, sections, strict=True), key=lambda pair: -pair[0])
    above = [section for score, section in ranked if score > policies.threshold]
    given = above[: policies.max_sections]
    listed = [
        {"id": section.id, "title": section.title, "score": score, "shown": rank < len(given)}
        for rank, (score, section) in enumerate(ranked[: len(given) + _NEAR_MISSES])
    ]
    text = "\n\n".join(f"[{section.id}] {section.title}\n{section.text}" for section in given)
    return Result(
        text or "No section matches. Try other words, or say that the policies don't cover it.",
        detail={"sections": listed, "threshold": policies.threshold},
    )


def _scores(query: str, sections: Sequence[Section]) -> list[float]:
    # A title counts twice.
    texts = [f"{section.title} {section.title} {section.text}" for section in sections]
    stop, asked, *documents = _stems([_STOP_WORDS, query, *texts])
    spread = Counter(stem for document in documents for stem in document)

    def vector(counts: Mapping[str, int]) -> dict[str, float]:
        weights = {
            stem: (1 + math.log(count)) * math.log(1 + len(documents) / (spread[stem] or 1))
            for stem, count in counts.items()
            if stem not in stop
        }
        length = math.hypot(*weights.values())
        return {stem: weight / length for stem, weight in weights.items() if length}

    wanted = vector(asked)
    return [
        round(sum(weight * wanted.get(stem, 0.0) for stem, weight in vector(document).items()), 3)
        for document in documents
    ]


def _stems(texts: Sequence[str]) -> list[Counter[str]]:
    """The words of each text, as SQLite's Porter stemmer has them."""
    counts: list[Counter[str]] = [Counter() for _ in texts]
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
        index.execute("CREATE VIRTUAL TABLE words USING fts5vocab(texts, instance)")
        rows = enumerate(map(well_formed, texts))
        index.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        for number, stem in index.execute("SELECT doc, term FROM words"):
            counts[number][stem] += 1
    return counts
