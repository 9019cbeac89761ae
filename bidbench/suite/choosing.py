"""Which cases a command takes: `--case` and `--limit`."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path

from bidbench.errors import InputError


def named(ids: Collection[str], wanted: Sequence[str], root: Path) -> set[str]:
    """All of `ids` if nothing is wanted. No id has a character that a glob gives a meaning."""
    chosen = set() if wanted else set(ids)
    for glob in wanted:
        found = [glob] if glob in ids else [id for id in ids if fnmatchcase(id, glob)]
        if not found:
            near = ", ".join(get_close_matches(glob, ids))
            hint = f" Did you mean {near}?" if near else ""
            raise InputError(f"--case: {root} has no case {glob!r}.{hint}")
        chosen.update(found)
    return chosen


def sample(ids: Iterable[str], size: int | None, seed: int) -> set[str]:
    """The same on every machine, and a larger sample holds every smaller one of its seed."""
    if size is None:
        return set(ids)
    return set(sorted(ids, key=lambda id: sha256(f"{seed} {id}".encode()).digest())[:size])
