"""What an operation does to its table, and which rows it may touch."""

from collections.abc import Iterator
from typing import Literal

from bidbench.authoring.drafting.filters import Filter, filter_for
from bidbench.authoring.drafting.operations import Argument, Operation
from bidbench.authoring.drafting.paging import Paging
from bidbench.authoring.drafting.tables import Column, TableLayout, parent_of

Verb = Literal["select", "insert", "update", "delete", "unknown"]
# Each argument that stands for a column, with that column.
Bound = list[tuple[Argument, Column]]


class Effect:
    def __init__(self, operation: Operation, layouts: dict[str, TableLayout]) -> None:
        self._operation = operation
        own = layouts.get(operation.collection)
        self.layout = own or layouts.get(parent_of(operation.collection) or "?")
        # Every statement but an INSERT is held to the rows that these name. All are required.
        self.keys = list(self._path_keys(own))
        self.values: Bound = []
        self.filters: list[Filter] = []
        given = operation.given("query", "body")
        columns = list(own.columns) if own else []
        self.paging = Paging(given if operation.lists else [], columns)
        self.is_guess = False
        self.verb: Verb = "unknown"
        if own and operation.reads:
            self.verb = "select"
            found = (filter_for(a, own) for a in given if a not in self.paging.arguments)
            self.filters = list(filter(None, found))
        elif own:
            self.values = [(a, column) for a in given if (column := own.find(a.field))]
            self.verb = self._change(own)
            # It may return the record that it acts on, and not the one that it makes.
            self.is_guess |= own is layouts.get(parent_of(operation.collection) or "?")

    def _path_keys(self, own: TableLayout | None) -> Iterator[tuple[Argument, Column]]:
        given = self._operation.given("path")
        if own:
            yield from ((a, c) for a in given if (c := own.column_for(self._operation, a)))
        elif self.layout and self.layout.key:
            yield from ((last, self.layout.key) for last in given[-1:])

    def _change(self, own: TableLayout) -> Verb:
        operation = self._operation
        # In a table that can be listed, several rows may share the parent that the path names.
        single = operation.collection in own.singletons and bool(self.keys) and not own.collections
        picked = single or any(a == operation.selector or c == own.key for a, c in self.keys)
        intent = operation.intent or ("update" if picked else "insert")
        ids = [(a, c) for a, c in self.values if c == own.key and a.schema.get("type") != "array"]
        if intent == "insert" and not operation.selector:
            self.is_guess = not (operation.adds or operation.collection in own.collections)
            # With an id, a path such as /loads/close acts on a record that exists.
            acts = self.is_guess and (self.keys or ids or not operation.result)
            return "unknown" if acts else "insert"
        if not (picked or ids):
            return "unknown"
        self.keys += [] if picked else ids[:1]
        fixed = [column for _, column in self.keys]
        self.values = [(a, c) for a, c in self.values if c not in fixed and intent != "delete"]
        return "delete" if intent == "delete" else "update" if self.values else "unknown"

    @property
    def picks_one(self) -> bool:
        if self.verb == "unknown":
            return bool(self.layout and any(column == self.layout.key for _, column in self.keys))
        one = self.verb != "select" or (self._operation.selector and not self._operation.lists)
        return bool(self.keys and self.verb != "insert" and one)

    @property
    def idle(self) -> list[Argument]:
        used = [a for a, _ in (*self.keys, *self.values)] + [f.argument for f in self.filters]
        return [a for a in self._operation.arguments if a not in (*used, *self.paging.arguments)]
