"""An OpenAPI document as a world: tables, tools, and notes on what it doesn't say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bidbench.authoring.drafting.document import Node, read_document
from bidbench.authoring.drafting.effects import Effect
from bidbench.authoring.drafting.envelopes import is_of_pages
from bidbench.authoring.drafting.filters import Filter
from bidbench.authoring.drafting.names import plural, quoted, snake
from bidbench.authoring.drafting.operations import Operation, Reader
from bidbench.authoring.drafting.schemas import Schemas
from bidbench.authoring.drafting.tables import TableLayout, lay_out
from bidbench.authoring.drafting.toml import for_toml
from bidbench.errors import InputError
from bidbench.model import validate
from bidbench.suite.scenario import World
from bidbench.suite.world_check import check_world

# Until a case sets its own.
_NOW = datetime(2030, 1, 7, 9)
# These depend on the request's form or sender, and not on the state of the world.
_NOT_CONFLICTS = ("400", "401", "405", "406", "408", "413", "415", "429", "4XX")


@dataclass(frozen=True)
class ApiOutline:
    world: World
    # Name to text.
    notes: dict[str, str]


def draft_api(path: Path) -> ApiOutline:
    try:
        document = read_document(path)
        schemas = Schemas(document)
        operations = Reader(document, schemas).operations()
        layouts = lay_out(operations, schemas)
        drafted = [_Tool(operation, layouts) for operation in operations]
        tools = for_toml({tool.operation.tool: tool.action() for tool in drafted})
    except RecursionError:
        raise InputError(f"{path}: its schemas are nested too deeply.") from None
    tables = {layout.name: layout.table() for layout in layouts.values()}
    world = validate(World, {"now": _NOW, "tables": tables, "tools": tools}, path)
    check_world(world, str(path))
    return ApiOutline(world, dict(note for tool in drafted for note in tool.notes()))


class _Tool:
    def __init__(self, operation: Operation, layouts: dict[str, TableLayout]) -> None:
        self.operation = operation
        self._tables = {layout.name for layout in layouts.values()}
        self._effect = Effect(operation, layouts)
        self._layout, self._verb = self._effect.layout, self._effect.verb

    def action(self) -> Node:
        operation = self.operation
        told = " ".join(dict.fromkeys(filter(None, [operation.summary, operation.description])))
        # A default would overwrite what an update leaves out.
        partial = self._verb == "update" and operation.method != "put"
        properties = {
            a.name: a.schema | ({"default": None} if partial else {}) for a in operation.arguments
        }
        keys = [argument for argument, _ in self._effect.keys]
        required = [a.name for a in operation.arguments if a.required or a in keys]
        action: Node = {
            "description": told or f"{operation.method.upper()} {operation.path}",
            "parameters": {"type": "object", "required": required, "properties": properties},
        }
        if self._layout and (sql := self._sql(self._layout)):
            action["sql"] = sql
        if self._layout and self._effect.picks_one:
            holds = f"SELECT 1 FROM {quoted(self._layout.name)}{self._where()}"
            message = operation.refusals.get("404") or "Not found."
            action["preconditions"] = {"exists": {"holds": holds, "message": message}}
        return action

    def _where(self, *filters: Filter) -> str:
        tests = [f"{quoted(column.name)} = :{a.name}" for a, column in self._effect.keys]
        tests += [found.sql() for found in filters]
        return f" WHERE {' AND '.join(tests)}" if tests else ""

    def _sql(self, layout: TableLayout) -> str | None:
        effect = self._effect
        table, where = quoted(layout.name), self._where(*effect.filters)
        match self._verb:
            case "select":
                return f"SELECT {self._shown(layout)} FROM {table}{where}{effect.paging.sql()}"
            case "insert":
                cells = self._new_cells(layout)
                values = f"({', '.join(map(quoted, cells))}) VALUES ({', '.join(cells.values())})"
                row = values if cells else "DEFAULT VALUES"
                return f"INSERT INTO {table} {row} RETURNING {self._shown(layout)}"
            case "update":
                names = {quoted(c.name): a.name for a, c in effect.values}
                changes = ", ".join(f"{c} = coalesce(:{a}, {c})" for c, a in names.items())
                return f"UPDATE {table} SET {changes}{where} RETURNING {self._shown(layout)}"
            case "delete":
                return f"DELETE FROM {table}{where}"
        return f"SELECT {self._shown(layout)} FROM {table}{where}" if effect.picks_one else None

    def _shown(self, layout: TableLayout) -> str:
        """Only what this response has, so that no tool shows the agent more than the API does."""
        result = self.operation.result
        found = map(layout.find, result.schema["properties"] if result else ())
        columns = [c.name for c in found if c and not c.schema.get("writeOnly")]
        if len(columns) == len(layout.columns) or (not columns and self.operation.reads):
            return "*"
        return ", ".join(map(quoted, columns)) or "1 AS done"

    def _new_cells(self, layout: TableLayout) -> dict[str, str]:
        bound = (*self._effect.values, *self._effect.keys)
        cells = {column.name: f":{argument.name}" for argument, column in bound}
        if (key := layout.key) and key.type == "TEXT":
            number = f"(SELECT coalesce(max(rowid), 0) + 1 FROM {quoted(layout.name)})"
            new = f"'{layout.name[0].upper()}-' || {number}"
            cells[key.name] = f"coalesce({cells[key.name]}, {new})" if key.name in cells else new
        for column in layout.columns.values():
            stamped = re.search("_at$|created", snake(column.name))
            always = column.required or column.schema.get("readOnly")
            if stamped and always and column.schema.get("format") == "date-time":
                cells.setdefault(column.name, "CURRENT_TIMESTAMP")
        return cells

    def notes(self) -> Iterator[tuple[str, str]]:
        tool = self.operation.tool
        for code, told in self.operation.refusals.items():
            handled = code == "404" and self._effect.picks_one
            of_form = code in _NOT_CONFLICTS or (code == "422" and "validation" in told.lower())
            if not (handled or of_form):
                yield (
                    f"{tool} conflict {code}",
                    f'The API can refuse with {code} ("{told}"), but doesn\'t say when in a form '
                    f"that code can read. Add a precondition to tools.{tool} in world.toml.",
                )
        if effect := self._side_effect():
            yield f"{tool} side effect", f"{effect} Add what is missing to tools.{tool}.sql."
        if gaps := " ".join(self._gaps()):
            yield f"{tool} gaps", f"{gaps} Complete tools.{tool}.sql if your cases need it."

    def _side_effect(self) -> str | None:
        operation = self.operation
        if operation.reads:
            return None
        said = f' The API says: "{operation.description}"' if operation.description else ""
        if self._layout is None or self._verb == "unknown":
            unaimed = operation.intent in ("update", "delete") and not self._effect.picks_one
            why = "no argument names one row" if unaimed else "its effect can't be inferred"
            return f"The drafted tool changes nothing, as {why}.{said}"
        named = {plural(snake(a.field).removesuffix("_id")) for a in operation.arguments}
        others = sorted(named & self._tables - {self._layout.name})
        names = f" It also names a row of {', '.join(others)}." if others else ""
        only = f"The drafted tool changes only {self._layout.name}."
        return only + names + said if names or said else None

    def _gaps(self) -> Iterator[str]:
        if self._verb == "unknown" or self._layout is None:
            if self.operation.reads:
                yield "Its response describes no one kind of record, so the tool returns nothing."
            return
        effect = self._effect
        yield from effect.paging.gaps()
        yield from (gap for found in effect.filters for gap in found.gaps())
        yield from self._doubts()
        if names := [argument.name for argument in effect.idle]:
            yield f"No column goes with these arguments, so they do nothing: {', '.join(names)}."
        if self._verb == "insert":
            cells, key = self._new_cells(self._layout), self._layout.key
            columns = self._layout.columns.values()
            if unset := [
                c.name for c in columns if c.required and c != key and c.name not in cells
            ]:
                yield f"A new row has no value for {', '.join(unset)}."

    def _doubts(self) -> Iterator[str]:
        operation = self.operation
        says_new = operation.creates or operation.intent == "insert"
        if self._verb == "insert" and self._effect.is_guess:
            yield "It adds a row, but the API doesn't say that it makes such a record."
        if self._verb == "update" and (says_new or operation.selector is None):
            yield "It changes a row that exists, and never adds one, which the API may do."
        if (
            self._verb == "select"
            and operation.result
            and not (operation.lists or operation.selector)
        ):
            fields = operation.result.schema["properties"]
            if any(map(is_of_pages, fields)):
                yield "Its response looks like a page, but no one list in it is the records."
