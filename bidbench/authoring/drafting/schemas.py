"""OpenAPI's schemas, as plain JSON Schemas with no references."""

import re

from bidbench.authoring.drafting.document import MAX_DEPTH, Document, Node
from bidbench.errors import InputError

# Below this, an argument is any object or list. It is what ends a recursive schema.
MAX_ARGUMENT_DEPTH = 3
MAX_EXPANDED = 200_000
_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
_KEPT = (
    *("type", "description", "enum", "const", "default", "format", "pattern", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", *_BOUNDS, *_BOUNDS.values()),
)


class Schemas:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._flat: dict[str, Node] = {}
        self._expanded = 0

    def flat(self, schema: object, within: tuple[str, ...] = ()) -> Node:
        """One level, with references and allOf merged in, one `type`, and `nullable` beside it."""
        if not isinstance(schema, dict):
            return {}
        self._expanded += 1
        if self._expanded > MAX_EXPANDED:
            raise InputError(
                f"{self._document.path}: its schemas expand to over {MAX_EXPANDED:,} parts. "
                "Keep only the operations that the agent needs."
            )
        parts = [self.flat(part, within) for part in _items(schema.get("allOf"))]
        if isinstance(reference := schema.get("$ref"), str):
            parts.append(self._referenced(reference, within))
        if options := _items(schema.get("anyOf") or schema.get("oneOf")):
            parts.append(_either([self.flat(option, within) for option in options]))
        return _joined([*parts, _own(schema)])

    def _referenced(self, reference: str, within: tuple[str, ...]) -> Node:
        if reference in within or len(within) > MAX_DEPTH:
            raise self._document.cycle(reference)
        if reference not in self._flat:
            target = self.flat(self._document.target(reference), (*within, reference))
            self._flat[reference] = target | {"$name": reference.rpartition("/")[2]}
        return self._flat[reference]

    def fields(self, flat: Node) -> dict[str, Node]:
        return {name: self.flat(schema) for name, schema in flat["properties"].items()}

    def argument(self, schema: object, depth: int = 0) -> Node:
        flat = self.flat(schema)
        plain = {key: flat[key] for key in _KEPT if flat.get(key) is not None}
        for exclusive, bound in _BOUNDS.items():
            # In OpenAPI 3.0 it is a switch on the bound, and not a bound itself.
            if isinstance(plain.get(exclusive), bool) and plain.pop(exclusive) and bound in plain:
                plain[exclusive] = plain.pop(bound)
        try:
            re.compile(str(plain.get("pattern", "")))
        except (re.error, OverflowError, FutureWarning):
            del plain["pattern"]
        if depth < MAX_ARGUMENT_DEPTH and "items" in flat:
            plain["items"] = self.argument(flat["items"], depth + 1)
        if depth < MAX_ARGUMENT_DEPTH and flat.get("properties"):
            writable = [n for n, f in self.fields(flat).items() if not f.get("readOnly")]
            plain["properties"] = {
                name: self.argument(flat["properties"][name], depth + 1) for name in writable
            }
            plain["required"] = [name for name in flat["required"] if name in writable]
        return plain


def holds_plain_values(flat: Node) -> bool:
    items = flat.get("items")
    return isinstance(items, dict) and items.get("type") in ("string", "integer", "number")


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _own(schema: Node) -> Node:
    own = {k: v for k, v in schema.items() if k not in ("$ref", "allOf", "anyOf", "oneOf")}
    # Swagger 2.0 has a type for uploads, and marks what may be null in an extension.
    own |= {"type": "string"} if own.get("type") == "file" else {}
    own |= {"nullable": True} if own.get("x-nullable") else {}
    if isinstance(kinds := own.get("type"), list):
        others = [kind for kind in kinds if kind != "null"]
        own |= {"type": others[0] if len(others) == 1 else None, "nullable": "null" in kinds}
    return own


def _joined(parts: list[Node]) -> Node:
    whole: Node = {}
    properties: Node = {}
    required: list[str] = []
    for part in parts:
        whole |= part
        properties |= found if isinstance(found := part.get("properties"), dict) else {}
        required += map(str, _items(part.get("required")))
    return whole | {"properties": properties, "required": list(dict.fromkeys(required))}


def _either(options: list[Node]) -> Node:
    """Several shapes become one that is no stricter than any of them."""
    real = [option for option in options if option.get("type") != "null"]
    if len(real) == 1:
        return real[0] | {"nullable": len(options) > 1}
    return {"properties": _joined(real)["properties"]}
