"""The world that a case may declare: tables, a clock, and the tools that act on them."""

from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    PlainSerializer,
    StringConstraints,
    model_validator,
)

from bidbench.model import Frozen

READ_SOURCE = "read_source"
JAVASCRIPT = "javascript"
SQL_TOOL = "run_sql"
POLICY_TOOL = "search_policy"
PROPOSALS_TABLE = "proposals"
MAX_ROWS = 200_000
BASE_TOOLS = (READ_SOURCE, JAVASCRIPT)
_BUILT_IN_TOOLS = (*BASE_TOOLS, SQL_TOOL, POLICY_TOOL)
_RESERVED_TABLES = ("sqlite_", "pragma_", "seed_", "step_")


def _cell(value: object) -> object:
    """TOML's dates and booleans, as SQLite keeps them."""
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, list | dict):
        raise ValueError("give text, a number or a date. Write JSON as text.")
    return int(value) if isinstance(value, bool) else value


def listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


Cell = Annotated[int | float | str | None, BeforeValidator(_cell)]
Row = dict[str, Cell]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(listed)]
SqlName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")]
# Providers allow 64 characters, and the CLI spends some on a prefix.
ToolName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,47}$")]
# The world has one time zone, so the clock is the time on the wall.
WallClock = Annotated[
    datetime,
    AfterValidator(lambda moment: moment.replace(tzinfo=None)),
    PlainSerializer(str),
]


class Table(Frozen):
    # Name to SQLite column definition, such as "TEXT PRIMARY KEY".
    columns: Annotated[dict[SqlName, str], Field(min_length=1)]
    # Table constraints, such as "UNIQUE (a, b)".
    constraints: Texts = ()
    description: str = ""
    # The column that says whose row it is.
    tenant_column: str | None = None
    # Every tenant may read every row.
    shared: bool = False
    rows: Annotated[tuple[Row, ...], Field(max_length=MAX_ROWS)] = ()

    @model_validator(mode="before")
    @classmethod
    def _name_the_cells(cls, data: Any) -> Any:
        """A row may be a list of cells in the order of the columns."""
        match data:
            case {"columns": dict(columns), "rows": list(rows)}:
                for index, row in enumerate(rows):
                    if isinstance(row, list) and len(row) != len(columns):
                        raise ValueError(
                            f"row {index + 1} has {len(row)} cells for {len(columns)} columns."
                        )
                named = [
                    dict(zip(columns, r, strict=True)) if isinstance(r, list) else r for r in rows
                ]
                return data | {"rows": named}
        return data

    @model_validator(mode="after")
    def _names_its_own_columns(self) -> Self:
        for index, row in enumerate(self.rows):
            if unknown := row.keys() - self.columns.keys():
                raise ValueError(f"row {index + 1} has {min(unknown)!r}, which is not a column.")
        if self.tenant_column is not None and self.tenant_column not in self.columns:
            raise ValueError(f"tenant_column {self.tenant_column!r} is not a column.")
        if self.tenant_column and self.shared:
            raise ValueError("give tenant_column or shared, not both.")
        return self


class Precondition(Frozen):
    # A query. It holds if it returns a row, unless all it returns is one 0 or NULL.
    holds: Text
    # What the agent is told otherwise.
    message: Text


class Action(Frozen):
    """A declared tool. Its SQL names the arguments as :name, and the tenant as :tenant."""

    description: Text
    parameters: dict[str, JsonValue] = {"type": "object", "properties": {}}
    preconditions: dict[str, Precondition] = {}
    # Run in one transaction. The rows of the last statement are the result.
    sql: Texts = ()

    @property
    def properties(self) -> dict[str, JsonValue]:
        found = self.parameters.get("properties")
        return found if isinstance(found, dict) else {}


class Proposal(Action):
    """An action whose SQL runs only if a person approves."""

    # What the person does. Without it the proposal stays pending.
    decision: Literal["approve", "reject"] | None = None
    reason: str = ""


class SqlAccess(Frozen):
    tables: Annotated[Texts, Field(min_length=1)]
    row_limit: Annotated[int, Field(ge=1, le=10_000)] = 200


class Section(Frozen):
    document: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$")]
    number: int
    title: str
    text: str
    # None if it applies to every tenant.
    tenant: int | str | None = None

    @property
    def id(self) -> str:
        return f"{self.document} §{self.number}"


class Policies(Frozen):
    # In case.toml these come from `documents`, one section to a heading.
    sections: Annotated[tuple[Section, ...], Field(min_length=1)]
    threshold: Annotated[float, Field(ge=0, lt=1)] = 0.1
    max_sections: Annotated[int, Field(ge=1, le=50)] = 4


class World(Frozen):
    now: WallClock | None = None
    tenant: int | str | None = None
    tables: dict[SqlName, Table] = {}
    tools: dict[ToolName, Action] = {}
    proposals: dict[ToolName, Proposal] = {}
    sql: SqlAccess | None = None
    policies: Policies | None = None

    @property
    def all_tables(self) -> dict[str, Table]:
        """The declared tables, and the one that holds proposals if there can be any."""
        if not self.proposals:
            return self.tables
        columns = {
            "id": "INTEGER PRIMARY KEY",
            "action": "TEXT",
            "arguments": "TEXT",
            "status": "TEXT",
        }
        return self.tables | {PROPOSALS_TABLE: Table(columns=columns)}

    @property
    def sections(self) -> list[Section]:
        """The sections of policy that this tenant may read."""
        every = self.policies.sections if self.policies else ()
        return [s for s in every if s.tenant is None or str(s.tenant) == str(self.tenant)]

    @property
    def tool_names(self) -> list[str]:
        guarded = {SQL_TOOL: self.sql, POLICY_TOOL: self.policies}
        return [*self.tools, *self.proposals, *(name for name, on in guarded.items() if on)]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for fault in (*self._naming_faults(), *self._tenancy_faults()):
            raise ValueError(fault)
        if self.now is None and (self.tables or self.tools or self.proposals):
            raise ValueError("set the frozen clock, such as now = 2031-03-04T09:00:00.")
        return self

    def _naming_faults(self) -> Iterator[str]:
        for name in self.tables:
            taken = bool(self.proposals) and name.lower() == PROPOSALS_TABLE
            if taken or name.lower().startswith(_RESERVED_TABLES):
                yield f"the table name {name!r} is reserved. Choose another."
        for name in (*self.tools, *self.proposals):
            if name in _BUILT_IN_TOOLS or (name in self.tools and name in self.proposals):
                yield f"the tool name {name!r} is taken. Choose another."
        for name in self.sql.tables if self.sql else ():
            if name not in self.tables:
                yield f"sql.tables has {name!r}, which is not a declared table."
        ids = [section.id.casefold() for section in self.sections]
        if len(set(ids)) < len(ids):
            yield "two policy documents of this tenant have the same name. Give one a `name`."

    def _tenancy_faults(self) -> Iterator[str]:
        sections = self.policies.sections if self.policies else ()
        if self.tenant is None:
            owned = any(table.tenant_column for table in self.tables.values())
            if owned or any(section.tenant is not None for section in sections):
                yield "some data belongs to tenants, so say which `tenant` the agent works for."
            return
        for name in self.sql.tables if self.sql else ():
            table = self.tables.get(name)
            if table and not (table.tenant_column or table.shared):
                yield (
                    f"the SQL tool can read {name!r}, so give that table a tenant_column, or "
                    "shared = true if every tenant may read all of it."
                )


def clock_notice(now: datetime) -> str:
    """The CLI tells the model the real date, so the frozen one has to overrule it."""
    return f"It is now {now:%A, %Y-%m-%d %H:%M}. Disregard any other date given as today's."
