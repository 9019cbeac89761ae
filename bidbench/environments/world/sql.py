"""The SQL tool. It queries a read-only copy that holds nothing but what the tenant may see."""

import sqlite3
from typing import Any

from bidbench.environments.tool import Result
from bidbench.environments.world.declared import database_error, refusal, table_result
from bidbench.suite.database import READ_ACTIONS, Database
from bidbench.suite.scenario import SqlAccess, World
from bidbench.text import well_formed

SCHEMA = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "minLength": 1, "maxLength": 20_000},
        "purpose": {"type": "string", "description": "What the query is for, in a few words."},
    },
    "required": ["query"],
    "additionalProperties": False,
}
_FUNCTIONS = """
    abs char coalesce concat concat_ws format glob hex if ifnull iif instr length like lower ltrim
    max min nullif printf quote replace round rtrim sign substr substring trim typeof unicode upper
    avg count group_concat median percentile string_agg sum total
    cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank
    row_number current_date current_time current_timestamp date datetime julianday strftime time
    unixepoch ceil ceiling exp floor ln log log10 log2 mod pi pow power sqrt trunc
    acos asin atan atan2 cos degrees radians sin tan
    -> ->> json json_array json_array_length json_extract json_group_array json_group_object
    json_object json_quote json_type json_valid
"""


def describe(world: World, access: SqlAccess) -> str:
    lines = [f"Run one SQLite SELECT, and get up to {access.row_limit} rows."]
    if world.tenant is not None:
        lines.append("Tables are already limited to the rows that you may see.")
    for name in access.tables:
        table = world.tables[name]
        columns = ", ".join(f"{column} {kind}".strip() for column, kind in table.columns.items())
        lines.append(f"{name}({columns}) {table.description}".strip())
    return "\n".join(lines)


def readable_copy(source: Database, world: World, access: SqlAccess) -> Database:
    """Other tenants' rows and other tables are not hidden in it: they are not there."""
    copy = Database(world.now)
    for name in dict.fromkeys(access.tables):
        table = world.tables[name]
        copy.create(name, table, source.dump(name, table.tenant_column, world.tenant))
    copy.switch_on("query_only")
    functions = set(_FUNCTIONS.split())
    tables = {*access.tables, "json_each", "json_tree"}

    def permit(action: int, table: str, name: str) -> bool:
        if action == sqlite3.SQLITE_FUNCTION:
            return name.lower() in functions
        # Counting the rows of a WITH clause is reported as a read of no column.
        if action == sqlite3.SQLITE_READ and name:
            return table in tables
        return action in READ_ACTIONS

    copy.restrict(permit)
    return copy


class SqlTool:
    def __init__(self, source: Database, world: World, access: SqlAccess) -> None:
        # sqlglot is slow to import. Plain cases never pay for that, and no attempt's clock does.
        from bidbench.environments.world.sql_guard import guard

        self._guard = guard
        self._source, self._world, self._access = source, world, access
        self._copy: Database | None = None
        self._copied_at = -1
        self._failed_last = False

    def call(self, arguments: dict[str, Any]) -> Result:
        result = self._query(well_formed(arguments["query"]))
        if self._failed_last:
            result.detail["retry"] = True
        self._failed_last = "database_error" in result.detail
        return result

    def interrupt(self) -> None:
        if self._copy:
            self._copy.interrupt()

    def close(self) -> None:
        stale, self._copy = self._copy, None
        if stale:
            stale.close()

    def _query(self, query: str) -> Result:
        guarded = self._guard(query, self._world, self._access)
        if refused := refusal(guarded.findings):
            return refused
        bound = {"tenant": self._world.tenant}
        copy = self._current_copy()
        try:
            found = copy.run(guarded.sql, bound, self._access.row_limit)
        except sqlite3.Error as error:
            return database_error(error, guarded.findings)
        return table_result(found, guarded.findings)

    def _current_copy(self) -> Database:
        if self._copy is None or self._copied_at != self._source.changes:
            self.close()
            self._copy = readable_copy(self._source, self._world, self._access)
            self._copied_at = self._source.changes
        return self._copy
