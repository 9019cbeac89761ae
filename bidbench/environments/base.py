"""What a kind of environment says about itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bidbench.environments.tool import Tool
from bidbench.isolation import Backend
from bidbench.isolation.js import Engine
from bidbench.isolation.workplace import Workplace
from bidbench.ledger.transcript import Transcript
from bidbench.suite.case import Case
from bidbench.suite.prompts import ToolSpec


@dataclass(frozen=True)
class OpenEnvironment:
    tools: Sequence[Tool]
    # What the agent has left in it, as JSON for the evidence and the graders, or None.
    left: Callable[[], Any] = lambda: None
    # The sandbox for the CLI, if it is to work with its own tools.
    workplace: Workplace | None = None
    # In place of `left`. It is given the CLI's box, once every process in that has ended.
    left_in: Callable[[Path], Any] | None = None


class Environment(ABC):
    name: str
    # The name of the rules that its attempts need on the wire, if not the strict ones.
    rules: str | None = None
    # False if it needs files that only the controller's machine has.
    runs_on_clusters = True

    def applies(self, case: Case) -> bool:
        """By default, to a case that has an [environment.NAME] table."""
        return self.name in case.environment

    def check(self, case: Case) -> None:
        """Raises ValueError for a mistake in its table."""
        return

    def prepare(
        self, case: Case, suite: Path, backend: Backend, say: Callable[[str], None]
    ) -> None:
        """Once before a run starts or resumes. Raises InputError if it can't be had here."""
        return

    def notice(self, case: Case) -> str | None:
        """What it adds to the system prompt."""
        return None

    @abstractmethod
    def tools(self, case: Case) -> Iterable[ToolSpec]: ...

    @abstractmethod
    def open(self, case: Case, engine: Engine) -> AbstractContextManager[OpenEnvironment]:
        """A fresh one, with a working tool for each of `tools`."""

    def forgeries(self, case: Case, transcript: Transcript) -> Iterable[str]:
        """For the audit: each recorded result that it can't have given."""
        return ()
