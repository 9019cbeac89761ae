"""A copy of a folder, in which the CLI works as it ships, with its own tools."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bidbench.environments.base import Environment, OpenEnvironment
from bidbench.environments.workspace.image import changes_to_image
from bidbench.environments.workspace.overlay import read_changes
from bidbench.environments.workspace.store import keep_workspace, workplace_of
from bidbench.isolation import Backend
from bidbench.isolation.js import Engine
from bidbench.isolation.shell import workplace_backend
from bidbench.isolation.workplace import Workplace, written
from bidbench.ledger.file_changes import WORKSPACE, FileChange, as_left, file_changes
from bidbench.ledger.transcript import Transcript
from bidbench.replay.terms import SHIPPED
from bidbench.shapes import MalformedError
from bidbench.suite.case import Case
from bidbench.suite.prompts import ToolSpec


class WorkspaceEnvironment(Environment):
    name = WORKSPACE
    rules = SHIPPED
    runs_on_clusters = False

    def applies(self, case: Case) -> bool:
        return case.workspace is not None

    def tools(self, case: Case) -> list[ToolSpec]:
        return []

    def prepare(
        self, case: Case, suite: Path, backend: Backend, say: Callable[[str], None]
    ) -> None:
        workplace_backend(backend)
        keep_workspace(case, suite, say)

    @contextmanager
    def open(self, case: Case, engine: Engine) -> Iterator[OpenEnvironment]:
        place = workplace_of(case)

        def left_in(box: Path) -> object:
            return as_left(changes_left(box, place))

        yield OpenEnvironment([], workplace=place, left_in=left_in)

    def forgeries(self, case: Case, transcript: Transcript) -> Iterator[str]:
        try:
            file_changes(transcript)
        except MalformedError as error:
            yield str(error)


def changes_left(box: Path, place: Workplace) -> list[FileChange]:
    if place.root:
        return changes_to_image(box, place)
    return changes_in(written(box, place.folder), place)


def changes_in(upper: Path, place: Workplace) -> list[FileChange]:
    return read_changes(upper, place.copies[place.folder][-1], place.limits.changes_mb << 20)


ENVIRONMENT = WorkspaceEnvironment
