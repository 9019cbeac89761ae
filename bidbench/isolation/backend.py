"""What every backend provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bidbench.errors import BidbenchError
from bidbench.isolation.policy import Grant
from bidbench.isolation.supervisor.messages import ConfinedCommand
from bidbench.isolation.workplace import Workplace


class SandboxError(BidbenchError):
    """A sandbox could not be made, or its program could not be started."""


@dataclass(frozen=True)
class Backend(ABC):
    name: ClassVar[str]
    version: str
    gaps: tuple[str, ...]
    """Sentences: what this backend does not enforce on this machine."""

    @abstractmethod
    def render(self, argv: Sequence[str], grant: Grant) -> ConfinedCommand:
        """How to run `argv` so that it gets the grant and nothing else."""

    def render_workplace(
        self, argv: Sequence[str], grant: Grant, place: Workplace, hidden: Sequence[Path]
    ) -> ConfinedCommand:
        """How to run `argv` in a workplace, in which nothing of `hidden` is seen."""
        raise SandboxError(f"{self.name} can't give a program a copy of a folder")
