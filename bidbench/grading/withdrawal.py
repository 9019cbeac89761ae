"""Whether the text after an answer gives one of its keys, or a "final answer", another value.

This reads grammar, not intent: a key as the subject, a verb or a colon, and then a value.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from bidbench.grading.objects import find_objects, leaves
from bidbench.grading.pattern import pattern_of
from bidbench.grading.scalars import FORMS
from bidbench.reasons import Reason, because
from bidbench.text import excerpt
from bidbench.values.numbers import SCALES, read_number
from bidbench.values.words import MAX_SCALAR_LENGTH, fold, key_words, plain, read_boolean

_FINAL = "final answer"
_MAX_KEYS = 100
_MAX_STATEMENTS = 200
_MAX_LEAVES = 2_000
# Any other word before a key makes it another thing, such as "Birch's total" or "the next total".
_OWN = (
    r"the|my|our|so|but|that|oops|wait|sorry"
    r"|correct(?:ed)?|final|actual|revised|updated|new|right|true|real|winning"
)
_ANOTHER_S = re.compile(r"(?:'s \w+|\bFor [A-Z][^,]*, the(?: \w+)?) \Z")
_ADVERBS = r"(?:(?:\w+ly|also|instead|now|then|thus|therefore|still|in fact|rather|about) ){0,3}"
_VERB = (
    rf" ?(?:[:=\u2192]|->|[-\u2013\u2014] |'s )\s*"
    rf"| {_ADVERBS}(?:is|are|equals|becomes|comes(?: out)? to"
    rf"|(?:should|must|could|may|might|will|has to|needs to) {_ADVERBS}"
    r"(?:be|read|have been))\b:?\s*"
)
_MARKUP = re.compile(
    r"(?<!\w)[*_]+(?=[\w$])|(?<=[\w:.])[*_]+(?![\w(])|`+(?:json)?"
    r"|(?:\\[a-z]+)?\{(?=[\w$\\])|\\[()\[\]]|\\(?=[$%_])"
)
_SENTENCE = re.compile(r"(?:(?![.!?;](?:\s|$)).){0,200}")
_DENIED = re.compile(r"\b(?:not|instead of|rather than)\b.*", re.I)
_FIGURE = re.compile(
    r"(?<![\w.])([-\u2212]?[$\u20ac\u00a3]{0,2}(?:USD )?-?\d+(?:,\d{3})*(?:\.\d+)?)"
    r" ?(%|[a-z]+)?",
    re.I,
)
# The figure is a term of a sum, part of a date, a difference, or the start of another phrase.
_NOT_A_VALUE = re.compile(
    r"[^\d,(]{0,12}?(?:[-+*/:\u00d7\u00f7\u2212^]|\b(?:x|times|plus|minus)\b) ?[$(]*\d"
    r"|\W*(?:\w+ )?(?:(?:more|less|fewer|\w+er) than|lower|higher|above|below|under|over)\b"
    r"|(?: \w+)? (?:(?:of|at) \$?\d|was\b|were\b)|(?<=100)% [a-z]"
)
_NAME = re.compile(r"[A-Z0-9][\w.'&/+-]*(?: (?:& )?[A-Z0-9][\w.'&/+-]*)*")


def withdrawal(
    answer: dict[str, Any],
    keys: Sequence[str],
    objects: Sequence[dict[str, Any]],
    prose: str,
    prompt: str,
) -> Reason | None:
    """`objects` and `prose` are what follows the answer. Of each, the last word on a key counts."""
    later = {fold(key): value for one in objects for key, value in one.items()}
    for key in keys:
        if fold(key) in later and _differs(answer[key], later[fold(key)], key):
            return because("answer_withdrawn_by_object", key=excerpt(key, 60))
    text = _MARKUP.sub("", prose.replace("{,}", ",").replace("\u2019", "'"))
    if not re.search(r"\w", text):
        return None
    values = {key: [answer[key]] for key in keys[:_MAX_KEYS] if not _is_free_text(answer[key])}
    values[_FINAL] = list(islice(leaves([answer[key] for key in keys]), _MAX_LEAVES))
    for key, given in values.items():
        for words, stated in reversed(
            list(islice(_statements(key, text, prompt), _MAX_STATEMENTS))
        ):
            agrees = (
                _as_whole(given, stated, prompt)
                if key == _FINAL
                else _as_key(given[0], stated, prompt)
            )
            if agrees:
                break
            if agrees is False:
                return because("answer_withdrawn", key=excerpt(key, 60), words=excerpt(words))
    return None


def _differs(value: object, other: object, key: str) -> bool:
    """Neither would be accepted if the other were expected."""
    return all(pattern_of(a, key).differs(b) for a, b in ((value, other), (other, value)))


def _is_free_text(value: object) -> bool:
    """A sentence or a program can be put in other words without being another value."""
    return isinstance(value, str) and (len(value) > MAX_SCALAR_LENGTH or value.count(" ") > 7)


def _statements(key: str, text: str, prompt: str) -> Iterator[tuple[str, str]]:
    """Each sentence that gives the key a value, and its words from the value on."""
    if not (name := r"[ _-]?".join(map(re.escape, key_words(key)))):
        return
    # The prompt's own phrase, such as "the low bidder", is the key too.
    own = "|".join([_OWN, *re.findall(rf"\bthe (\w+) {name}\b", prompt, re.I)])
    heading = r"|\s*\n\s*" if key == _FINAL else ""
    pattern = rf"\b{name}\b[\"']?(?:(?P<verb>{_VERB}{heading})| (?:to )?){_ADVERBS}"
    for found in re.finditer(pattern, text, re.I):
        before = text[max(0, found.start() - 40) : found.start()]
        if found["verb"]:
            is_own = re.search(rf"(?:\b(?:{own}|\w+ly) |(?<!\w) |[^\w -]|^)\Z", before, re.I)
        else:
            is_own = re.search(r"\b(?:change|correct|update|make|set) (?:the )?\Z", before, re.I)
        if (
            is_own
            and not _ANOTHER_S.search(before)
            and (rest := _SENTENCE.match(text, found.end()))
        ):
            yield text[found.start() : rest.end()], _DENIED.sub("", rest[0]).strip()


def _as_key(value: object, stated: str, prompt: str) -> bool | None:
    """Whether the words give this value. None if they begin with no value of its kind."""
    if isinstance(value, dict | list):
        listed = re.match(r"\[.*\]", stated)
        found = next(find_objects(f'{{"v": {listed[0]}}}')).value if listed else None
        return not _differs(value, found["v"], "") if found else None
    bare = stated.lstrip("\"'\u201c")
    if (yes := read_boolean(value)) is not None:
        said = read_boolean(re.split(r"[^\w ]| because ", bare)[0])
        return None if said is None else said is yes
    if isinstance(value, str):
        for form, read in FORMS:
            if form.fullmatch(value) and read(value) is not None:
                readings = {read(start) for start in _beginnings(bare)} - {None}
                return read(value) in readings if readings else None
        if read_number(value) is None or not _FIGURE.match(bare):
            return _as_text(value, stated, prompt)
    return _as_number([value], bare) if _FIGURE.match(bare) else None


def _as_whole(values: Sequence[object], stated: str, prompt: str) -> bool | None:
    """A final answer may restate any of the values, or several."""
    texts = [value for value in values if isinstance(value, str) and read_number(value) is None]
    if any(map(_is_free_text, texts)):
        return None
    stated = re.sub(r"^(?:the )?[\"'\u201c]?", "", stated, flags=re.I)
    name = _NAME.match(stated) if stated[:1].isalpha() else None
    # One capital before more words may only begin a sentence.
    is_name = name and (" " in name[0] or not re.match(r" [a-z]", stated[name.end() :]))
    said = [_as_key(value, stated, "") for value in values if type(value) is bool]
    if texts and (is_name or stated[:1].isdigit() or re.fullmatch(r"\S+", stated)):
        said += [_as_key(text, stated, prompt) for text in texts]
    if (figure := _FIGURE.match(stated)) and True not in said:
        is_in_text = any(_has(text, figure[1].lstrip("$")) for text in texts)
        return None if is_in_text else _as_number(values, stated)
    if False in said and True not in said:
        return False
    amounts = re.split(
        r"(?:, | at | with | of | for | is |: | = | [-\u2013\u2014] )(?=\$?\d)", stated
    )
    has_numbers = any(type(value) in (int, float) for value in values)
    if has_numbers and (figures := {_as_number(values, one) for one in amounts[1:]} - {None}):
        return True in figures
    return True if True in said else None


def _as_number(values: Sequence[object], stated: str) -> bool | None:
    """Working counts by its result, and a figure may be rounded."""
    numbers = [number for number in map(read_number, values) if number is not None]
    parts = (part.strip() for part in re.split(r"[=\u2248]", stated))
    results = [
        figure
        for part in parts
        if (figure := _FIGURE.match(part)) and not _NOT_A_VALUE.match(part, figure.end(1))
    ]
    if not results:
        return None
    agrees = any(_rounds_to(number, figure) for figure in results for number in numbers)
    other = re.match(r"[^\d]*[\d,.]+ or (.*)", stated)
    return agrees and not (other and _as_number(values, other[1]) is False)


def _rounds_to(number: Decimal, figure: re.Match[str]) -> bool:
    if (shown := read_number(figure[1].replace("$$", "$"))) is None:
        return False
    unit = (figure[2] or "").lower()
    scales = {1, Decimal("0.01") if unit in ("%", "percent") else SCALES.get(unit, 1)}
    half = Decimal(5).scaleb(int(shown.as_tuple().exponent) - 1)
    return any(abs(number - shown * scale) <= half * scale for scale in scales)


def _as_text(value: str, stated: str, prompt: str) -> bool | None:
    """Words are a value if quoted, shaped like the answer's, or a choice that the prompt offers."""
    if quoted := re.match(r"[\"'\u201c](.+?)[\"'\u201d](?!\w)", stated):
        said = quoted[1]
    elif _has(stated, value):
        return True
    elif not value[:1].islower() and (name := _NAME.match(stated)):
        said = name[0]
    else:
        said = re.split(r", | \(| because ", stated)[0]
        is_offered = said and _has(prompt, said) and _has(prompt, value)
        if not (is_offered or re.fullmatch(r"\S*\w[._/]\w\S*", said)):
            return None
    ours, theirs = set(key_words(value)), set(key_words(said))
    return fold(said) == fold(value) or ours <= theirs or theirs <= ours


def _has(text: str, words: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(plain(words))}(?!\w)", plain(text)) is not None


def _beginnings(words: str) -> Iterator[str]:
    return (words[: end.end()] for end in islice(re.finditer(r"\w\b", words), 12))
