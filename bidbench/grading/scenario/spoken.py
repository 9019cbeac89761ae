"""Finding a value in prose however it is written: 1450, $1,450.00, 1.45k or fourteen fifty.

Each token becomes one letter for its kind, so that English numbers are regular expressions over
those letters. Signs are ignored, since prose says "down 5" as readily as "-5".
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from bidbench.values.numbers import read_digits

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS: dict[str, tuple[str, int]] = {
    **{word: ("u", n) for n, word in enumerate(_UNITS.split(), 1)},
    **{word: ("t", n) for n, word in enumerate(_TEENS.split(), 10)},
    **{word: ("y", n * 10) for n, word in enumerate(_TENS.split(), 2)},
    "zero": ("z", 0),
    # A digit only after another.
    "oh": ("o", 0),
    **dict.fromkeys(("thousand", "grand", "k"), ("K", 10**3)),
    **dict.fromkeys(("million",), ("M", 10**6)),
    **dict.fromkeys(("billion", "bn"), ("B", 10**9)),
    **dict.fromkeys(("dollar", "dollars", "bucks"), ("D", 0)),
    **dict.fromkeys(("cent", "cents"), ("C", 0)),
    "hundred": ("H", 100),
    "a": ("a", 0),
    "half": ("h", 0),
    "and": ("&", 0),
    "point": ("p", 0),
    ",": (",", 0),
}
_NUMERAL = r"\d++(?:[.,'\u2019]\d++)*+"
_TOKEN = re.compile(rf"{_NUMERAL}|[^\W\d]+|[^ \t\u2010-\u2013-]")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}){1,5}(?:[.,]\d{1,2})?(?!\d|-[a-z])")
_LONGEST_NUMERAL = 40
# Digits as long as a telephone number may be grouped in any way.
_SHORTEST_CODE = 7

# Numerals are d (one digit), w (two) and n (any other).
_SMALL = r"(?>(?:yu?|[tuzdwn])(?:p[uzod]+|&ah)?)"
# In "fourteen hundred and fourteen fifty" the second fourteen begins a number of its own.
_HUNDREDS = rf"(?>(?:{_SMALL}|a)?H(?:&?(?!n){_SMALL}(?![ytH]))?|{_SMALL})"
_JOIN = r"(?:&|,(?=uH))?"
_REST = rf"(?:{_JOIN}{_HUNDREDS}(?![ytKMB]))?"
_THOUSANDS = rf"(?:{_JOIN}{_HUNDREDS}K)?{_REST}"
_LEAD = rf"(?:{_HUNDREDS}|a)"
_CARDINAL = (
    rf"(?:{_LEAD}(?:B(?:{_JOIN}{_HUNDREDS}M)?{_THOUSANDS}|M{_THOUSANDS}|K{_REST})|{_HUNDREDS})"
)
_AMOUNT = re.compile(rf"({_CARDINAL})(?:D&?({_SMALL})C)?")
_SCALED = re.compile(r"[dwn][KMB]")
_PAIR = re.compile(r"(?<!y)(?=(yu?+|[tu]|(?<![dwn])w)(yu?+|t|[zo]u|w(?![dwn])))")
_DIGIT_BY_DIGIT = re.compile(r"[uzd](?:,?[uzod]){2,}")

_DASH = r"[\u2010-\u2013-]"
_MONEY = r"(?:dollars?|bucks|euros?|pounds|usd)\b"
_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?"
)
_GOES_ON = rf"[ -](?:{'|'.join(word for word in _WORDS if word not in ('a', 'and', ','))})\b"
# What the words around a number settle, as a pattern and the words that leave no doubt.
_SETTLED = [
    (re.compile(pattern), plainly)
    for pattern, plainly in (
        # The pronoun, as in "no one", "the cheaper one" and "one moment".
        (
            r"\b(?:(?:no|this|that|any|every|each|some)[ -]"
            rf"|(?:the|an?|another|which) (?:(?!is |was )[a-z]+ )?)one\b(?!{_GOES_ON})"
            r"|(?<![\w-])one (?:moment|sec|second|another)\b",
            "it",
        ),
        (r"\bgrand (?=total|opening|prize)", ""),
        (r"\bhalf an? (?=million|billion|thousand|grand)", "0.5 "),
        (r"\b(?:a )?quarter (?:of a )?(?=million|billion)", "0.25 "),
        # Otherwise these are metres and thousandths of an inch.
        (r"([$\u20ac\u00a3] ?[\d.,]{1,20}) ?(?:mm?|mil)\b", r"\1 million"),
        (rf"(?<![a-z])(?:m(?= {_MONEY})|mil\b(?!{_DASH}| (?!{_MONEY})[a-z]))", " million"),
        # A range, or a day and then a count.
        (rf"(?<=\d\d) ?{_DASH} ?(?=\d)|(?<=\d) ?{_DASH} ?(?=\d\d)", " to "),
        (rf"\b({_MONTH}\.? \d\d?) (?=\d)", r"\1 ; "),
        (rf"(?<![$\d])(\d\d) (?=\d\d (?!{_MONEY}|all in|flat|is|for|on|and|or)[a-z])", r"\1 ; "),
        (
            rf"\b([a-z]+teen|ten|twelve){_DASH}(?=(?:[a-z]+teen|twenty) "
            rf"(?!{_MONEY})[a-z]{{3,}}[^k]s\b)",
            r"\1 to ",
        ),
    )
]
_LIST_MARK = re.compile(r"^[ \t]*(\d\d?)[.)] ", re.M)

Value = int | float | str


class Prose:
    def __init__(self, text: str) -> None:
        self._written = text
        self._text = _plain(text)

    def has(self, value: Value) -> bool:
        """A number must be there whole: 1450 is not in 14500. Text must be whole words."""
        if not isinstance(value, str):
            return (
                abs(Decimal(f"{value:.15g}" if isinstance(value, float) else value))
                in self._numbers
            )
        wanted = _plain(value).strip().lstrip("-$")
        if re.fullmatch(_NUMERAL, wanted):
            if not self._numbers.isdisjoint(_readings(wanted)[:1]):
                return True
            if len(wanted) < _SHORTEST_CODE:
                return False
        letters = re.findall(r"[^\W_]", wanted)
        pattern = r"(?<!\w)" + r"\W{0,3}".join(letters) + r"(?!\w)"
        return bool(letters) and re.search(pattern, self._text) is not None

    @cached_property
    def _numbers(self) -> set[Decimal]:
        text = _settled(self._written)
        written = re.findall(_NUMERAL, text)
        written += [spaced.replace(" ", "'") for spaced in _SPACED.findall(text)]
        in_euros = re.search(r"\u20ac|\beur", text) is not None
        numerals = {
            reading
            for numeral in written
            for reading in _readings(numeral)[: None if in_euros or _is_open(numeral) else 1]
        }
        return numerals | set(_in_words([_token(t) for t in _TOKEN.findall(text)]))


def _is_open(numeral: str) -> bool:
    """In English 1,450 and 3.125 have one reading. 1.450 and 1400,1450 have more."""
    return not re.fullmatch(r"\d{1,3}(?:,\d{3}|\.\d\d[1-9])", numeral)


def _settled(written: str) -> str:
    text = _plain(re.sub(r"(?<=\d) ?MM?\b", " million", written))
    if _LIST_MARK.findall(text)[:2] == ["1", "2"]:
        text = _LIST_MARK.sub("; ", text)
    for pattern, plainly in _SETTLED:
        text = pattern.sub(plainly, text)
    return text


def _plain(text: str) -> str:
    """Without letter case, accents, invisible characters or the marks of Markdown and LaTeX."""
    spread = unicodedata.normalize("NFKD", text).casefold().replace("{,}", ",")
    kept = (c for c in spread if c not in "*`\\" and unicodedata.category(c) not in ("Mn", "Cf"))
    return "".join(kept).replace("_", " ")


def _readings(numeral: str) -> list[Decimal]:
    """Every way to read digits with separators, the most usual first."""
    found = [n for mark in ".," if (n := read_digits(numeral, mark)) is not None]
    if not found or re.fullmatch(r"\d{4,},\d{3,}", numeral):
        # A list with no spaces.
        found += map(Decimal, re.findall(r"\d+(?:\.\d+)?", numeral))
    return [reading for reading in found if len(f"{reading:f}") <= _LONGEST_NUMERAL]


def _token(text: str) -> tuple[str, Decimal]:
    if text[0].isdecimal() and (readings := _readings(text)):
        kind = "d" if len(text) == 1 else "w" if len(text) == 2 and text[0] != "0" else "n"
        return kind, readings[0]
    kind, value = _WORDS.get(text, ("x", 0))
    return kind, Decimal(value)


def _in_words(tokens: Sequence[tuple[str, Decimal]]) -> Iterator[Decimal]:
    kinds = "".join(kind for kind, _ in tokens)

    def value(match: re.Match[str], group: int = 0) -> Decimal:
        return _add_up(tokens[slice(*match.span(group))])

    for amount in _AMOUNT.finditer(kinds):
        yield value(amount, 1) + (value(amount, 2) / 100 if amount[2] else 0)
    for scaled in _SCALED.finditer(kinds):
        yield value(scaled)
    for pair in _PAIR.finditer(kinds):
        yield value(pair, 1) * 100 + value(pair, 2)
    for run in _DIGIT_BY_DIGIT.finditer(kinds):
        digits = [n for kind, n in tokens[slice(*run.span())] if kind != ","]
        # Digits that rise, with commas between them, are a list.
        if "," not in run[0] or digits != sorted(set(digits)):
            yield Decimal("".join(map(str, digits)))


def _add_up(tokens: Sequence[tuple[str, Decimal]]) -> Decimal:
    total = part = Decimal(0)
    place = Decimal(1)
    for kind, number in tokens:
        if kind == "H":
            part, place = (part or 1) * number, Decimal(1)
        elif kind in "KMB":
            total, part, place = total + (part or 1) * number, Decimal(0), Decimal(1)
        elif kind == "h":
            part += Decimal("0.5")
        else:
            part += number * place
            if kind == "p" or place < 1:
                place /= 10
    return total + part
