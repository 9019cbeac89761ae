"""Reading a run's folder. Every file is checked against its digest as it is read.

The version is read first. Whatever an older format wrote is upgraded in memory, never on disk.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from bidbench.clutter import LINE_ENDS_ADVICE, with_other_line_ends
from bidbench.errors import CheckFailedError, InputError
from bidbench.ledger.blobs import blob_file, text_of_blob
from bidbench.ledger.chain import Chain
from bidbench.ledger.events import Entry
from bidbench.ledger.evidence import decode
from bidbench.ledger.extension import extended, extension_fault
from bidbench.ledger.format1.grades import GradesV1, upgrade_grades
from bidbench.ledger.format1.prompts import prompts_of_format_1
from bidbench.ledger.format1.records import EventUpgrade, upgrade_record
from bidbench.ledger.grades import Grades
from bidbench.ledger.manifest import FORMAT, Manifest
from bidbench.ledger.records import (
    Extended,
    Finished,
    Graded,
    Judged,
    Record,
    Sealing,
    Started,
    Upgraded,
)
from bidbench.ledger.schedule import Schedule
from bidbench.ledger.suite_place import find_suite
from bidbench.model import M, validate
from bidbench.shapes import MalformedError, parse_exactly, shaped
from bidbench.suite.case import Case
from bidbench.suite.prompts import Prompts

LEDGER = "ledger.jsonl"
MANIFEST = "manifest.json"
# The one part of a run that is not evidence.
REPORT = "report"
# Ends the name of a file until its record is safely in the ledger.
PENDING = ".pending"

R = TypeVar("R")


def case_file(case_id: str) -> str:
    return f"cases/{case_id}.json"


def profile_file(digest: str) -> str:
    return f"profiles/{digest}.tar"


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
        self._files_of_format_1: set[str] = set()
        self._frozen: dict[str, tuple[Case, Prompts | None]] = {}
        lines = self.chain.read(ledger_of(path))
        first = next(lines, {})
        self._first_manifest = self._read_manifest(first)
        self._begin()
        self.add(self._record(first))
        for fields in lines:
            self.add(self._record(fields))

    def _begin(self) -> None:
        # With each extension of the run folded in.
        self.manifest = self._first_manifest
        self.records: list[Record] = []
        # Line number to why its record can't follow from the ones before it.
        self.out_of_order: dict[int, str] = {}
        # Attempt to the calls that were made to the judge about it.
        self.judged: dict[str, list[Judged]] = {}
        # The format of the latest record.
        self.format = self.manifest.format
        rule = self.manifest.stop_early
        self.schedule = Schedule(self.manifest.schedule, rule.rounds if rule else ())
        self.started, self.finished = self.schedule.started, self.schedule.finished
        vars(self).pop("grades", None)

    def before_line(self, number: int) -> "RunFolder":
        """The run as it was before this line of its ledger was written."""
        earlier = copy(self)
        earlier._begin()
        for record in self.records[: number - 1]:
            earlier.add(record)
        return earlier

    def add(self, record: Record) -> None:
        """Take in the ledger's next record."""
        self.records.append(record)
        fault = self._extend(record) if isinstance(record, Extended) else self.schedule.see(record)
        if fault:
            self.out_of_order[len(self.records)] = fault
        if isinstance(record, Graded):
            vars(self).pop("grades", None)
        if isinstance(record, Upgraded):
            self.format = record.format
        elif isinstance(record, Judged):
            self.judged.setdefault(record.attempt, []).append(record)
        elif self.format == 1 and isinstance(record, Sealing):
            self._files_of_format_1.add(record.file)
        elif self.format == 1 and isinstance(record, Started):
            self._files_of_format_1.add(evidence_file(record.attempt))

    def of_kind(self, kind: type[R]) -> list[R]:
        return [record for record in self.records if isinstance(record, kind)]

    @property
    def blobs(self) -> set[str]:
        return {digest for record in self.of_kind(Sealing) for digest in record.blobs}

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {id: self.read_case(id) for id in self.manifest.case_files}

    def read_case(self, case_id: str) -> Case:
        return self._read_frozen(case_id, self.manifest.case_files[case_id])[0]

    def prompts(self, case_id: str) -> Prompts:
        """What every attempt at a case is sent, however today's wording differs."""
        case, prompts = self._read_frozen(case_id, self.manifest.case_files[case_id])
        if prompts is None:
            prompts = prompts_of_format_1(case, self.manifest.config.budgets)
            self._frozen[case_id] = case, prompts
        return prompts

    @cached_property
    def grades(self) -> Grades | None:
        """The latest grades."""
        graded = self.of_kind(Graded)
        return self.grades_of(graded[-1]) if graded else None

    def grades_of(self, record: Graded) -> Grades:
        fields = self._json(record.file, record.sha256)
        if record.file in self._files_of_format_1:
            return upgrade_grades(self._checked(GradesV1, fields, record.file))
        return self._checked(Grades, fields | {"format": FORMAT}, record.file)

    @cached_property
    def suite(self) -> Path:
        """Where the suite was when the run began."""
        return find_suite(self.manifest, self.path)

    def entries(self, record: Sealing) -> Iterator[Entry]:
        """The wire evidence of an attempt, a canary or a probe."""
        lines = record.readable_lines if isinstance(record, Finished) else None
        try:
            data = self.read(record.file, record.sha256)
            yield from islice(self._decoded(record.file, data), lines)
        except MalformedError as error:
            raise CheckFailedError(f"{self.path / record.file}: {error}.") from None

    def unsealed_entries(self, attempt: str) -> list[Entry]:
        """As far as they can be read. A crash can leave no file, or one that ends in anything."""
        entries, file = [], evidence_file(attempt)
        with suppress(FileNotFoundError, MalformedError, CheckFailedError):
            for entry in self._decoded(file, (self.path / file).read_bytes()):
                entries.append(entry)
        return entries

    def read(self, file: str, digest: str) -> bytes:
        path = self.path / file
        # A crash can come between a file's record and its last name.
        found = next(filter(_is_file, [path, self.path / (file + PENDING)]), None)
        if ".." in Path(file).parts or Path(file).is_absolute() or found is None:
            raise CheckFailedError(f"{path}: missing.")
        data = found.read_bytes()
        if sha256(data).hexdigest() != digest:
            if digest in (sha256(other).hexdigest() for other in with_other_line_ends(data)):
                raise CheckFailedError(f"{path}: its line ends were converted. {LINE_ENDS_ADVICE}.")
            raise CheckFailedError(f"{path}: changed since it was recorded.")
        return data

    def _extend(self, record: Extended) -> str | None:
        if self.schedule.unstarted() or self.schedule.unsealed():
            return "the run is extended before it has finished"
        if fault := extension_fault(self.manifest, record):
            return fault
        known, self.manifest = len(self.manifest.schedule), extended(self.manifest, record)
        self.schedule.extend(self.manifest.schedule[known:])
        return None

    def _decoded(self, file: str, data: bytes) -> Iterator[Entry]:
        if file in self._files_of_format_1:
            return decode(data, upgrade=EventUpgrade())
        return decode(data, lambda digest: text_of_blob(self.read(blob_file(digest), digest)))

    def _read_manifest(self, first: dict[str, Any]) -> Manifest:
        """The first line of a ledger, and a manifest's `format`, are the same in every format."""
        match first:
            case {"kind": "created", "file": str(file), "sha256": str(digest)}:
                fields = self._json(file, digest)
            case _:
                raise CheckFailedError(
                    f"{self.path / LEDGER}: it has no first record. If `run` was stopped while it "
                    "made this folder, nothing was started: remove the folder and run again."
                )
        self._require_known(fields.get("format"), file)
        if fields["format"] > 1:
            return self._checked(Manifest, fields, file)
        manifest = self._checked(Manifest, fields | {"case_files": fields.get("cases")}, file)
        config = manifest.config.model_copy(update={"resend": False})
        digests = dict(manifest.case_files)
        for case_id, file_digest in manifest.case_files.items():
            # The audit names a case that can't be read, and goes on to the other files.
            with suppress(CheckFailedError):
                digests[case_id] = self._read_frozen(case_id, file_digest)[0].digest
        return manifest.model_copy(update={"cases": digests, "config": config})

    def _require_known(self, number: object, file: str) -> None:
        if type(number) is not int or not 1 <= number <= FORMAT:
            raise InputError(
                f"{self.path / file}: format: this bidbench reads formats up to {FORMAT}, "
                f"not {number!r:.20}. Upgrade bidbench."
            )

    def _record(self, fields: dict[str, Any]) -> Record:
        if fields.get("kind") == "upgraded":
            self._require_known(fields.get("format"), LEDGER)
        try:
            current = upgrade_record(fields) if self.format == 1 else fields
            return _records().validate_python(current)
        except (MalformedError, ValidationError):
            number = len(self.records) + 1
            raise CheckFailedError(
                f"{self.path / LEDGER}: line {number} is not a record."
            ) from None

    def _read_frozen(self, case_id: str, digest: str) -> tuple[Case, Prompts | None]:
        if case_id not in self._frozen:
            fields = self._json(file := case_file(case_id), digest)
            sent = fields.pop("prompts", None)
            prompts = None if sent is None else self._checked(Prompts, sent, file)
            self._frozen[case_id] = self._checked(Case, fields, file), prompts
        return self._frozen[case_id]

    def _json(self, file: str, digest: str) -> dict[str, Any]:
        try:
            return shaped(parse_exactly(self.read(file, digest)), dict)
        except MalformedError:
            raise CheckFailedError(f"{self.path / file}: not a JSON object.") from None

    def _checked(self, model: type[M], fields: object, file: str) -> M:
        try:
            return validate(model, fields, self.path / file)
        except InputError as error:
            raise CheckFailedError(str(error)) from None


def _is_file(path: Path) -> bool:
    # A forged name can be longer than any file's.
    with suppress(OSError):
        return path.is_file()
    return False


@cache
def _records() -> TypeAdapter[Record]:
    return TypeAdapter(Record)
