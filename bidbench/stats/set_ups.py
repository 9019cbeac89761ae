"""What each setting was given besides its model, and how often it used that."""

from collections.abc import Sequence
from dataclasses import dataclass

from bidbench.replay.set_up import usable_parts
from bidbench.stats.rows import Row
from bidbench.suite.config import Setting


@dataclass(frozen=True)
class PartUse:
    # skill, agent or server.
    kind: str
    name: str
    # The attempts that used it at all, and their calls of it.
    attempts: int
    calls: int


@dataclass(frozen=True)
class SetUpFigures:
    instructions: str | None
    # The name of its folder.
    profile: str | None
    has_memory: bool
    # Those that ended and were not lost. A lost one may have had no chance to use anything.
    attempts: int
    parts: list[PartUse]


def set_up_figures(setting: Setting, rows: Sequence[Row]) -> SetUpFigures | None:
    if not setting.has_set_up:
        return None
    profile, uses = setting.profile, [r.summary.uses for r in rows if r.summary and not r.lost]
    parts = []
    for part in usable_parts(profile) if profile else ():
        kind, name = part.split()
        calls = [one[part] for one in uses if part in one]
        parts.append(PartUse(kind, name, len(calls), sum(calls)))
    has_memory = bool(profile and profile.memory)
    name_of_profile = profile.name if profile else None
    return SetUpFigures(setting.instructions, name_of_profile, has_memory, len(uses), parts)
