"""Whether the text after an answer gives one of its keys, or a "final answer", another value.

A key is given the first value of its form that closely follows it in a clause, whatever the
words between, unless the sentence is about something else. A statement is one such match: in
"total should be 7990" its `key` is "total", its `gap` " should be " and its `value` "7990".
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from bidbench.grading.objects import find_objects, leaves
from bidbench.grading.pattern import pattern_of
from bidbench.grading.written import (
    CLAUSE_END,
    FIGURE,
    NAME,
    SENTENCE_END,
    is_plain_words,
    written_like,
)
from bidbench.reasons import Reason, because
from bidbench.text import excerpt
from bidbench.values.numbers import read_number
from bidbench.values.words import fold, key_words, read_boolean, short_text

_MAX_KEYS, _MAX_VALUES, _MAX_FORMS, _MAX_STATEMENTS = 100, 2_000, 5, 20
_NEVER = "(?!)"

_EMPHASIS_START = r"(?<![\w*])[*_]++(?=\S)"
_EMPHASIS_END = r"(?<=[^\s*_])[*_]++(?![\w(])"
_LATEX = r"\\[a-z]+\{|\\[][()$]"
_MARKUP = re.compile(f"{_EMPHASIS_START}|{_EMPHASIS_END}|`|{_LATEX}")
_BREAK_AFTER_FINAL_ANSWER = re.compile(r"(?i)(?<=final answer):? *\n\s*")

# What a gap is made of.
_AFTER_KEY = r"(?:'s|[\"'])?"
_SEPARATOR = r"(?:[ :=>→\N{EN DASH}\N{EM DASH}]|-(?=[ >])){1,8}+"
_DENIED_VALUE = rf"(?:not|\w+n't) (?:{NAME}|{FIGURE})"
_PLAIN_WORD = r"(?!not\b)[a-z]+\b|[A-Z]+\b"
_WORD_AFTER_COLON = r"(?<=: )[A-Z][a-z]+"

# Before a key, each of these shows that it is another's.
_NAME_IN_SENTENCE = r"\w,? [A-Z][a-z]"  # For Birch, the total
_NUMBERED = r"\d $"  # item 2 total
_HYPHENATED = r"\w-\w+ $"  # runner-up total
_THE_OTHER = r"\b[Tt]he \w+ \w{1,3}(?<!the) $"  # the second low bidder


def withdrawal(
    answer: dict[str, Any], objects: Sequence[dict[str, Any]], prose: str, task: Sequence[str]
) -> Reason | None:
    """`objects` and `prose` are what follows the answer. `task` is the prompt, then the sources."""
    later = {fold(key): value for one in objects for key, value in one.items()}
    for key, value in answer.items():
        if fold(key) in later and _differs(value, later[fold(key)], key):
            return because("answer_withdrawn_by_object", key=excerpt(key, 60))
    if not re.search(r"\w", prose):
        return None
    text = _without_markup(prose)
    every: list[Any] = [*answer.values(), *islice(leaves(answer), _MAX_VALUES)]
    our_name = _any_name_of(every[:_MAX_KEYS])
    keys = [(key, [value]) for key, value in islice(answer.items(), _MAX_KEYS)]
    for key, own in [*keys, ("final answer", every)]:
        key_pattern = _any_spelling_of(key)
        forms = filter(None, map(written_like, own)) if re.search(key_pattern, text) else ()
        for form in islice(dict.fromkeys(forms), _MAX_FORMS):
            statements = list(re.finditer(_statement(key_pattern, form, our_name), text))
            for found in reversed(statements[-_MAX_STATEMENTS:]):
                if any(_agrees(value, said) for said in _said(found) for value in own):
                    break
                if _is_given(found, own, task[0]) and not _is_anothers(found, our_name, task):
                    words = excerpt(found[0])
                    return because("answer_withdrawn", key=excerpt(key, 60), words=words)
    return None


def _without_markup(prose: str) -> str:
    """With a "Final answer" heading joined to the line under it."""
    text = prose.replace("{,}", ",").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _BREAK_AFTER_FINAL_ANSWER.sub(": ", _MARKUP.sub("", text))


def _any_name_of(values: Iterable[Any]) -> str:
    """A name in the answer itself does not make a sentence about something else."""
    names = (re.escape(one) for one in values if short_text(one) and one[0].isupper())
    return rf"(?:{'|'.join(names) or _NEVER})(?:'s|,)?"


def _any_spelling_of(key: str) -> str:
    words = "[ _-]?".join(map(re.escape, key_words(key)))
    return rf"\b(?i:{words or _NEVER})"


def _statement(key_pattern: str, form: str, our_name: str) -> str:
    word = f"(?>{_DENIED_VALUE}|{our_name}|{_PLAIN_WORD}|{_WORD_AFTER_COLON})"
    gap = f"{_AFTER_KEY}(?:{_SEPARATOR}{word}){{0,4}}?{_SEPARATOR}"
    return rf"(?P<key>{key_pattern})(?P<gap>{gap})[\"']??{form}"


def _differs(value: object, other: object, key: str = "") -> bool:
    """Neither would be accepted if the other were expected."""
    return all(pattern_of(a, key).differs(b) for a, b in ((value, other), (other, value)))


def _said(found: re.Match[str]) -> list[str]:
    """The value, and the figures that its sentence goes on to, further off than "instead of 8"."""
    rest = re.split(SENTENCE_END, found.string[found.end() : found.end() + 200])[0].split()[4:]
    return [found["value"].strip("\"'“”"), *re.findall(FIGURE, " ".join(rest))[:5]]


def _agrees(own: object, said: str) -> bool:
    """Either figure may be the other rounded, and either name the other shortened."""
    if (number := read_number(own)) is not None and (shown := read_number(said)) is not None:
        digits = len(re.sub(r"\D", "", said).lstrip("0"))
        for read in (shown, shown / 100) if "%" in said else (shown,):
            place, own_place = read.adjusted() - digits + 1, int(number.as_tuple().exponent)
            is_finer = place < own_place and abs(number) >= 1
            slack = Decimal(1).scaleb(own_place) if is_finer else Decimal(5).scaleb(place - 1)
            if abs(number - read) <= slack:
                return True
        return False
    if isinstance(own, list | dict):
        listed = said[:1] == "[" and next(find_objects(f'{{"v": {said}}}')).value
        return bool(listed and not _differs(own, listed["v"]))
    ours, theirs = {*key_words(short_text(own))}, {*key_words(said.lower())}
    return not _differs(own, said) or bool(ours and (ours <= theirs or theirs <= ours))


def _is_given(found: re.Match[str], own: Sequence[object], prompt: str) -> bool:
    """The value is within two words and ends its clause, or is much like the answer's."""
    said, gap = found["value"], len(re.findall(r"\w+", found["gap"]))
    ends = gap <= 2 and bool(re.compile(CLAUSE_END).match(found.string, found.end()))
    if "figure" in found.re.groupindex:
        shown, *sizes = (abs(read_number(one) or Decimal()) for one in (said, *own))
        return ends or max(sizes) / 2 <= shown <= max(sizes) * 2
    # Neither "for Class 2" nor the heading "Award Summary" names a key.
    if ":" not in found["gap"] and (len(found["key"]) <= 3 or not (gap or found["key"].islower())):
        return False
    if is_plain_words(said) and read_boolean(said) is None:
        return ends and {*key_words(said)} <= {*key_words(prompt)}
    return ends or (0 < gap <= 2 and not said.isalpha())


def _is_anothers(found: re.Match[str], our_name: str, task: Sequence[str]) -> bool:
    """Whether the start of the sentence shows it to be about something else."""
    before, key = found.string[max(0, found.start() - 200) : found.start()], found["key"]
    before = re.sub(rf"\b{our_name} ", "", re.split(SENTENCE_END, before)[-1])
    owned = rf"\w's (?:\w+ )?(?:$|{re.escape(key)})"  # Birch's total
    if re.search("|".join((owned, _NAME_IN_SENTENCE, _NUMBERED, _HYPHENATED, _THE_OTHER)), before):
        return True
    # A word that the task writes only with a capital is a name.
    capitals = (word for word in re.findall(r"\b[A-Z][a-z]+", before) if _held(word, task))
    if not all(_held(word.lower(), task) for word in capitals):
        return True
    # A short word is an article, and the prompt's own phrase, such as "low bidder", is the key.
    qualifier = re.search(r"(?P<earlier>\w{4,} )?(?P<last>\w{4,}) $", before)
    is_plain = not qualifier or f"{qualifier['last']} {key}".lower() in task[0].lower()
    if is_plain and len(found["gap"].split()) <= 2:
        return False
    # "The written total" and "is below the $9,000 estimate" quote a source. A correction is new.
    figure = re.sub(r"[^\d.]", "", found.groupdict().get("figure", ""))
    return bool(qualifier and qualifier["earlier"]) or _held(figure, task)


def _held(words: str, task: Sequence[str]) -> bool:
    return any(words in text.replace(",", "") for text in task)
