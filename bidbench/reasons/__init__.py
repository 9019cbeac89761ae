"""Why something happened, as a code and its facts. A run stores these, and never our sentences.

Each module of this package has a table, `SENTENCES`, from a code to its wording. A stored run
depends on the codes and on the names of their facts, and any wording can change.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from bidbench.model import Frozen
from bidbench.text import well_formed

Fact = str | int | float | bool | None
# The code of words that are not ours to reword: a plug-in's, or those in a run of format 1.
QUOTED = "quoted"
_LONGEST_FACT = 1000


class Reason(Frozen):
    code: str
    facts: dict[str, Fact] = {}
    # What lies behind it, which its sentence calls {cause}.
    cause: "Reason | None" = None

    def __str__(self) -> str:
        try:
            return _sentences()[self.code].format_map({"cause": str(self.cause), **self.facts})
        except (LookupError, ValueError, TypeError):
            # A later bidbench wrote it.
            return " ".join([self.code, *(f"{name}={fact}" for name, fact in self.facts.items())])


def because(code: str, cause: Reason | None = None, /, **facts: Fact) -> Reason:
    if code not in _sentences():
        raise KeyError(f"no sentence has the code {code}")
    kept = {k: well_formed(v[:_LONGEST_FACT]) if type(v) is str else v for k, v in facts.items()}
    return Reason(code=code, facts=kept, cause=cause)


def quoted(text: str) -> Reason:
    return Reason(code=QUOTED, facts={"text": well_formed(text)})


@cache
def _sentences() -> dict[str, str]:
    tables = (import_module(f"{__name__}.{m.name}").SENTENCES for m in iter_modules(__path__))
    return {QUOTED: "{text}"} | {code: text for table in tables for code, text in table.items()}
