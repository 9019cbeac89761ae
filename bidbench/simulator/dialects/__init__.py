"""One module for each API that the stand-in provider speaks. Each defines `DIALECT`.

Another package adds its own through the `bidbench.dialects` entry points.
"""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

from bidbench.simulator.dialect import Dialect


@cache
def dialects() -> list[Dialect]:
    added = [entry.load()() for entry in entry_points(group="bidbench.dialects")]
    return added + [import_module(f"{__name__}.{m.name}").DIALECT for m in iter_modules(__path__)]
