"""What an argument of a search asks of a column, as SQL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bidbench.authoring.drafting.document import Node
from bidbench.authoring.drafting.names import SIGNS, plural, quoted, snake
from bidbench.authoring.drafting.operations import Argument
from bidbench.authoring.drafting.schemas import holds_plain_values
from bidbench.authoring.drafting.tables import Column, TableLayout

_SIGN_OF = {
    "gt": ">", "lt": "<", "gte": ">=", "lte": "<=", "ge": ">=", "le": "<=", "ne": "!=", "neq": "!=",
    "eq": "=", "in": "=", "greater_than": ">", "less_than": "<",
}  # fmt: skip
# These are ordinary words too, as in assigned_to, so they count only for numbers and times.
_BOUNDS = {
    "after": ">", "before": "<", "since": ">=", "until": "<=", "from": ">=", "to": "<=",
    "min": ">=", "max": "<=", "minimum": ">=", "maximum": "<=", "start": ">=", "end": "<=",
}  # fmt: skip
_TOLD = {
    ">=": r"\b(on|at) (or|and) after|or (later|more|after)\b|greater than or equal|at least|since",
    "<=": r"\b(on|at) (or|and) before|or (earlier|less|before)\b|less than or equal|at most|up to",
    ">": r"\bafter\b|(greater|more|later) than",
    "<": r"\bbefore\b|(less|fewer|earlier) than",
}
_INEXACT = re.compile(
    r"(?i)contain|partial|substring|prefix|(start|begin)\w* with|wildcard|fuzzy|pattern|insensitive"
    r"|comma|exclud|\binclude\b.*\b(too|also|as well)\b|whether to include"
)
_CONTROLS = re.compile(r"sort(_\w+)?|order_?by|fields|expand|include|select|time_?zone|locale")
_TIME_ENDINGS = ("{}", "{}_at", "{}_date", "{}_on", "{}_time", "date_{}", "{}d_at")
_ISO = ("date", "date-time")


@dataclass(frozen=True)
class Filter:
    argument: Argument
    column: Column
    sign: str = "="

    def sql(self) -> str:
        argument = self.argument
        given = f":{argument.name}"
        ways = [f"{given} = '{word}'" for word in self._words_for_everything()]
        if not argument.required and argument.place != "path":
            ways.insert(0, f"{given} IS NULL")
        test = self._test(quoted(self.column.name), given)
        return f"({' OR '.join([*ways, test])})" if ways else test

    def _test(self, name: str, given: str) -> str:
        several, holds_several = map(_is_list, (self.argument.schema, self.column.schema))
        wanted = f"IN (SELECT value FROM json_each({given}))" if several else f"= {given}"
        negation = "NOT " if self.sign == "!=" else ""
        if holds_several:
            # Through a subquery, since json_each has columns of its own, such as id and type.
            each = f"(SELECT {name} AS list) AS own, json_each(own.list) AS one"
            return f"{negation}EXISTS (SELECT 1 FROM {each} WHERE one.value {wanted})"
        if several:
            return f"{name} {negation}{wanted}"
        if self._compares_times:
            # A bare date stands for the whole day.
            moment = f"julianday(iif(length({given}) = 10, date({name}), {name}))"
            return f"{moment} {self.sign} julianday({given})"
        return f"{name} {'IS NOT' if negation else self.sign} {given}"

    @property
    def _compares_times(self) -> bool:
        timed = _is_time(self.column.schema) or _is_time(self.argument.schema)
        return timed and self.column.type == "TEXT" and self.argument.place != "path"

    def _words_for_everything(self) -> list[str]:
        own = _choices(self.column.schema)
        return [
            w
            for w in _choices(self.argument.schema)
            if w not in own and w.lower() in ("all", "any")
        ]

    def gaps(self) -> Iterator[str]:
        argument, column = self.argument, self.column
        told = str(argument.schema.get("description", ""))
        bounded = _is_ordered(argument.schema) and _told_signs(told)
        if self.sign == "=" and (bounded or _INEXACT.search(told)):
            yield f"{argument.name} must equal {column.name}, but its description suggests more."
        if self._compares_times and column.schema.get("format") not in (*_ISO, None):
            yield f"{argument.name} finds only rows whose {column.name} is in ISO 8601."
        known = [*_choices(column.schema), *self._words_for_everything()]
        odd = [word for word in _choices(argument.schema) if word not in known]
        if odd and _choices(column.schema):
            yield f"{argument.name} finds nothing for {', '.join(odd)}."
        if _is_list(argument.schema) and _is_list(column.schema):
            yield f"{argument.name} matches any of its values, where the API may want all."
        if self.sign == "=" and re.match("(min|max)_", snake(argument.field)):
            yield f"{argument.name} must equal {column.name}, but it may be meant as a bound."


def filter_for(argument: Argument, layout: TableLayout) -> Filter | None:
    """None unless the argument can be compared with one column."""
    field = re.sub(r"^(?:filters?|where)(?:\[(\w+)\]|\.)|\[\]$", r"\1", argument.field)
    orders = {"asc", "desc"} <= {word.lower() for word in _choices(argument.schema)}
    if orders or _CONTROLS.fullmatch(snake(field)):
        return None
    readings = (Filter(argument, c, sign) for c, sign in _readings(argument, field, layout) if c)
    return next(filter(_is_comparable, readings), None)


def _readings(
    argument: Argument, field: str, layout: TableLayout
) -> Iterator[tuple[Column | None, str]]:
    name, schema = snake(field), argument.schema
    told = _told_signs(str(schema.get("description", "")))
    if marks := re.sub(r"[\w\s.$\[\]-]", "", field):
        if marks in SIGNS and field.endswith(marks):
            # In a URL, DateSent< is followed by an equals sign.
            yield layout.find(field), marks if marks.endswith("=") else f"{marks}="
        return
    if column := layout.find(field):
        yield column, told[0] if len(told) == 1 and _is_ordered(schema) else "="
    if _is_list(schema) or argument.field.endswith("[]"):
        yield from ((c, "=") for other, c in layout.columns.items() if plural(snake(other)) == name)
    for word, sign in _SIGN_OF.items():
        if name.endswith(f"_{word}"):
            yield layout.find(name.removesuffix(word)), sign
    for word, sign in _BOUNDS.items():
        base = name.removeprefix(f"{word}_").removesuffix(f"_{word}")
        of_time = word in ("after", "before", "since", "until") or _is_time(schema)
        of_time |= bool(re.search("(^|_)(date|time|at)(_|$)", base))
        for ending in _TIME_ENDINGS if of_time else _TIME_ENDINGS[:1]:
            column = layout.find(ending.format(base)) if base != name else None
            if column and column != layout.key and (of_time or _is_number(column.schema)):
                yield column, told[0] if len(told) == 1 and told[0][0] == sign[0] else sign


def _is_comparable(found: Filter) -> bool:
    ours, theirs = found.argument.schema, found.column.schema
    if any(
        s.get("type") == "object" or s.get("properties")
        for s in (ours, theirs, ours.get("items") or {})
    ):
        return False
    if _is_list(theirs) and not holds_plain_values(theirs):
        return False
    if ours.get("type") == "boolean" and theirs.get("type") not in ("boolean", None):
        return False
    # Seconds since 1970 can't be compared with a date.
    if (_is_time(ours) and _is_number(theirs)) or (_is_number(ours) and _is_time(theirs)):
        return False
    unordered = (
        _is_list(ours) or _is_list(theirs) or (_is_number(ours) and theirs.get("type") == "string")
    )
    return found.sign in ("=", "!=") or not unordered


def _told_signs(description: str) -> list[str]:
    """The directions that a description speaks of, each with or without the bound itself."""
    signs = [sign for sign, words in _TOLD.items() if re.search(words, description, re.I)]
    if re.search(r"(?i)\binclusive", description):
        signs = list(dict.fromkeys(f"{sign[0]}=" for sign in signs))
    return [sign for sign in signs if f"{sign}=" not in signs]


def _choices(schema: Node) -> list[str]:
    choices = schema.get("enum")
    return [word for word in choices if isinstance(word, str)] if isinstance(choices, list) else []


def _is_list(schema: Node) -> bool:
    return schema.get("type") == "array"


def _is_number(schema: Node) -> bool:
    return schema.get("type") in ("integer", "number")


def _is_time(schema: Node) -> bool:
    return str(schema.get("format")).startswith("date")


def _is_ordered(schema: Node) -> bool:
    return _is_number(schema) or _is_time(schema)
