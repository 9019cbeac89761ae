"""The optional files of a case's private folder."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue, StringConstraints

from bidbench.model import Frozen

Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Pattern = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
FunctionName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_$][A-Za-z0-9_$]*$")]


def _dotted(table: object) -> object:
    """TOML reads an unquoted `a.b = 1` as a table in a table."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, Any] = {}
    for name, value in table.items():
        if isinstance(inner := _dotted(value), dict):
            flat |= {f"{name}.{rest}": leaf for rest, leaf in inner.items()}
        else:
            flat[name] = value
    return flat


class BlockedRules(Frozen):
    # Other names for the `missing` and the `for` of expected.json.
    missing: tuple[Term, ...] = ()
    for_: Annotated[tuple[Term, ...], Field(alias="for")] = ()
    # In place of those, for an answer in prose: it must have one term of every group.
    mentions: tuple[Annotated[tuple[Term, ...], Field(min_length=1)], ...] = ()
    # Facts that the sources do give, and items that lack nothing.
    decoys: tuple[Term, ...] = ()


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


class MessageRules(Frozen):
    """The part of rules.toml that any case may have."""

    contains: Annotated[tuple[Term, ...], BeforeValidator(_listed)] = ()
    not_contains: Annotated[tuple[Term, ...], BeforeValidator(_listed)] = ()
    # Regular expressions.
    matches: Annotated[tuple[Pattern, ...], BeforeValidator(_listed)] = ()
    not_matches: Annotated[tuple[Pattern, ...], BeforeValidator(_listed)] = ()
    # A grader's name to its share of the score.
    weights: dict[str, Annotated[float, Field(ge=0, le=1e6, strict=True)]] = {}


class AnswerRules(MessageRules):
    """rules.toml. A path is dotted keys, with `*` for every item."""

    unordered: tuple[str, ...] = ()
    # Objects whose keys are data, so that an extra key is an extra row.
    closed: tuple[str, ...] = ()
    tolerance: Annotated[
        dict[str, Annotated[float, Field(ge=0, strict=True)]], BeforeValidator(_dotted)
    ] = {}
    # Path to the unit of its numbers, such as mph, % or fraction.
    units: Annotated[dict[str, Term], BeforeValidator(_dotted)] = {}
    # Path to expected value to its other spellings.
    aliases: dict[str, dict[str, tuple[Term, ...]]] = {}
    blocked: BlockedRules | None = None


class HiddenTest(Frozen):
    name: str = ""
    args: tuple[JsonValue, ...]
    expected: JsonValue


class HiddenTests(Frozen):
    """tests.json."""

    function: FunctionName
    keep_inputs: bool = False
    tests: Annotated[tuple[HiddenTest, ...], Field(min_length=1)]
