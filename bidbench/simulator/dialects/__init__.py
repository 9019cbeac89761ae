"""One module for each API that the stand-in provider speaks. Each defines `DIALECT`.

Another package adds its own through the `bidbench.dialects` entry points.
"""

from functools import cache

from bidbench.plugins import kinds
from bidbench.simulator.dialect import Dialect


@cache
def dialects() -> list[Dialect]:
    """Those of other packages come first, since their paths can hold one of ours."""
    return [kind() for kind in reversed(kinds(__name__, "DIALECT", "bidbench.dialects"))]
