"""Names from an API, made fit for SQL, tools and folders."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import cache

# The comparisons that may end a parameter's name. In a URL an equals sign follows each.
SIGNS = {"<": "lte", ">": "gte", "!": "ne", "<=": "lte", ">=": "gte", "!=": "ne"}


def identifier(text: str, length: int = 44) -> str:
    """ASCII letters, digits and underscores, beginning with a letter."""
    name = "_".join(re.findall("[A-Za-z0-9]+", unaccented(text)))
    return (name if name[:1].isalpha() else f"x{name}")[:length].rstrip("_")


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def snake(text: str) -> str:
    return identifier(re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", text)).lower()


def plural(name: str) -> str:
    if re.search("(ss|us|x|ch|sh)$", name):
        return f"{name}es"
    return re.sub("(?<=[^aeiou])y$", "ie", name).removesuffix("s") + "s"


def unused(name: str, taken: Iterable[str], joint: str = "_") -> str:
    """SQLite and some file systems disregard letter case."""
    folded = {other.lower() for other in taken}
    numbered = (f"{name}{joint}{n}" for n in range(2, len(folded) + 3))
    return (
        name if name.lower() not in folded else next(n for n in numbered if n.lower() not in folded)
    )


@cache
def quoted(name: str) -> str:
    """An `identifier` as SQL must write it. SQLite itself says which are keywords."""
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            found = database.execute(f"SELECT {name} FROM (SELECT 7 AS [{name}])").fetchone()
        except sqlite3.Error:
            found = None
    return name if found == (7,) else f"[{name}]"
