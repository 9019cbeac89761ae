"""Trying a world when it is loaded, so that its faults cost no attempt."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache

from bidbench.errors import InputError
from bidbench.suite.database import READ_ACTIONS, Database, seeded
from bidbench.suite.scenario import Action, World

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_ONLY_ROWS = "a precondition may only read, and a tool may only read and change rows."


def check_world(world: World, origin: str) -> None:
    try:
        with closing(seeded(world.now, world.all_tables)) as database:
            fault = next(_faults(world, database), None)
    except sqlite3.Error as error:
        fault = f"{error}."
    if fault:
        raise InputError(f"{origin}: {fault}")


def _faults(world: World, database: Database) -> Iterator[str]:
    for name, table in world.tables.items():
        for column, definition in table.columns.items():
            if re.search(r"\bAS\s*\(", definition, re.IGNORECASE):
                yield f"tables.{name}.columns.{column}: generated columns are not supported."
    owned = {name: t.tenant_column for name, t in world.tables.items() if t.tenant_column}
    if owned and not any(database.dump(t, column, world.tenant) for t, column in owned.items()):
        yield f"tenant: no seed row belongs to {world.tenant!r}. Check its spelling."
    for group, actions in (("tools", world.tools), ("proposals", world.proposals)):
        for name, action in actions.items():
            for fault in _action_faults(action, set(owned), database):
                yield f"{group}.{name}.{fault}"


def _action_faults(action: Action, owned: set[str], database: Database) -> Iterator[str]:
    if fault := _schema_fault(json.dumps(action.parameters)):
        yield f"parameters: {fault}"
    if "tenant" in action.properties:
        yield "parameters: the case sets :tenant, so no argument may have that name."
    names = [*action.properties, "tenant"]
    for name, precondition in action.preconditions.items():
        if fault := _sql_fault(precondition.holds, names, READ_ACTIONS, owned, database):
            yield f"preconditions.{name}: {fault}"
    for index, statement in enumerate(action.sql):
        if fault := _sql_fault(statement, names, READ_ACTIONS + _WRITES, owned, database):
            yield f"sql.{index}: {fault}"


def _sql_fault(
    sql: str, names: list[str], actions: tuple[int, ...], owned: set[str], database: Database
) -> str | None:
    touched: set[str] = set()

    def permit(action: int, table: str, column: str) -> bool:
        touched.add(table)
        return action in actions

    database.restrict(permit)
    try:
        database.run(f"EXPLAIN {sql}", dict.fromkeys(names), limit=1)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_AUTH:
            return _ONLY_ROWS
        return f"{str(error).rstrip('.')}. The parameters are :{', :'.join(names)}."
    if not touched:
        # VACUUM asks for no permission until it runs.
        return _ONLY_ROWS
    if touched & owned and not re.search(r":tenant\b", sql):
        return f"it uses {min(touched & owned)}, which holds several tenants, but not :tenant."
    return None


@cache
def _schema_fault(text: str) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    schema = json.loads(text)
    try:
        Draft202012Validator.check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in re.findall(r'"\$(?:ref|dynamicRef)": ("(?:[^"\\]|\\.)*")', text):
            resolver.lookup(json.loads(reference))
    except SchemaError as error:
        return f"not a JSON Schema: {error.message}."
    except Unresolvable as error:
        return f"the reference {error.ref!r} leads to nothing inside this schema."
    return None if schema.get("type") == "object" else 'give type = "object".'
