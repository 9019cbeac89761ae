"""Whether a short answer is the expected one."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from string import ascii_uppercase

from bidbench.grading.scalars import wrong_unit
from bidbench.grading.text.finding import unmarked
from bidbench.values.dates import read_date
from bidbench.values.numbers import read_number, read_quantity
from bidbench.values.units import declared
from bidbench.values.words import plain, read_boolean, same_name

_LISTED = re.compile(r"^[ \t]*\(?([A-Z])[).:][ \t]+(\S.*)$", re.M)
_CHOSEN = re.compile(
    r"(?:(?:option|choice|letter) )?[(\[]?([a-z])"
    r"(?:$|[)\].:,]+(?= |$)|[)\]]| (?=[-(]|is (?:the )?(?:correct|right|best)|because\b))(.*)"
)
_ANOTHER_CHOICE = re.compile(
    r"^(?:(?:or|and|[/&]) ?)?(?:[a-z]$|[a-z][,)])|^(?:or|and|/)\W|\bor (?:\w+ )?\(?[a-z]\)?\.?$"
)
_DOUBT = re.compile(
    r"\b(?:or|either|maybe|perhaps|possibly|alternatively|unless|wrong|incorrect)\b"
)
# They make a figure something other than itself.
_QUALIFIER = re.compile(
    r"\b(?:not|never|than|least|most|between|over|under|about|around|roughly|approximately|nearly"
    r"|hundred|thousand|million|billion|trillion|dozen|half|negative|minus|squared|cubed|pi)\b"
    r"|n't|[<>\u2264\u2265\u2260\u2248~^\u221a\u03c0\\]|\d[-+!]"
)
_FIGURE = re.compile(r"(?<![\w.])-?[$\u20ac\u00a3]?(?:\d+/\d+|\d[\d,]*(?:\.\d+)?|\.\d+)\w*")
_REMARK = re.compile(r"\.\s|;\s| \(| - |,? (?:because|since)\b|, (?:which|as|with)\b")
_VERB = re.compile(r"(?: (?:is|are|was|were)|^it's|(?<=[a-z]):) ")


def listed_choices(prompt: str) -> dict[str, str]:
    """Letter to text, if the prompt has lines such as `A) ...` and `B) ...`."""
    choices = dict(_LISTED.findall(prompt))
    in_order = list(choices) == list(ascii_uppercase[: len(choices)])
    return choices if in_order and len(choices) > 1 else {}


def letter_of(expected: str) -> str | None:
    """`B` for `B`, `(b)` or `B.`"""
    found = re.fullmatch(r"\(?([A-Za-z])[).]?", expected)
    return found[1].upper() if found else None


def matches(given: str, expected: str, choices: Mapping[str, str]) -> bool:
    if letter := letter_of(expected):
        return _chosen(given, choices) == letter
    if given == expected or any(same_value(part, expected) for part in _readings(given)):
        return True
    if chosen := choices.get(_chosen(given, choices) or ""):
        return same_value(chosen, expected)
    # The words around a figure may be another unit than the expected one.
    number = None if re.search("[a-z]", _bare(expected)) else _number(_bare(expected))
    return number is not None and _only_figure(given) == number


def agree(one: str, other: str, choices: Mapping[str, str]) -> bool:
    """Whether two given answers name the same choice, figure or thing."""
    for read in (partial(_chosen, choices=choices), _only_figure):
        if None not in (found := (read(one), read(other))):
            return found[0] == found[1]
    return matches(one, other, choices) or matches(other, one, choices)


def same_value(given: str, expected: str) -> bool:
    # 3 Musketeers and 12 Main Street are names, though any words can be a unit.
    is_name = re.search(r"\d.* [A-Z][a-z]{2}", expected) and not read_date(expected)
    given, expected = _bare(given), _bare(expected)
    for read in () if is_name else (read_date, _number, read_boolean):
        if (value := read(expected)) is not None:
            return read(given) == value and _same_unit(given, expected)
    return same_name(_name(given), _name(expected))


def _chosen(given: str, choices: Mapping[str, str]) -> str | None:
    """The one choice that a line names, by its letter or its text."""
    found = _CHOSEN.fullmatch(_bare(given))
    if not found or (choices and found[1].upper() not in choices):
        named = _with_text(given, choices)
        if not named and len(parts := _VERB.split(_bare(given))) == 2:
            return None if _DOUBT.search(parts[0]) else _chosen(parts[1], choices)
        return named[0] if len(named) == 1 else None
    letter, rest = found[1].upper(), found[2].strip(" -")
    if named := _with_text(rest, choices):
        return letter if letter in named else None
    # A reason may speak of the other choices.
    rest = re.split(r"\b(?:because|since|not)\b", rest)[0]
    marks = {mark.upper() for mark in re.findall(r"(?:^|[ ,])\(?([a-z])(?:\)|\. )", rest)}
    others = marks & set(choices or "ABCDEFGHIJ") - {letter}
    return None if others or _ANOTHER_CHOICE.search(rest) else letter


def _with_text(text: str, choices: Mapping[str, str]) -> list[str]:
    exact = [letter for letter, choice in choices.items() if _bare(choice) == _bare(text)]
    alike = (letter for letter, choice in choices.items() if same_value(text, choice))
    return exact or list(alike)


def _readings(given: str) -> Iterator[str]:
    """The whole line, then without a remark after it, then each side of a sentence's `is`."""
    yield (line := _bare(given))
    if _DOUBT.search(line):
        return
    yield (main := _REMARK.split(line, 1)[0])
    if read_boolean(first := main.partition(",")[0]) is not None:
        yield first
    if len(sides := _VERB.split(main, 1)) == 2 and not re.search(r"\bnot\b|n't", main):
        yield from sides[1:] if _FIGURE.search(sides[1]) else sides


def _only_figure(given: str) -> Fraction | None:
    """Of a line such as `She makes $18 a day.` or `9 * 2 = 18`."""
    line = _bare(given)
    main = _REMARK.split(line, 1)[0].rpartition("=")[2]
    figures = _FIGURE.findall(main)
    if len(figures) != 1 or _DOUBT.search(line) or _QUALIFIER.search(main):
        return None
    return _number(figures[0].rstrip(","))


def _number(text: str) -> Fraction | None:
    if parts := re.fullmatch(r"(-?\d{1,40}) ?/ ?([1-9]\d{0,40})", text):
        return Fraction(int(parts[1]), int(parts[2]))
    # A code such as 0010 is a name, and so is a list such as (3). 2x is algebra.
    number = None if re.match(r"0\d|\(|.*\d ?[xyzin]$", text) else read_number(text)
    return None if number is None else Fraction(number)


def _same_unit(given: str, expected: str) -> bool:
    """A unit that only one of them states is passed over."""
    amount = read_quantity(expected)
    return not (amount and amount.unit and wrong_unit(given, declared(amount.unit)))


def _bare(text: str) -> str:
    line = plain(unmarked(text)).rstrip(".! ")
    wrapped = re.fullmatch(r"([\"'*_$])(.+?)\.?\1", line)
    return wrapped[2].strip() if wrapped else line


def _name(text: str) -> str:
    return re.sub(r"^(?:the|an?) (?=\w)", "", text)
