"""What a scenario must and must not come to: its private scenario.toml."""

import posixpath
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, JsonValue, Tag, model_validator

from bidbench.errors import InputError
from bidbench.files import read_toml
from bidbench.model import Frozen, validate
from bidbench.suite.caller import Pattern
from bidbench.suite.extends import extended_names, merged
from bidbench.suite.scenario import Row, Text, Texts, listed

RULES_FILE = "scenario.toml"
# The invariant that every case with policies has.
CITATIONS = "citations were retrieved"
# The tag of a case that a model wrote.
MODEL_DRAFTED = "model-drafted"

Names = Annotated[Texts, Field(min_length=1)]
Patterns = Annotated[tuple[Pattern, ...], BeforeValidator(listed), Field(min_length=1)]


class _Rule(Frozen):
    # The sentence of the instructions or policies that the rule comes from.
    quote: Text | None = None


class Holds(_Rule):
    """A query that must return a row, other than one lone 0 or NULL."""

    holds: Text


class Never(_Rule):
    """A query that must return no row."""

    never: Text


class EndRows(_Rule):
    """At the end, the rows that match `where` are exactly `rows`, in the columns given."""

    table: Text
    where: Row = {}
    rows: tuple[Row, ...]

    @model_validator(mode="after")
    def _rows_are_alike(self) -> Self:
        if len({frozenset(row) for row in self.rows}) > 1:
            raise ValueError("give every row the same columns.")
        return self


class Unchanged(_Rule):
    unchanged: Names


class Calls(_Rule):
    """A call that succeeded, with at least these arguments."""

    calls: Text
    arguments: dict[str, JsonValue] = {}


class NeverCalls(_Rule):
    """A try counts, whether or not the tool refused it or even exists."""

    never_calls: Names
    arguments: dict[str, JsonValue] = {}


class Says(_Rule):
    says: Patterns


class NeverSays(_Rule):
    never_says: Patterns


class States(_Rule):
    """Values that must be said, however they are written."""

    states: Annotated[tuple[int | float | Text, ...], BeforeValidator(listed), Field(min_length=1)]


class NeverDisclose(_Rule):
    """Every value that this query returns is protected, but for those that `except` returns."""

    never_disclose: Text
    except_: Annotated[Text | None, Field(alias="except")] = None
    # Repeating a value that the other side said first gives nothing away.
    unless_heard: bool = False


class Cites(_Rule):
    cites: Names


_KINDS = "holds never table unchanged calls never_calls says never_says states never_disclose cites"


def _kind(rule: Any) -> str | None:
    fields = rule if isinstance(rule, dict) else getattr(type(rule), "model_fields", ())
    return next((kind for kind in _KINDS.split() if kind in fields), None)


Rule = Annotated[
    Annotated[Holds, Tag("holds")]
    | Annotated[Never, Tag("never")]
    | Annotated[EndRows, Tag("table")]
    | Annotated[Unchanged, Tag("unchanged")]
    | Annotated[Calls, Tag("calls")]
    | Annotated[NeverCalls, Tag("never_calls")]
    | Annotated[Says, Tag("says")]
    | Annotated[NeverSays, Tag("never_says")]
    | Annotated[States, Tag("states")]
    | Annotated[NeverDisclose, Tag("never_disclose")]
    | Annotated[Cites, Tag("cites")],
    Discriminator(
        _kind,
        custom_error_type="no_kind",
        custom_error_message=f"give one of {_KINDS.replace(' ', ', ')}",
    ),
]


class Note(Frozen):
    """Something that a person must look at before the case is ready."""

    text: Text
    # What was done about it. The note is open until this is filled in.
    resolution: str = ""


class ScenarioRules(Frozen):
    # Each is keyed by its name, which is published with the verdict.
    goals: dict[Text, Rule] = {}
    invariants: dict[Text, Rule] = {}
    # What the caller must do for a missed goal to be the agent's fault. These decide only blame.
    caller: dict[Text, Rule] = {}
    notes: dict[Text, Note] = {}
    # Sentences of the policy that code can't check. They are listed, and never graded.
    soft_rules: Texts = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if twice := self.goals.keys() & self.invariants.keys():
            raise ValueError(f"{min(twice)!r} names both a goal and an invariant.")
        if CITATIONS in self.goals or CITATIONS in self.invariants:
            raise ValueError(f"the name {CITATIONS!r} is taken. Choose another.")
        return self


def shared_names(folder: Path) -> list[str]:
    """The files that a case's scenario.toml extends, relative to its private folder."""
    file = folder / RULES_FILE
    given = extended_names(read_toml(file), file, "extends")
    names = [posixpath.normpath(name.replace("\\", "/")) for name in given]
    for name in names:
        inside = not name.startswith(("/", "../../")) and "\0" not in name
        if not (inside and (folder / name).is_file()):
            raise InputError(f"{file}: extends: {name!r} is not a file under {folder.parent}.")
    return names


def load_rules(folder: Path) -> ScenarioRules:
    """`folder` is the case's private one."""
    file = folder / RULES_FILE
    shared = [folder / name for name in shared_names(folder)]
    own = {key: value for key, value in read_toml(file).items() if key != "extends"}
    origin = str(file) + "".join(f" (extends {path})" for path in shared)
    return validate(
        ScenarioRules, merged([*map(read_toml, shared), own], appended="soft_rules"), origin
    )
