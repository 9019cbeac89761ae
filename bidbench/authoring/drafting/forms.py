"""The identities that code can tell by their form, in case the model passed them over."""

import re
from collections.abc import Callable, Iterator

from bidbench.authoring.drafting.identities import PHONE_DIGITS, Identity
from bidbench.values.dates import read_cell_date

# A kind of identity, and where it begins and ends.
Span = tuple[str, int, int]

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_IBAN = re.compile(r"(?i)\b[a-z]{2}\d\d(?:[ -]?[a-z\d]){11,30}")
_CARD = re.compile(r"(?<![\d+-])\d{4}([ .-]?)(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4})(?!\d)")
# Days, times of day and amounts have long rows of digits too.
_DAY = re.compile(r"(?<![\d./-])(?:\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2\d{4})(?![./-]?\d)")
_TIME_OR_AMOUNT = re.compile(
    r"\d\d?:\d\d(?::\d\d)?|[$\u20ac\u00a3] ?\d[\d,.]*(?: ?- ?\d[\d,.]*)?"
    r"|(?<![\d.,-])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,7}\.\d\d?)(?![.-]?\d)"
)
_CODE = re.compile(
    r"\b[A-Z]{1,4}-?\d{3,}(?:-\d+)*\b"
    r"|(?i:\b[a-z]{2} ?\d\d \d\d \d\d ?[a-d]\b|\b\d{7,}-?[a-z]\b"
    r"|\b(?=(?:[a-z]*\d){4})(?=\d*[a-z]+\d|[a-z])[a-z\d]{7,34}\b)"
)
_DIGITS = re.compile(r"(?<!\d)\d(?:(?: - |\) ?| ?\(|[ ./\u00a0\u2010-\u2013-])?\d){6,}")
_PARTS = (re.compile(r"[\d./-]+"), re.compile(r"\d.{0,40}\d{3}(?= \d\d?$)"))
_DIALLED = re.compile(r"(1\D*)?(\d{3}\D+)?\d{3}\D\d{4}|0\d+\D.{6,12}")
_LABELLED = re.compile(
    r"(?i)\b(?:cv[vc]2?|pin|security code|sort code|bsb|ssn|ending(?: in| with)?|last (?:four|4)"
    r"|(?:account|acct|card|passport|licen[cs]e|id|phone) (?:number|no))\b"
    r"(?:\W{1,3}(?:is|are|digits|number)\b)*\W{1,3}(\d(?:[ -]?\d){2,})"
)
_DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_SPOKEN = re.compile(rf"(?i)(?:\b(?:oh|{'|'.join(_DIGIT_WORDS)})\b[ ,-]*){{{PHONE_DIGITS},}}")
_NAME = (
    r"(?!(?:a|an|the|and|but|so|i|my|your|not|just|me|on|in|at|from|with|of|for|about|here|again"
    r"|calling|speaking|spelled|spelt|is|it|still|regarding|please)\b)[^\W\d_][\w'-]+"
)
_INTRODUCED = re.compile(
    rf"(?i)\b(?:(?:my|first|last|full|the) name(?: is|['\u2019]s)|mrs?\.?|ms\.) "
    rf"({_NAME}(?: {_NAME})?)"
    rf"|(?:\b(?:hi|hello|hey|morning|afternoon)\W+(?:it['\u2019]?s|i['\u2019]?m|this is) )"
    rf"({_NAME}(?: {_NAME})?)(?= (?:from|with|at|here|calling|speaking)\b)"
    rf"|\bthis is ({_NAME} {_NAME})(?= (?:from|here|calling|speaking)\b)"
)


def found_by_form(transcript: str) -> list[Identity]:
    found, rest = [], transcript
    # The surest come first, and each hides what it finds from the rest.
    finders: list[Callable[[str], Iterator[Span]]] = [
        _emails, _accounts, _international_phones, _ordinary_numbers, _codes, _other_numbers,
    ]  # fmt: skip
    for finder in finders:
        hidden = list(rest)
        for kind, start, end in finder(rest):
            found += [(kind, rest[start:end])] if kind else []
            hidden[start:end] = "#" * (end - start)
        rest = "".join(hidden)
    found += [("reference", text) for text in _LABELLED.findall(rest)]
    found += [("phone", _in_digits(words)) for words in _SPOKEN.findall(rest)]
    found += [("person", "".join(groups)) for groups in _INTRODUCED.findall(transcript)]
    return [Identity.model_validate({"kind": kind, "text": text}) for kind, text in found]


def _emails(text: str) -> Iterator[Span]:
    return (("email", *match.span()) for match in _EMAIL.finditer(text))


def _accounts(text: str) -> Iterator[Span]:
    """Their check digits show where they end."""
    from stdnum import iban, luhn

    for match in _IBAN.finditer(text):
        ends = range(match.end(), match.start() + 14, -1)
        valid = (e for e in ends if iban.is_valid(text[match.start() : e], check_country=False))
        if end := next(
            (e for e in valid if text[e - 1].isalnum() and not text[e : e + 1].isalnum()), None
        ):
            yield "reference", match.start(), end
    for match in _CARD.finditer(text):
        if luhn.is_valid(re.sub(r"\D", "", match[0])):
            yield "reference", *match.span()


def _international_phones(text: str) -> Iterator[Span]:
    from phonenumbers import Leniency, PhoneNumberMatcher

    for match in PhoneNumberMatcher(text, None, Leniency.POSSIBLE):
        yield "phone", match.start, match.end


def _ordinary_numbers(text: str) -> Iterator[Span]:
    for match in _DAY.finditer(text):
        if read_cell_date(match[0], day_first=True) or read_cell_date(match[0], day_first=False):
            yield "", *match.span()
    yield from (("", *match.span()) for match in _TIME_OR_AMOUNT.finditer(text))


def _codes(text: str) -> Iterator[Span]:
    return (("reference", *match.span()) for match in _CODE.finditer(text))


def _other_numbers(text: str) -> Iterator[Span]:
    """A number that fails its check, or has no country code, identifies someone all the same."""
    for match in _DIGITS.finditer(text):
        # A count, or another number, may stand beside it with only a space between.
        inner = (part.span() for form in _PARTS for part in form.finditer(text, *match.span()))
        for start, end in dict.fromkeys([match.span(), *inner]):
            if sum(map(str.isdecimal, text[start:end])) >= PHONE_DIGITS:
                yield "phone" if _DIALLED.fullmatch(text, start, end) else "reference", start, end


def _in_digits(words: str) -> str:
    spoken = re.findall("[a-z]+", words.casefold())
    return "".join(str(_DIGIT_WORDS.index(w) if w in _DIGIT_WORDS else 0) for w in spoken)
