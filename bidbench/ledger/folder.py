"""Reading a run's folder. Every file is checked against its digest as it is read."""

import json
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from bidbench.errors import CheckFailedError, InputError
from bidbench.ledger.chain import Chain
from bidbench.ledger.events import Entry
from bidbench.ledger.evidence import decode
from bidbench.ledger.format1.grades import GradesV1, upgrade_grades
from bidbench.ledger.grades import Grades
from bidbench.ledger.manifest import FORMAT, Manifest
from bidbench.ledger.records import Created, Finished, Graded, Record, Sealing, Started
from bidbench.model import M, validate
from bidbench.paths import BUNDLED
from bidbench.suite.case import Case

LEDGER = "ledger.jsonl"
MANIFEST = "manifest.json"
# The one part of a run that is not evidence.
REPORT = "report"
# Ends the name of a file until its record is safely in the ledger.
PENDING = ".pending"

R = TypeVar("R")


def case_file(case_id: str) -> str:
    return f"cases/{case_id}.json"


def evidence_file(attempt: str) -> str:
    return f"evidence/{attempt}.jsonl"


def ledger_of(path: Path) -> Path:
    if (path / LEDGER).is_file():
        return path / LEDGER
    if (path / MANIFEST).is_file():
        raise CheckFailedError(f"{path / LEDGER}: missing.")
    raise InputError(f"{path}: not a run, as it has no {LEDGER}. Give the folder that `run` made.")


class RunFolder:
    """A run as it was when this was made. A controller may still be adding to it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.chain = Chain()
        self.records: list[Record] = list(self.chain.read(ledger_of(path)))
        if not self.records or not isinstance(created := self.records[0], Created):
            raise CheckFailedError(
                f"{path / LEDGER}: it has no first record. If `run` was stopped while it made "
                "this folder, nothing was started: remove the folder and run again."
            )
        self.manifest = self._load(Manifest, created.file, created.sha256)

    def of_kind(self, kind: type[R]) -> list[R]:
        return [record for record in self.records if isinstance(record, kind)]

    @cached_property
    def started(self) -> dict[str, Started]:
        return {record.attempt: record for record in self.of_kind(Started)}

    @cached_property
    def finished(self) -> dict[str, Finished]:
        return {record.attempt: record for record in self.of_kind(Finished)}

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {id: self.read_case(id) for id in self.manifest.cases}

    def read_case(self, case_id: str) -> Case:
        return self._load(Case, case_file(case_id), self.manifest.cases[case_id])

    @cached_property
    def grades(self) -> Grades | None:
        """The latest grades."""
        graded = self.of_kind(Graded)
        return self.grades_of(graded[-1]) if graded else None

    def grades_of(self, record: Graded) -> Grades:
        stored = self._json(record.file, record.sha256)
        if isinstance(stored, dict) and "format" not in stored:
            return upgrade_grades(self._load(GradesV1, record.file, record.sha256))
        return self._load(Grades, record.file, record.sha256)

    @property
    def suite(self) -> Path:
        """Where the suite was when the run began."""
        return Path(self.manifest.suite) if self.manifest.suite else BUNDLED

    def entries(self, record: Sealing) -> Iterator[Entry]:
        """The wire evidence of an attempt, a canary or a probe."""
        try:
            yield from decode(self.read(record.file, record.sha256))
        except ValueError as error:
            raise CheckFailedError(f"{self.path / record.file}: {error}.") from None

    def read(self, file: str, digest: str) -> bytes:
        path = self.path / file
        # A crash can come between a file's record and its last name.
        found = next(filter(Path.is_file, [path, self.path / (file + PENDING)]), None)
        if ".." in Path(file).parts or Path(file).is_absolute() or found is None:
            raise CheckFailedError(f"{path}: missing.")
        data = found.read_bytes()
        if sha256(data).hexdigest() != digest:
            raise CheckFailedError(f"{path}: changed since it was recorded.")
        return data

    def _json(self, file: str, digest: str) -> object:
        try:
            return json.loads(self.read(file, digest))
        except (ValueError, RecursionError):
            raise CheckFailedError(f"{self.path / file}: not JSON.") from None

    def _load(self, model: type[M], file: str, digest: str) -> M:
        data = self._json(file, digest)
        if model is Manifest and isinstance(data, dict) and data.get("format") != FORMAT:
            raise InputError(
                f"{self.path / file}: format: this bidbench reads format {FORMAT}, "
                f"not {data.get('format')}. Upgrade bidbench."
            )
        try:
            return validate(model, data, self.path / file)
        except InputError as error:
            raise CheckFailedError(str(error)) from None
