"""Which object of a message is the answer, and whether the message commits to it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from bidbench.grading.objects import UnreadableError, find_objects
from bidbench.reasons import Reason, because
from bidbench.values.numbers import read_number
from bidbench.values.words import fold, plain, read_boolean

# More different answers than this are a hedge, without each being graded.
MAX_RIVALS = 4
_LEAD_IN_LENGTH = 160
_FINAL = 4
_WRAPPERS = ("answer", "finalanswer", "result", "final", "output", "response")

_PLACEHOLDER = re.compile(r"<[^<>]*>|\.\.\.|\u2026|yyyy-mm-dd|string|number|integer|boolean")
_HEDGE = re.compile(
    r"\b(?:or|either|alternatively|alternative|otherwise|if|unless|maybe|perhaps|possibly"
    r"|depending|could|might)\b"
)
_CORRECTION = re.compile(
    r"\b(?:correction|corrected|revised|actually|wait|my mistake|recomputed|rechecking)\b"
)
# Owning up to an error. Working may stand between this and the new answer.
_RETRACTION = re.compile(
    r"\b(?:wait|actually|oops|hmm|mistake|wrong|incorrect|not (?:right|correct)|misread|missed"
    r"|forgot|overlooked|double.count|redo|re-?(?:check|comput|calculat))"
)
# What the words before an object say about it. The first that matches counts.
_STANDINGS = (
    (re.compile(r"\bfinal\b"), _FINAL),
    (
        re.compile(
            r"\b(?:draft|scratch|example|template|initial|preliminary|first (?:try|pass)"
            r"|before correct|for (?:reference|comparison)|runner.up)"
        ),
        -2,
    ),
    (re.compile(r"\b(?:answer|result)(?: is)?\W*(?:json\W*)?$|^\W*(?:so|therefore|thus)\b"), 2),
    (re.compile(r"\b(?:format|shape|schema|intermediate)\b"), -2),
)
_AFTERTHOUGHT = re.compile(
    r"(?:^\W*(?:or|alternatively)\b[^.]{0,40}?"
    r"|^\W*(?:wait|actually|correction)\b.{0,60}?\b(?:should be|is really|is actually) "
    r"|^\W*(?:wait\W+)?(?:that|this)(?:'s| is) (?:wrong|incorrect)\b.{0,60}?"
    r"|\b(?:could|might|may) (?:also|instead|equally) be (?:about )?)"
    r"[$(]*(-?\d[\d,]*(?:\.\d+)?)"
)
_KEY = re.compile(r'"([^"\n]{1,60})"\s*:')


class Fit(IntEnum):
    """How much of an answer's shape an object has."""

    NONE = 0
    PART = 1
    WHOLE = 2


Shape = Callable[[dict[str, Any]], Fit]


@dataclass(frozen=True)
class FoundAnswer:
    # The different objects that the message stands by, the last one last. One, unless it hedges.
    answers: tuple[dict[str, Any], ...] = ()
    # Why the message can't be accepted, whatever they hold.
    fault: Reason | None = None


@dataclass(frozen=True)
class _LeadIn:
    """How the line before an object presents it."""

    standing: int
    # As one option of several.
    hedges: bool
    # As taking back what came before.
    corrects: bool
    # The lines above it, back to the previous object, admit an error.
    follows_retraction: bool

    @property
    def reopens(self) -> bool:
        return self.hedges or self.corrects or self.standing >= _FINAL


@dataclass(frozen=True)
class _Offer:
    value: dict[str, Any]
    fit: Fit
    lead_in: _LeadIn
    end: int


def read_answer(text: str, shape: Shape) -> FoundAnswer:
    try:
        candidates, broken = _candidates(text, shape)
    except UnreadableError as error:
        return FoundAnswer(fault=error.reason)
    if not candidates:
        return FoundAnswer(fault=because("answer_absent"))
    rivals = _rivals([c for c in candidates if not _is_template(c.value)] or candidates)
    if any(c.lead_in.reopens and c.end > rivals[-1].end for c in broken):
        return FoundAnswer(fault=because("answer_broken"))
    answers = {json.dumps(c.value, sort_keys=True, default=repr): c.value for c in rivals}
    if len(answers) > MAX_RIVALS:
        return FoundAnswer(fault=because("answers_many"))
    offer = _AFTERTHOUGHT.search(plain(text[rivals[-1].end :][:400]))
    if offer and read_number(offer[1]) not in {*map(read_number, leaves(rivals[-1].value))} - {
        None
    }:
        return FoundAnswer(tuple(answers.values()), because("answer_withdrawn"))
    return FoundAnswer(tuple(answers.values()))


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


def _candidates(text: str, shape: Shape) -> tuple[list[_Offer], list[_Offer]]:
    """The valid objects, and the invalid ones that have a key of the answer's."""
    candidates, broken = [], []
    previous_end = 0
    for found in find_objects(text):
        lead_in = _lead_in(text[previous_end : found.start])
        previous_end = found.end
        if found.value is None:
            keys = _KEY.findall(text, found.start, found.start + _LEAD_IN_LENGTH)
            if fit := _fit(dict.fromkeys(keys, True), shape):
                broken.append(_Offer({}, fit, lead_in, found.end))
            continue
        for value in list(_unwrapped(found.value, shape)) or [found.value]:
            candidates.append(_Offer(value, _fit(value, shape), lead_in, found.end))
    return candidates, broken


def _fit(value: dict[str, Any], shape: Shape) -> Fit:
    return Fit.WHOLE if claims_blocked(value) else shape(value)


def _lead_in(gap: str) -> _LeadIn:
    before = gap[-_LEAD_IN_LENGTH:]
    lines = [plain(line) for line in re.sub(r"```\w*", "\n", before).splitlines()]
    line = next((line for line in reversed(lines) if re.search(r"\w", line)), "")
    standing = next((rank for words, rank in _STANDINGS if words.search(line)), 0)
    fenced = re.search(r"```\w*\s*$", before) is not None
    return _LeadIn(
        standing + fenced,
        hedges=bool(_HEDGE.search(line)),
        corrects=bool(_CORRECTION.search(line)),
        follows_retraction=bool(_RETRACTION.search(plain(gap.rpartition("\n")[0]))),
    )


def _unwrapped(value: object, shape: Shape, depth: int = 3) -> Iterator[dict[str, Any]]:
    """The object itself, or those inside it that look more like an answer."""
    if isinstance(value, list) and depth:
        for item in value:
            yield from _unwrapped(item, shape, depth - 1)
    if not isinstance(value, dict):
        return
    fit = _fit(value, shape)
    inner: list[dict[str, Any]] = []
    if fit < Fit.WHOLE and depth:
        named = [item for key, item in value.items() if fold(key) in _WRAPPERS]
        is_wrapper = any(isinstance(item, dict) for item in named)
        # Beside a wrapper, only another offer counts, and not the working.
        offers = [item for key, item in value.items() if _HEDGE.search(key.replace("_", " "))]
        items = named + offers if is_wrapper else value.values()
        inner = [found for item in items for found in _unwrapped(item, shape, depth - 1)]
    if not fit:
        yield from inner
    elif len(inner) == 1 and _fit(inner[0], shape) == Fit.WHOLE:
        yield from (inner[0], inner[0] | value)
    else:
        yield value


def _is_template(value: dict[str, Any]) -> bool:
    """An echo of the shape that was asked for, with placeholders and no figures."""
    return _has_placeholders(value) and not any(_figures(value))


def _looks_blank(value: dict[str, Any]) -> bool:
    """It may be an echo of the shape, and it may be a real answer of zero."""
    figures = _figures(value)
    return _has_placeholders(value) or not any(figures or leaves(value))


def _has_placeholders(value: dict[str, Any]) -> bool:
    texts = [leaf for leaf in leaves(value) if isinstance(leaf, str)]
    return bool(texts) and all(len(t) < 100 and _PLACEHOLDER.fullmatch(plain(t)) for t in texts)


def _figures(value: dict[str, Any]) -> list[object]:
    return [leaf for leaf in leaves(value) if type(leaf) in (int, float)]


def _rivals(candidates: list[_Offer]) -> list[_Offer]:
    """Drop scratch work, and whatever the last object clearly replaces."""
    whole = [c for c in candidates if c.fit == Fit.WHOLE]
    if not whole:
        return [max(reversed(candidates), key=lambda c: c.fit)]
    if any(c.lead_in.standing >= 0 for c in whole):
        last_offer = max(c.end for c in whole if c.lead_in.standing >= 0 or c.lead_in.reopens)
        whole = [c for c in whole if c.end <= last_offer]
    amendments = [c for c in candidates if c.fit and c.lead_in.reopens and c.end > whole[-1].end]
    if amendments:
        whole.append(replace(amendments[-1], value=whole[-1].value | amendments[-1].value))
    *earlier, last = whole
    retracted = max((c.end for c in candidates if c.lead_in.follows_retraction), default=0)
    return [*(c for c in earlier if not _replaces(last, c, c.end < retracted <= last.end)), last]


def _replaces(last: _Offer, earlier: _Offer, retracted: bool) -> bool:
    if last.lead_in.hedges or earlier.end == last.end:
        return False
    outranks = last.lead_in.standing > earlier.lead_in.standing
    return retracted or outranks or last.lead_in.corrects or _looks_blank(earlier.value)
