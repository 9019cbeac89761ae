"""Which table each operation works on, and its columns."""

import re
from dataclasses import dataclass, field

from bidbench.authoring.drafting.document import Node
from bidbench.authoring.drafting.envelopes import KEY_NAMES
from bidbench.authoring.drafting.names import identifier, plural, snake, unused
from bidbench.authoring.drafting.operations import Argument, Operation
from bidbench.authoring.drafting.schemas import Schemas
from bidbench.suite.scenario import Table

_TYPES = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}


@dataclass(frozen=True)
class Column:
    name: str
    schema: Node
    required: bool

    @property
    def type(self) -> str:
        return _TYPES.get(str(self.schema.get("type")), "TEXT")


@dataclass
class TableLayout:
    """A table, as the operations on it reveal it."""

    name: str
    # By the name that the API gives each.
    columns: dict[str, Column] = field(default_factory=dict)
    key: Column | None = None
    # A tool adds rows, and may have no value for a column that responses always have.
    grows: bool = False
    # The collections, such as /users/{}/settings, that are one record with no id in the path.
    singletons: set[str] = field(default_factory=set)
    # The collections that can be listed, or that have a path for each record.
    collections: set[str] = field(default_factory=set)
    # The columns that some response has. The others come from arguments.
    returned: set[str] = field(default_factory=set)

    def find(self, name: str) -> Column | None:
        alike = (column for other, column in self.columns.items() if _bare(other) == _bare(name))
        return self.columns.get(name) or next(alike, None)

    def add(self, name: str, schema: Node, required: bool = False) -> None:
        if name not in self.columns:
            safe = unused(identifier(name), (column.name for column in self.columns.values()))
            self.columns[name] = Column(safe, schema, required and not schema.get("nullable"))

    def column_for(self, operation: Operation, argument: Argument) -> Column | None:
        found = self.find(_field(operation, argument))
        is_returned = found is not None and found.name in self.returned
        return self.key if self.is_own_id(operation, argument) and not is_returned else found

    def is_own_id(self, operation: Operation, argument: Argument) -> bool:
        """As load_id is in /loads/{load_id}, though a load calls it id."""
        names = (argument.field, self.key.name if self.key else "")
        picks = argument == operation.selector and not operation.lists
        return picks and all(_bare(name).endswith("id") for name in names)

    def table(self) -> Table:
        columns = {column.name: self._definition(column) for column in self.columns.values()}
        told = (f"{c.name}: {meaning}" for c in self.columns.values() if (meaning := _meaning(c)))
        return Table(columns=columns, description="\n".join(told))

    def _definition(self, column: Column) -> str:
        if column == self.key:
            return f"{column.type} PRIMARY KEY"
        return column.type + (" NOT NULL" if column.required and not self.grows else "")


def lay_out(operations: list[Operation], schemas: Schemas) -> dict[str, TableLayout]:
    """The table of each collection. A path that only acts on a record has none of its own."""
    groups: dict[str, list[Operation]] = {}
    # The response for one record is the fullest, so it names the table.
    for operation in sorted(operations, key=lambda o: (not o.reads, o.selector is None)):
        groups.setdefault(operation.collection, []).append(operation)
    names = {collection: _table_name(group) for collection, group in groups.items()}
    tables: dict[str, TableLayout] = {}
    layouts: dict[str, TableLayout] = {}
    for collection, group in groups.items():
        if not _is_action(group, names):
            name = names[collection]
            layouts[collection] = tables.setdefault(name, TableLayout(name))
            _fill(layouts[collection], group, schemas)
    return {collection: layout for collection, layout in layouts.items() if layout.columns}


def parent_of(collection: str) -> str | None:
    """/loads for /loads/{}/cancel."""
    return found[1] if (found := re.fullmatch(r"(.*)/\{\}[/:][^/]+", collection)) else None


def _is_action(group: list[Operation], names: dict[str, str]) -> bool:
    collection = group[0].collection
    parent = names.get(parent_of(collection) or "?")
    if parent is None or any(operation.reads or operation.selector for operation in group):
        return False
    return names[collection] == parent or not (group[0].result or group[0].adds)


def _table_name(group: list[Operation]) -> str:
    named = (operation.result.name for operation in group if operation.result)
    segment = group[0].collection.rpartition("/")[2] or "record"
    name = plural(snake(next(filter(None, named), segment)))
    reserved = name.startswith(("sqlite_", "pragma_", "seed_", "step_"))
    return f"api_{name}" if reserved else name


def _fill(layout: TableLayout, group: list[Operation], schemas: Schemas) -> None:
    for result in filter(None, (operation.result for operation in group)):
        for name, schema in schemas.fields(result.schema).items():
            layout.add(name, schema, name in result.schema["required"])
            layout.returned.add(layout.columns[name].name)
    own_ids = map(layout.find, (*KEY_NAMES, f"{layout.name.removesuffix('s')}_id"))
    layout.key = layout.key or next(filter(None, own_ids), None)
    read = [operation for operation in group if operation.method == "get" and operation.result]
    if any(operation.lists or operation.selector for operation in group):
        layout.collections.add(group[0].collection)
    elif read:
        layout.singletons.add(group[0].collection)
    for operation in group:
        layout.grows |= not operation.reads and operation.method in ("post", "put")
        for argument in operation.given("path", *(() if operation.reads else ("body",))):
            name = _field(operation, argument)
            if not (layout.find(name) or layout.is_own_id(operation, argument)):
                layout.add(name, argument.schema)
        if operation.selector and not (layout.key or operation.lists):
            layout.key = layout.find(operation.selector.field)


def _field(operation: Operation, argument: Argument) -> str:
    """In /loads/{id}/notes, `id` is the note's load_id and not its id."""
    owner = re.search(rf"([^/]+)/\{{{re.escape(argument.field)}\}}/.", operation.path)
    if owner and argument.place == "path" and argument.field.lower() in KEY_NAMES:
        return f"{owner[1].removesuffix('s')}_{argument.field}"
    return argument.field


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _meaning(column: Column) -> str:
    schema = column.schema
    choices = schema.get("enum")
    parts = [
        " ".join(str(schema.get("description") or "").split()),
        f"One of {', '.join(map(str, choices))}." if isinstance(choices, list) else "",
        f"Format: {schema['format']}." if schema.get("format") else "",
        "1 or 0." if schema.get("type") == "boolean" else "",
        "JSON text." if schema.get("type") in ("object", "array") else "",
    ]
    return " ".join(filter(None, parts))
