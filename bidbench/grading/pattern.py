"""An expected answer with its rules applied, and how a given answer differs from it."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Any, cast

from bidbench.grading.objects import Conflict
from bidbench.grading.pairing import first_unpaired
from bidbench.grading.scalars import as_asked, same_text, same_value, wrong_unit
from bidbench.reasons import Reason, because
from bidbench.text import excerpt
from bidbench.values.dates import read_date
from bidbench.values.numbers import read_number
from bidbench.values.units import declared, named_by
from bidbench.values.words import fold, same_key

_BAND_TOLERANCES = 16
_MAX_SKETCHES = 64


@dataclass(frozen=True)
class Mismatch:
    """Told only in terms of what the agent gave."""

    # A reason's code. Its sentence may name the path, `given` as its cause, and `items`.
    code: str
    path: tuple[str | int, ...] = ()
    # Private, unless the prompt names it.
    missing_key: str | None = None
    given: Reason | None = None
    items: int | None = None

    def under(self, step: str | int) -> "Mismatch":
        return replace(self, path=(step, *self.path))


@dataclass
class Scalar:
    value: object
    # The key that it stands under.
    name: str
    tolerance: float = 0
    aliases: tuple[str, ...] = ()
    # From rules.toml. It takes the place of what the key's name says.
    unit: str | None = None

    def differs(self, given: object) -> Mismatch | None:
        if isinstance(given, Conflict):
            return Mismatch("field_twice")
        read = given
        if isinstance(given, str) and type(self.value) in (int, float):
            asked = declared(self.unit) if self.unit else named_by(self.name)
            if wrong_unit(given, asked):
                return Mismatch("field_wrong_unit", given=_brief(given))
            read = as_asked(given, asked, cast(float, self.value))
            if read_number(read) is None:
                return Mismatch("field_not_number", given=_brief(given))
        if same_value(self.value, read, self.tolerance) or any(
            same_text(alias, given) for alias in self.aliases
        ):
            return None
        return Mismatch("field_wrong", given=_brief(given))


@dataclass
class ObjectPattern:
    fields: dict[str, "Pattern"]
    closed: bool = False

    def differs(self, given: object) -> Mismatch | None:
        if not isinstance(given, dict):
            return Mismatch("field_not_object", given=_brief(given))
        return next((found for _, found in self.by_field(given) if found), None)

    def by_field(self, given: dict[str, Any]) -> Iterator[tuple[str | None, Mismatch | None]]:
        """Each expected key with its difference, then those of keys that were not asked for."""
        spellings, extras = self.sort_keys(given)
        for name, pattern in self.fields.items():
            found = (d.under(k) for k in spellings[name] if (d := pattern.differs(given[k])))
            missing = None if spellings[name] else Mismatch("field_missing", missing_key=name)
            yield name, next(found, missing)
        for key in extras if self.closed else ():
            yield None, Mismatch("field_unexpected", (key,))

    def sort_keys(self, given: dict[str, Any]) -> tuple[dict[str, list[str]], list[str]]:
        """The given keys that spell each expected one, and the rest."""
        spellings: dict[str, list[str]] = defaultdict(list)
        extras: list[str] = []
        for key in given:
            alike = (name for name in self._names.get(fold(key), ()) if same_key(name, key))
            name = key if key in self.fields else next(alike, None)
            (extras if name is None else spellings[name]).append(key)
        return spellings, extras

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.fields:
            names[fold(name)].append(name)
        return names


@dataclass
class ListPattern:
    items: list["Pattern"] = field(default_factory=list)
    unordered: bool = False

    def differs(self, given: object) -> Mismatch | None:
        if not isinstance(given, list):
            return Mismatch("field_not_list", given=_brief(given))
        if len(given) != len(self.items):
            return Mismatch("field_wrong_length", items=len(given))
        if not self.unordered:
            pairs = enumerate(zip(self.items, given, strict=True))
            return next((d.under(i) for i, (p, item) in pairs if (d := p.differs(item))), None)
        odd = first_unpaired(
            len(given),
            lambda row, item: not self.items[item].differs(given[row]),
            lambda row: self._alike.get(_sketch(self.items[0], given[row]), ()),
        )
        return (
            None if odd is None else Mismatch("field_wrong_row", (odd,), given=_brief(given[odd]))
        )

    @cached_property
    def _alike(self) -> dict[Hashable, list[int]]:
        alike = defaultdict(list)
        for index, item in enumerate(self.items):
            for sketch in _sketches(self.items[0], item):
                alike[sketch].append(index)
        return alike


Pattern = Scalar | ObjectPattern | ListPattern


def pattern_of(value: object, name: str = "") -> Pattern:
    if isinstance(value, dict):
        return ObjectPattern({key: pattern_of(item, key) for key, item in value.items()})
    if isinstance(value, list):
        return ListPattern([pattern_of(item, name) for item in value])
    return Scalar(value, name)


def _sketch(model: Pattern, value: object) -> Hashable:
    """Usually equal for rows that match, so that a row's partner is tried first."""
    if isinstance(model, ObjectPattern) and isinstance(value, dict):
        spellings, _ = model.sort_keys(value)
        given = [name for name in model.fields if spellings[name]]
        return tuple(_sketch(model.fields[name], value[spellings[name][0]]) for name in given)
    if isinstance(model, ListPattern) and isinstance(value, list) and not model.unordered:
        return tuple(map(_sketch, model.items, value))
    if not isinstance(model, Scalar):
        return None
    if (number := read_number(value)) is None:
        return (read_date(value) or fold(value)) if isinstance(value, str) else None
    band = _BAND_TOLERANCES * model.tolerance
    return float(number) // band if band else f"{float(number):.9g}"


def _sketches(model: Pattern, item: Pattern) -> set[Hashable]:
    """Those of the ways to write `item`: by an alias, or at either end of a tolerance."""
    if isinstance(item, Scalar):
        ways = [item.value, *item.aliases]
        if item.tolerance and isinstance(item.value, int | float):
            ways += [item.value - item.tolerance, item.value + item.tolerance]
        return {_sketch(model, way) for way in ways}
    if isinstance(model, ObjectPattern) and isinstance(item, ObjectPattern):
        shared = [name for name in model.fields if name in item.fields]
        parts = [_sketches(model.fields[name], item.fields[name]) for name in shared]
    elif isinstance(model, ListPattern) and isinstance(item, ListPattern) and not model.unordered:
        parts = list(map(_sketches, model.items, item.items))
    else:
        return {None}
    return set(islice(product(*parts), _MAX_SKETCHES))


def _brief(value: object) -> Reason:
    text = json.dumps(value, ensure_ascii=False, default=lambda conflict: "given twice")
    return because("given_value", json=excerpt(text, 100))
