"""Finding the kinds at a seam, so that a new kind is one module and nothing lists it."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules
from typing import Any

from bidbench.errors import InputError


@cache
def kinds(package: str, attribute: str, group: str) -> tuple[Any, ...]:
    """`attribute` of each module of `package` that has it, then what other packages add.

    Another package names its object in an entry point of `group`.
    """
    names = sorted(found.name for found in iter_modules(import_module(package).__path__))
    modules = (import_module(f"{package}.{name}") for name in names)
    ours = [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
    return (*ours, *(entry.load() for entry in entry_points(group=group)))


@cache
def adapter(name: str) -> Any:
    """The adapter of an agent CLI. Only this one is imported."""
    for entry in entry_points(group="bidbench.agents", name=name):
        return entry.load()()
    raise InputError(
        f"agent: no adapter is named {name!r}. Installed: {', '.join(adapter_names())}."
    )


def adapter_names() -> list[str]:
    return sorted(entry_points(group="bidbench.agents").names)
