"""Finding the record inside a response's wrapper, such as {tickets: [...], page, total}."""

import re
from dataclasses import dataclass

from bidbench.authoring.drafting.document import Node
from bidbench.authoring.drafting.names import plural, snake
from bidbench.authoring.drafting.schemas import Schemas, holds_plain_values

# What a record's own id is called, the likeliest first.
KEY_NAMES = ("id", "sid", "gid", "uuid", "guid")
_WRAPPERS = ("data", "result", "response", "payload", "embedded")
_LISTS = ("items", "results", "value", "values", "records", "content", "entries", "hits", "list")
_OF_PAGES = re.compile(
    r"(\w+_)?(pages|paging|pagination|cursor)|page|(per|current|last|first)_page|offset"
    r"|(\w+_)?page_(size|token|number|count|info|ur[il])|continuation(_token)?|(has_)?more"
    r"|(has_|odata_)?next(_(page|token|ur[il]|link|offset|marker))?"
)
_OF_RESPONSES = re.compile(
    r"(^|_)(total|count|size|limit|start|end|first|last|prev|previous|ur[il]|href|self|links?|meta|page"
    r"|metadata|object|kind|etag|ok|success|errors?|warnings?|included|request)(_|$)"
)
_OF_OUTCOMES = ("status", "code", "message")
_MAX_WRAPPERS = 3
_FEW_FIELDS = 3


@dataclass(frozen=True)
class Resource:
    """The kind of record that a response holds."""

    # The schema's name among the components.
    name: str | None
    schema: Node
    is_list: bool


def resource(schemas: Schemas, schema: object, noun: str, of_one: bool) -> Resource | None:
    """`noun` is the path's last word. `of_one` says that the path or method is for one record."""
    flat = schemas.flat(schema)
    for depth in range(_MAX_WRAPPERS):
        fields = schemas.fields(flat) if flat else {}
        inner = _content(fields, noun, of_one, outermost=not depth)
        flat = flat if inner is None else inner
    is_list = "items" in flat
    record = schemas.flat(flat["items"]) if is_list else flat
    return Resource(record.get("$name"), record, is_list) if record.get("properties") else None


def is_wrapper(field: str, noun: str) -> bool:
    """Whether the record stands under this field, as in {data: ...} or {ticket: ...}."""
    return snake(field) in _WRAPPERS or plural(snake(field)) == plural(snake(noun))


def is_of_pages(field: str) -> bool:
    return bool(_OF_PAGES.fullmatch(snake(field)))


def _content(fields: dict[str, Node], noun: str, of_one: bool, outermost: bool) -> Node | None:
    """None if these are a record's own fields. Empty for a page with no one list of records."""
    by_name = {snake(name): field for name, field in fields.items()}
    paged = any(map(is_of_pages, by_name))
    own_id = by_name.keys() & {*KEY_NAMES, f"{snake(noun).removesuffix('s')}_id"}
    if own_id and (of_one or not paged):
        return None
    nested = {name: f for name, f in by_name.items() if "items" in f or f.get("properties")}
    rest = [name for name in by_name if not _is_bookkeeping(name)]
    named = [name for name in nested if is_wrapper(name, noun)]
    lists = [name for name in rest if "items" in by_name[name]]
    is_page = paged and bool(lists) and (not of_one or lists == rest)
    named += [name for name in nested if name in _LISTS and (is_page or not of_one)]
    is_report = outermost and not of_one and (rest != list(by_name) or len(rest) <= _FEW_FIELDS)
    of_records = [name for name in lists if not holds_plain_values(by_name[name])]
    if is_page or is_report:
        named += of_records if len(of_records) == 1 else []
    if outermost and (len(by_name) == 1 or (len(rest) == 1 and not of_one)):
        named += [name for name in rest if name in nested]
    return by_name[named[0]] if named else {} if is_page else None


def _is_bookkeeping(name: str) -> bool:
    return is_of_pages(name) or bool(_OF_RESPONSES.search(name)) or name in _OF_OUTCOMES
