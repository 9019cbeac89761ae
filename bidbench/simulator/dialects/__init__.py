"""One module for each API that the stand-in provider speaks. Each defines `DIALECT`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from bidbench.simulator.dialect import Dialect


@cache
def dialects() -> list[Dialect]:
    return [import_module(f"{__name__}.{m.name}").DIALECT for m in iter_modules(__path__)]
