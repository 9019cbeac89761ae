"""Resolving the files that a scenario names, so that the frozen case stands alone."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from bidbench.errors import InputError
from bidbench.files import read_text, read_toml
from bidbench.model import Frozen, validate
from bidbench.suite.extends import extended_names, merged
from bidbench.suite.scenario import Section, World
from bidbench.suite.world_check import check_world

# Given a field of case.toml and a file name relative to it, the file.
Locate = Callable[[str, str], Path]


class _Document(Frozen):
    file: str
    # What citations call it. The file's name by default.
    name: str | None = None
    tenant: int | str | None = None


def load_world(declared: object, case_file: Path, locate: Locate) -> World:
    """`declared` is a file name, or a table that may extend files."""
    own = {"extends": declared} if isinstance(declared, str) else declared
    if not isinstance(own, dict):
        raise InputError(f"{case_file}: world: give a file name or a [world] table.")
    files = [locate("world", name) for name in extended_names(own, case_file, "world.extends")]
    layers = [(file, read_toml(file)) for file in files]
    layers.append((case_file, {key: value for key, value in own.items() if key != "extends"}))
    whole = merged(
        (_with_sections(layer, file, case_file, locate) for file, layer in layers), appended="rows"
    )
    origin = f"{case_file}: world" + "".join(f" (extends {file})" for file in files)
    world = validate(World, whole, origin)
    check_world(world, origin)
    return world


def _with_sections(
    layer: dict[str, Any], file: Path, case_file: Path, locate: Locate
) -> dict[str, Any]:
    policies = layer.get("policies")
    if not isinstance(policies, dict) or "documents" not in policies:
        return layer
    rest = dict(policies)
    listed = rest.pop("documents")
    sections: list[Section] = []
    for entry in listed if isinstance(listed, list) else [listed]:
        named = {"file": entry} if isinstance(entry, str) else entry
        document = validate(_Document, named, f"{file}: policies.documents")
        beside = Path(os.path.relpath(file.parent.resolve(), case_file.parent.resolve()))
        path = locate("world.policies.documents", str(beside / document.file))
        name = re.sub(r"[^\w-]+", "-", document.name or path.stem)[:64]
        found = [
            Section(document=name, number=number, title=title, text=text, tenant=document.tenant)
            for number, (title, text) in enumerate(_sections(read_text(path), name), 1)
        ]
        if not found:
            raise InputError(f"{path}: this policy has no text.")
        sections += found
    return layer | {"policies": rest | {"sections": sections}}


def _sections(markdown: str, name: str) -> Iterator[tuple[str, str]]:
    """The title and text of each heading that has text under it."""
    lines = re.split(r"\r\n?|\n", markdown)
    # Text pasted from a word processor may have a no-break space after a heading's #.
    tokens = MarkdownIt().parse(markdown.replace("\xa0", " "))
    headings = [
        (tokens[index + 1].content, token.map[0], token.map[1])
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    ends = [start for _, start, _ in headings] + [len(lines)]
    for (title, _, start), end in zip([(name, 0, 0), *headings], ends, strict=True):
        if text := "\n".join(lines[start:end]).strip():
            yield title, text
