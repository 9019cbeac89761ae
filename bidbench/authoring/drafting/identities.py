"""Replacing the people, companies and numbers of real calls with invented ones."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice, product
from string import ascii_uppercase, digits
from typing import Any, Literal

from bidbench.authoring.drafting.names import unaccented
from bidbench.authoring.drafting.toml import toml_text
from bidbench.grading.scenario.spoken import Prose
from bidbench.model import Frozen
from bidbench.suite.scenario import Text, World

_WORD = re.compile(r"[^\W_]+")
# Latin, Greek and Cyrillic. Other scripts may put no space around a name.
_SPACED = r"[0-9A-Za-z\u00c0-\u024f\u0370-\u052f]"
# In a regular expression that a model wrote, a word may follow \b.
_START, _END = rf"(?:(?<!{_SPACED})|(?<=\\b))", f"(?!{_SPACED})"
_GAP = r"[\W_]{0,3}"
_NOT_A_NAME = re.compile(r"(?i).|mrs?|ms|miss|[djs]r|the|and|of|der?|la|v[ao]n")
_NAMED_FREELY = ("goals", "invariants", "notes")
_SQL_FIELDS = ("sql", "holds", "never", "never_disclose", "except")
_STATEMENT = re.compile(r"(?i)\s*(select|with|insert|update|delete)\b")
# Text in quotes, comments and numbers.
_SQL_DATA = re.compile(r"""'[^']*'|"[^"]*"|--.*|/\*[\s\S]*?\*/|\b\d+\b""")
_STEMS = "Ald Bren Cor Dal Eld Fen Gar Hal Isk Jor Kel Lor Mav Nor Orl Pel Quen Ros Sel Tor"
_ENDINGS = {"person": "ina ric ara wen ius ette an", "company": "wick mont field brook haven"}
# A number with fewer digits could as well be an amount.
_DISTINCT_DIGITS = 5
PHONE_DIGITS = 7
# A company's shorter name is often a word too.
_RARE_LETTERS = 6
_NAMES_AND_WORDS = re.compile(
    r"(?i)..|will|may|mark|bill|max|pat|sue|rob|art|don|ray|drew|grant|hope|chase|dawn|long|day|lane"
    r"|west|north|south|young|white|black|brown|green|gray|price|page|park|hall|hill|ward|wood|case"
    r"|best|good|love|rich|can|you|her|son|man|new|low|way|call|cash|booth|short|small|early|june|april"
)


class Identity(Frozen):
    kind: Literal["person", "company", "phone", "email", "reference", "address"]
    text: Text


@dataclass(frozen=True)
class _Swap:
    pattern: str
    # Every match holds this, once squeezed.
    needle: str
    replace: Callable[[str], str]


class Disguise:
    """One stand-in for each identity. They are dealt in turn, so none can be worked back."""

    def __init__(
        self, identities: Iterable[Identity], policy: str, world: World, transcripts: str
    ) -> None:
        self._identities = list(dict.fromkeys(identities))
        public = f"{policy}\n{toml_text(world)}"
        # The ordinary words and the amounts among these must stay as they are.
        self._public = set(_WORD.findall(public))
        self._declared = set(_declared(world))
        self._taken = set(re.findall(r"\d+|[^\W\d_]+", f"{public}\n{transcripts}".casefold()))
        self._taken |= {_squeezed(i.text)[-PHONE_DIGITS:] for i in self._identities}
        self._random = random.Random(0)
        self._stand_ins: dict[str, str] = {}
        self._numbers: dict[int, int] = {}
        self._swaps: list[_Swap] = []
        for identity in self._identities:
            self._learn(identity)
        self._swaps.sort(key=lambda swap: -len(swap.needle))

    def __call__(self, value: Any, field: str = "") -> Any:
        """Text, a number, or a TOML table of them. `field` is the key that it stands under."""
        if isinstance(value, dict):
            named = field in _NAMED_FREELY
            return {self._text(k) if named else k: self(v, k) for k, v in value.items()}
        if isinstance(value, list):
            return [self(item, field) for item in value]
        if not isinstance(value, str):
            return self._integer(value) if type(value) is int else value
        if field in _SQL_FIELDS and _STATEMENT.match(value):
            # A caller called Max must not become part of MAX(rate).
            return _SQL_DATA.sub(lambda data: self._text(data[0]), value)
        return value if value in self._declared else self._text(value)

    def survivors(self, table: object) -> list[str]:
        """Originals in a form that is not replaced, such as a number in words."""
        prose = Prose(toml_text(self(table)))
        long = (i.text for i in self._identities if len(_letters(i.text)) >= PHONE_DIGITS)
        return [text for text in long if text.lower() not in self._public and prose.has(text)]

    def kept_names(self, transcript: str, table: object) -> list[str]:
        """Words of a call that look like names, and that are not replaced in `table`."""
        inside_sentences = re.findall(r"(?<=[\w,] )[^\W\d_]{3,}", transcript)
        kept = set(_WORD.findall(toml_text(self(table)))) - self._public
        return sorted({word for word in inside_sentences if word[0].isupper()} & kept)

    def _integer(self, number: int) -> int:
        """A phone number that is stored as one has its area code, and may have lost a zero."""
        if number in self._numbers or len(str(number)) < PHONE_DIGITS:
            return self._numbers.get(number, number)
        text = self._text(str(number))
        return int(text) if text.isdecimal() else number

    def _text(self, text: str) -> str:
        squeezed = _squeezed(text)
        if not (swaps := [swap for swap in self._swaps if swap.needle in squeezed]):
            return text
        return re.sub(
            "|".join(f"({swap.pattern})" for swap in swaps),
            lambda match: swaps[(match.lastindex or 1) - 1].replace(match[0]),
            text,
            flags=re.IGNORECASE,
        )

    def _learn(self, identity: Identity) -> None:
        words = _WORD.findall(identity.text)
        names = [word for word in words if not _NOT_A_NAME.fullmatch(word)]
        has_digits = any(c.isdecimal() for c in identity.text)
        if identity.kind == "person":
            self._learn_person(identity.text)
        elif identity.kind == "company" and names:
            name, last = self._name(names[0], "company"), words[-1]
            trade = last if last.lower() in self._public and names[1:] else "Company"
            self._learn_words(words, f"{name} {trade}" if words[1:] else name)
            if names[0].lower() not in self._public:
                self._learn_words(names[:1], name)
        elif identity.kind in ("phone", "reference") and has_digits:
            self._learn_code(identity)
        elif words:
            form = {"email": "contact{}@example.com", "address": "{} Example Road"}
            made = (form.get(identity.kind, "REF{}").format(n) for n in count(1))
            self._learn_words(words, self._stand_in(identity.text, made))

    def _learn_person(self, name: str) -> None:
        parts = [
            p for p in re.split(r"[\s,.-]+", name) if _letters(p) and not _NOT_A_NAME.fullmatch(p)
        ]
        stand_ins = [self._name(part, "person") for part in parts]
        for part, stand_in in zip(parts, stand_ins, strict=True):
            self._learn_words(_WORD.findall(part), stand_in, bool(_NAMES_AND_WORDS.fullmatch(part)))
        if parts[1:]:
            self._learn_words(_WORD.findall(" ".join(parts)), " ".join(stand_ins), is_word=False)

    def _learn_words(self, words: list[str], stand_in: str, is_word: bool | None = None) -> None:
        for spelling in {" ".join(words), unaccented(" ".join(words))}:
            body = _GAP.join(map(re.escape, spelling.split()))
            # Will and Price are names, but will and price are words.
            ordinary = len(spelling) < _RARE_LETTERS if is_word is None else is_word
            ordinary |= spelling.lower() in self._public
            if ordinary and not spelling.islower():
                body = f"(?-i:{body}|{re.escape(spelling.title())}|{re.escape(spelling.upper())})"
            elif spelling in self._public:
                body = f"(?-i:{re.escape(spelling.title())})"
            self._swaps.append(_Swap(_START + body + _END, _squeezed(spelling), lambda _: stand_in))

    def _learn_code(self, identity: Identity) -> None:
        """Its prefix and punctuation stay, so that it still fits the API's patterns."""
        whole = _letters(identity.text)
        core = re.sub(r"^\D{1,8}(?=\d{2})", "", whole)
        if identity.kind == "phone":
            core = re.sub(r"\D", "", re.split("(?i)x|#|;", identity.text)[0] or whole)[
                -PHONE_DIGITS:
            ]
        prefix = whole.removesuffix(core) if identity.kind == "reference" else ""
        distinct = len(core) >= _DISTINCT_DIGITS
        bare = distinct or (len(core) > 2 and core not in self._public)
        if not (bare or prefix):
            return
        new = self._stand_in(core, (self._scrambled(core, identity.kind) for _ in count()))
        body = (r"[\s.()/\\\u2010-\u2013-]{0,3}" if distinct else "-?").join(core)
        lead = r"(?<![\d$])(?<!\d[,.])" if bare else _START + _GAP.join(prefix) + _GAP
        unmistakable = len(core) > PHONE_DIGITS or (identity.kind == "phone" and distinct)
        lead = "" if unmistakable else lead
        self._swaps.append(_Swap(rf"{lead}{body}(?!\d)", _squeezed(core), partial(_overlaid, new)))
        if core.isdecimal() and len(core) < 19 and (distinct or not prefix):
            self._numbers[int(core)] = int(new)

    def _scrambled(self, core: str, kind: str) -> str:
        pools = (digits[1:] if c.isdecimal() else ascii_uppercase for c in core)
        new = "".join(pool[int(self._random.random() * len(pool))] for pool in pools)
        return f"555{new[3:]}" if kind == "phone" and len(new) == PHONE_DIGITS else new

    def _name(self, word: str, kind: str) -> str:
        stems, endings = _STEMS.split(), _ENDINGS[kind].split()
        made = (
            stem + middle + endings[(n + shift) % len(endings)]
            for middle, shift in product(["", *map(str.lower, stems)], range(len(endings)))
            for n, stem in enumerate(stems)
        )
        return self._stand_in(word, made)

    def _stand_in(self, original: str, candidates: Iterator[str]) -> str:
        key = _squeezed(original)
        if key not in self._stand_ins:
            # Short numbers can run out, so the search has an end.
            for new in islice(candidates, 10_000):
                if new.casefold() not in self._taken:
                    break
            self._stand_ins[key] = new
            self._taken.add(new.casefold())
        return self._stand_ins[key]


def _declared(world: World) -> Iterator[str]:
    for name, table in world.tables.items():
        yield from (name, *table.columns, *table.columns.values())
    for name, tool in world.tools.items():
        yield from (name, *tool.properties)


def _squeezed(text: str) -> str:
    return _letters(text if text.isascii() else unaccented(text)).casefold()


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _overlaid(new: str, written: str) -> str:
    """`written` with its last letters and digits changed to those of `new`."""
    pending = list(new)
    return "".join(pending.pop() if pending and c.isalnum() else c for c in written[::-1])[::-1]
