"""Writing a run's folder, under a lock, so that a crash at any moment loses nothing."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from bidbench.errors import InputError
from bidbench.ledger.blobs import BlobWriter
from bidbench.ledger.chain import Chain
from bidbench.ledger.events import Entry
from bidbench.ledger.evidence import Encoder
from bidbench.ledger.folder import (
    LEDGER,
    MANIFEST,
    PENDING,
    RunFolder,
    case_file,
    evidence_file,
    ledger_of,
    profile_file,
)
from bidbench.ledger.manifest import FORMAT, Manifest
from bidbench.ledger.records import Created, Record, Repaired, Sealing, Upgraded
from bidbench.model import Frozen
from bidbench.suite.case import Case
from bidbench.suite.profile.archive import kept_archive
from bidbench.suite.prompts import Prompts


def as_json(model: Frozen) -> bytes:
    """Fields at their defaults are kept, so that a change of default can't change a stored run."""
    return json.dumps(model.model_dump(mode="python")).encode() + b"\n"


def frozen_case(case: Case, prompts: Prompts) -> bytes:
    fields = case.model_dump() | {"prompts": prompts.model_dump()}
    return json.dumps(fields, indent=1).encode() + b"\n"


class Ledger:
    """Whatever is added here is in `run` too, which so stays current."""

    def __init__(self, run: RunFolder, file: BinaryIO) -> None:
        self.run = run
        self.path = run.path
        self.blobs = BlobWriter(run.path, run.blobs)
        self._file = file

    def append(self, record: Record) -> None:
        """Add a record, which survives a killed process at once and a power cut after `sync`."""
        # A repair is the same in every format, and must come before anything covers the torn line.
        if self.run.format < FORMAT and not isinstance(record, Upgraded | Repaired):
            self.append(Upgraded(format=FORMAT))
        chain = self.run.chain
        line = chain.line(record)
        try:
            self._file.seek(chain.size)
            _write_all(self._file, line)
        except OSError:
            self._file.truncate(chain.size)
            raise
        chain.advance(line)
        self.run.add(record)

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def seal(self, stem: str, data: bytes, record: Callable[[str, str], Record]) -> None:
        """Add a file and the record that vouches for it: both or, after a crash, neither.

        `stem` holds `{}`, for a number that no other file has. `record` gets name and digest.
        """
        names = (stem.format(f"{n:03}") for n in range(1, 1_000_000))
        name = next(name for name in names if not (self.path / name).exists())
        pending = self.path / (name + PENDING)
        try:
            _write_file(pending, data)
            self.append(record(name, sha256(data).hexdigest()))
        except OSError:
            pending.unlink(missing_ok=True)
            raise
        self.sync()
        pending.rename(self.path / name)

    @contextmanager
    def recording(self, attempt: str) -> Iterator["Recording"]:
        # Git drops an empty folder.
        (self.path / "evidence").mkdir(exist_ok=True)
        with (self.path / evidence_file(attempt)).open("xb", buffering=0) as file:
            yield Recording(file, self.blobs)

    def abandoned(self, attempt: str) -> bytes:
        """What an attempt had recorded when its controller stopped."""
        path = self.path / evidence_file(attempt)
        path.parent.mkdir(exist_ok=True)
        path.touch()
        return path.read_bytes()


class Recording:
    """The evidence of one attempt, written as it happens."""

    def __init__(self, file: BinaryIO, blobs: BlobWriter) -> None:
        self._file = file
        self._blobs = blobs
        self._encoder = Encoder(self._store)
        self._hash = sha256()
        self.blobs: list[str] = []

    def write(self, entry: Entry) -> None:
        line = self._encoder.line(entry)
        _write_all(self._file, line)
        self._hash.update(line)

    def sync(self) -> str:
        """Returns the file's digest."""
        self._blobs.sync(self.blobs)
        os.fsync(self._file.fileno())
        return self._hash.hexdigest()

    def _store(self, text: str) -> str:
        self.blobs.append(self._blobs.store(text))
        return self.blobs[-1]


def check_vacant(path: Path) -> None:
    if (path / LEDGER).exists():
        raise InputError(
            f"--out: {path} already holds a run. Use `bidbench resume {path}`, or another folder."
        )
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"--out: {path} is not an empty folder. Choose another.")


def create_run(path: Path, manifest: Manifest, cases: Mapping[str, bytes]) -> None:
    """`cases` has each case's `frozen_case`, by id."""
    check_vacant(path)
    path.mkdir(parents=True, exist_ok=True)
    with (path / LEDGER).open("xb", buffering=0) as file:
        _lock(file, path)
        (path / "evidence").mkdir()
        _write_files({path / case_file(case_id): data for case_id, data in cases.items()})
        for digest in manifest.config.profiles:
            _write_file(path / profile_file(digest), kept_archive(digest))
        data = as_json(manifest)
        _write_file(path / MANIFEST, data)
        _write_all(file, Chain().line(Created(file=MANIFEST, sha256=sha256(data).hexdigest())))
        os.fsync(file.fileno())


@contextmanager
def take_run(path: Path) -> Iterator[tuple[RunFolder, Ledger]]:
    """Become the run's one writer, and finish whatever write a crash cut short."""
    with ledger_of(path).open("r+b", buffering=0) as file:
        _lock(file, path)
        run = RunFolder(path)
        ledger = Ledger(run, file)
        if torn := run.chain.torn:
            # The record is longer than the bytes that it keeps, so it covers them.
            ledger.append(Repaired(torn=torn.decode("latin-1")))
            run.chain.torn = b""
        sealed = {record.file for record in run.of_kind(Sealing)}
        for pending in path.glob(f"*/*{PENDING}"):
            if pending.with_suffix("").relative_to(path).as_posix() in sealed:
                pending.rename(pending.with_suffix(""))
            else:
                pending.unlink()
        yield run, ledger
        ledger.sync()


def is_taken(path: Path) -> bool:
    """Whether a controller or a grader is writing to this run now."""
    with ledger_of(path).open("rb") as file:
        return not _try_lock(file, fcntl.LOCK_SH)


def is_live(run: RunFolder) -> bool:
    """Whether a writer holds this run, or has added to it since it was read."""
    read = run.chain.size + len(run.chain.torn)
    return is_taken(run.path) or ledger_of(run.path).stat().st_size != read


def _lock(file: BinaryIO, path: Path) -> None:
    # `is_taken` holds the lock for an instant, and a killed writer takes one to go.
    for _ in range(20):
        if _try_lock(file, fcntl.LOCK_EX):
            return
        time.sleep(0.025)
    raise InputError(f"{path}: another bidbench is using this run. See `bidbench status {path}`.")


def _try_lock(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _write_all(file: BinaryIO, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[file.write(view) :]


def _write_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb", buffering=0) as file:
        _write_all(file, data)
        os.fsync(file.fileno())


def _write_files(files: Mapping[Path, bytes]) -> None:
    """A file system commits many waiting syncs at once, so they are all asked for together."""
    for path, data in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
    with ThreadPoolExecutor(64) as pool:
        list(pool.map(_sync, files))


def _sync(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        os.fsync(file.fileno())
