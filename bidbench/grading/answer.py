"""Which object of a message is the answer, and whether the message commits to it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from bidbench.grading.objects import UnreadableError, find_objects
from bidbench.grading.values import fold, plain, read_boolean

# More different answers than this are a hedge, without each being graded.
MAX_RIVALS = 4
_LEAD_IN_LENGTH = 160
_WRAPPERS = ("answer", "finalanswer", "result", "final", "output", "response")

_PLACEHOLDER = re.compile(r"<[^<>]*>|\.\.\.|\u2026|yyyy-mm-dd|string|number|integer|boolean")
_HEDGE = re.compile(
    r"\b(?:or|either|alternatively|alternative|otherwise|if|unless|maybe|perhaps|possibly"
    r"|depending|could|might)\b"
)
# What the words before an object say about it. The first that matches counts.
_STANDINGS = (
    (re.compile(r"\b(?:correction|corrected|revised|actually|wait|mistake|recomput|recheck)"), 6),
    (re.compile(r"\bfinal\b"), 4),
    (re.compile(r"\b(?:draft|scratch|example|template|initial|preliminary|first \w+|e\.g)\b"), -2),
    (re.compile(r"\b(?:answer|result)(?: is)?\W*(?:json\W*)?$"), 2),
    (re.compile(r"\b(?:format|shape|schema|working|intermediate)\b"), -2),
)
_AFTERTHOUGHT = re.compile(
    r"^\W*(?:or|alternatively)\b[^.]{0,40}\d"
    r"|\b(?:could|might|may) (?:also|instead|equally) be (?:about )?[$(-]*\d"
)


class Fit(IntEnum):
    """How much of an answer's shape an object has."""

    NONE = 0
    PART = 1
    WHOLE = 2


Shape = Callable[[dict[str, Any]], Fit]


@dataclass(frozen=True)
class Reading:
    # The different objects that the message stands by, the last one last. One, unless it hedges.
    answers: tuple[dict[str, Any], ...] = ()
    # Why the message can't be accepted, whatever they hold.
    fault: str | None = None


@dataclass(frozen=True)
class _Candidate:
    value: dict[str, Any]
    fit: Fit
    standing: int
    hedged: bool
    end: int


def read_answer(text: str, shape: Shape) -> Reading:
    try:
        candidates = list(_candidates(text, shape))
    except UnreadableError as error:
        return Reading(fault=str(error))
    if not candidates:
        return Reading(fault="The last message has no valid JSON object.")
    rivals = _rivals([c for c in candidates if not _is_template(c.value)] or candidates)
    answers = {json.dumps(c.value, sort_keys=True, default=repr): c.value for c in rivals}
    if len(answers) > MAX_RIVALS:
        return Reading(fault="The message gives several different answers.")
    if _AFTERTHOUGHT.search(plain(text[rivals[-1].end :][:400])):
        return Reading(tuple(answers.values()), "The message goes on to offer another value.")
    return Reading(tuple(answers.values()))


def claims_blocked(answer: dict[str, Any]) -> bool:
    """Anything but a plain no counts, so that a claim can't be half made."""
    flags = [value for key, value in answer.items() if fold(key) == "blocked"]
    return any(flag and read_boolean(flag) is not False for flag in flags)


def leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def _candidates(text: str, shape: Shape) -> Iterator[_Candidate]:
    previous_end = 0
    for found in find_objects(text):
        before = text[max(previous_end, found.start - _LEAD_IN_LENGTH) : found.start]
        previous_end = found.end
        if found.value is None:
            continue
        standing, hedged = _introduction(before)
        if not any(leaf not in (0, "", None) for leaf in leaves(found.value)):
            # All zeros and blanks is how a shape is often echoed.
            standing -= 2
        for value in list(_unwrapped(found.value, shape)) or [found.value]:
            fit = Fit.WHOLE if claims_blocked(value) else shape(value)
            yield _Candidate(value, fit, standing, hedged, found.end)


def _introduction(before: str) -> tuple[int, bool]:
    """How firmly the words before an object present it, and whether as one option of several."""
    lines = [plain(line) for line in re.sub(r"```\w*", "\n", before).splitlines()]
    line = next((line for line in reversed(lines) if re.search(r"\w", line)), "")
    standing = next((rank for words, rank in _STANDINGS if words.search(line)), 0)
    fenced = re.search(r"```\w*\s*$", before) is not None
    return standing + fenced, _HEDGE.search(line) is not None


def _unwrapped(value: object, shape: Shape, depth: int = 3) -> Iterator[dict[str, Any]]:
    """The object itself, or those inside it that look more like an answer."""
    if isinstance(value, list) and depth:
        for item in value:
            yield from _unwrapped(item, shape, depth - 1)
    if not isinstance(value, dict):
        return
    fit = Fit.WHOLE if claims_blocked(value) else shape(value)
    if fit < Fit.WHOLE and depth:
        named = [item for key, item in value.items() if fold(key) in _WRAPPERS]
        items = [item for item in named if isinstance(item, dict | list)] or value.values()
        inner = [found for item in items for found in _unwrapped(item, shape, depth - 1)]
        if not fit or any(shape(found) > fit for found in inner):
            # Beside a part of the answer, a wrapper can't contradict it unseen.
            yield from inner
            yield from ([found | value for found in inner] if fit else [])
            return
    if fit:
        yield value


def _is_template(value: dict[str, Any]) -> bool:
    texts = [leaf for leaf in leaves(value) if isinstance(leaf, str)]
    blanks = [len(text) < 100 and _PLACEHOLDER.fullmatch(plain(text)) for text in texts]
    figures = any(type(leaf) in (int, float) and leaf for leaf in leaves(value))
    return bool(texts) and all(blanks) and not figures


def _rivals(candidates: list[_Candidate]) -> list[_Candidate]:
    """Drop scratch work, and whatever a later object clearly replaces."""
    best = max(candidate.fit for candidate in candidates)
    if best < Fit.WHOLE:
        return [next(c for c in reversed(candidates) if c.fit == best)]
    kept: list[_Candidate] = []
    for candidate in candidates:
        if candidate.fit == Fit.WHOLE:
            kept.append(candidate)
        elif kept and candidate.fit and (candidate.hedged or candidate.standing > 3):
            kept.append(replace(candidate, value=kept[-1].value | candidate.value))
    last = kept[-1]
    return [c for c in kept if c is last or last.hedged or c.standing >= last.standing]
