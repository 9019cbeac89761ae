"""Reading an OpenAPI file within limits, and following its local references."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from referencing import Registry, Specification
from referencing.exceptions import Unresolvable

from bidbench.errors import InputError
from bidbench.files import read_json, read_text

MAX_DEPTH = 100
# How many times its own size a file may grow to through YAML aliases.
MAX_GROWTH = 20

# A part of the document, as JSON has it.
Node = dict[str, Any]


def read_document(path: Path) -> "Document":
    text = read_text(path)
    root = read_json(path) if text.lstrip().startswith("{") else _read_yaml(text, path)
    if not isinstance(root, dict) or not re.match(
        r"3\.[012]\b|2\.0$", str(root.get("openapi", root.get("swagger")))
    ):
        raise InputError(f"{path}: openapi: give an OpenAPI 3.0 to 3.2 or Swagger 2.0 document.")
    return Document(path, root)


class Document:
    def __init__(self, path: Path, root: Node) -> None:
        self.path = path
        self.root = root
        self._resolver = Registry[Any]().resolver_with_root(
            Specification.OPAQUE.create_resource(root)
        )

    def follow(self, node: object) -> object:
        """What a chain of references ends at, with the keys that stood beside them."""
        seen: list[str] = []
        while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
            if reference in seen or len(seen) > MAX_DEPTH:
                raise self.cycle(reference)
            seen.append(reference)
            target = self.target(reference)
            beside = {key: value for key, value in node.items() if key != "$ref"}
            node = target | beside if beside and isinstance(target, dict) else target
        return node

    def target(self, reference: str) -> object:
        if not reference.startswith("#/"):
            raise InputError(
                f"{self.path}: $ref: {reference!r:.200} is outside this file, and nothing is "
                "fetched. Bundle the API into one file first."
            )
        try:
            return self._resolver.lookup(reference).contents
        # A pointer that goes on past a value, or into a list by a name, is not the library's error.
        except (Unresolvable, TypeError, ValueError):
            raise InputError(f"{self.path}: $ref: {reference!r:.200} leads to nothing.") from None

    def cycle(self, reference: str) -> InputError:
        return InputError(
            f"{self.path}: $ref: {reference!r:.200} is defined by itself, or through more than "
            f"{MAX_DEPTH} references. Break the cycle."
        )


def _read_yaml(text: str, path: Path) -> object:
    try:
        loader = _core_loader()
        _check_size(text, path, loader)
        # Through JSON, so that a status code is text whether or not it was quoted.
        return json.loads(json.dumps(yaml.load(text, loader), default=str))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}.") from None


def _core_loader() -> type[yaml.SafeLoader]:
    """OpenAPI uses YAML 1.2, in which NO, on, 12:30 and 2031-03-04 are all text."""
    base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: type[yaml.SafeLoader] = type("Core", (base,), {"yaml_implicit_resolvers": {}})
    for tag, pattern in {
        "null": "~|null|Null|NULL|",
        "bool": "true|True|TRUE|false|False|FALSE",
        "int": "[-+]?(0|[1-9][0-9]*)",
        "float": r"[-+]?([0-9]*\.[0-9]+|[0-9]+\.|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
        "merge": "<<",
    }.items():
        loader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"({pattern})$"), None)
    return loader


def _check_size(text: str, path: Path, loader: type[yaml.SafeLoader]) -> None:
    """Measures what the aliases would expand to, before anything is built."""
    size, limit = 0, MAX_GROWTH * len(text) + 1_000_000
    sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, loader):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, size))
            size += 2
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, began = unclosed.pop()
            sizes[anchor] = size - began
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 2
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in unclosed):
                raise InputError(f"{path}: the alias *{event.anchor} is inside its own anchor.")
            size += sizes.get(event.anchor, 0)
        if len(unclosed) > MAX_DEPTH:
            raise InputError(f"{path}: nested more than {MAX_DEPTH} deep.")
        if size > limit:
            raise InputError(
                f"{path}: its aliases expand to over {MAX_GROWTH} times its size. Use $ref instead."
            )
