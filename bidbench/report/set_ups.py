"""Set-ups in a report: what each setting was given and used, and which settings to pair."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from bidbench.stats.figures import Figures
from bidbench.stats.set_ups import SetUpFigures
from bidbench.suite.config import Setting
from bidbench.text import count, excerpt, some

USE_HEADER = ("Setting", "Given", "Used in", "Calls")
USE_NOTE = (
    "The model was offered each of these in every attempt, and the counts say how often it chose "
    "to use one. They leave out lost attempts."
)
_KINDS = {"skill": "skill", "agent": "sub-agent", "server": "MCP server"}


def use_rows(settings: Sequence[Figures]) -> list[list[str]]:
    return [[s.label, *row] for s in settings if s.set_up for row in _parts(s.set_up)]


def _parts(given: SetUpFigures) -> Iterator[tuple[str, str, str]]:
    if given.instructions:
        yield f"instructions: {excerpt(given.instructions, 40)}", "always", ""
    if given.has_memory:
        yield f"CLAUDE.md or AGENTS.md of {given.profile}", "always", ""
    for part in given.parts:
        share = f"{part.attempts:,} of {count(given.attempts, 'attempt')}"
        yield f"{_KINDS[part.kind]} {part.name}", share, f"{part.calls:,}"


def never_used(settings: Sequence[Figures]) -> Iterator[str]:
    """Or a reader would take a difference, or the lack of one, for that part's doing."""
    for s in settings:
        parts = s.set_up.parts if s.set_up and s.set_up.attempts else []
        if unused := [f"the {_KINDS[p.kind]} {p.name}" for p in parts if not p.attempts]:
            yield f"{s.label} never used {some(unused)}."


def usual_pairs(settings: Sequence[Setting]) -> list[tuple[str, str]]:
    """Baselines and candidates, by name. First come those that differ in their set-up alone, with
    against without. Two that differ in both set-up and model say little of either, so they are
    paired only if one of them would have no pair."""
    twins, alike, mixed = [], [], []
    for a, b in combinations(settings, 2):
        if _set_up(a) == _set_up(b):
            alike.append((a.name, b.name))
        elif _who(a) == _who(b):
            first, second = sorted((a, b), key=lambda s: bool(s.instructions) + bool(s.profile))
            twins.append((first.name, second.name))
        else:
            mixed.append((a.name, b.name))
    paired = {name for pair in twins + alike for name in pair}
    return twins + alike + [pair for pair in mixed if not paired.issuperset(pair)]


def changed_set_ups(settings: Sequence[Setting]) -> list[str]:
    """The names that stand for more than one set-up, among the settings of several runs."""
    pairs = combinations(settings, 2)
    return sorted({a.name for a, b in pairs if a.name == b.name and _set_up(a) != _set_up(b)})


def _set_up(setting: Setting) -> object:
    unseen = {"name", "left_out", "withheld"}
    return setting.instructions, setting.profile and setting.profile.model_dump(exclude=unseen)


def _who(setting: Setting) -> object:
    return setting.without_set_up().model_dump(exclude={"name"})
