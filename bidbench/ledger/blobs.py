"""Large texts, each stored once for the whole run under its SHA-256."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from bidbench.shapes import MalformedError

BLOBS = "blobs"


def blob_file(digest: str) -> str:
    return f"{BLOBS}/{digest}"


def text_of_blob(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise MalformedError("a blob is not text") from None


class BlobWriter:
    def __init__(self, run: Path, sealed: Iterable[str]) -> None:
        self._run = run
        # Any other file of the same name may be what a crash left, so it is written again.
        self._synced = set(sealed)
        self._written = set(self._synced)

    def store(self, text: str) -> str:
        data = text.encode("utf-8", "surrogatepass")
        if (digest := sha256(data).hexdigest()) not in self._written:
            (self._run / BLOBS).mkdir(exist_ok=True)
            (self._run / blob_file(digest)).write_bytes(data)
            self._written.add(digest)
        return digest

    def sync(self, digests: Iterable[str]) -> None:
        for digest in set(digests) - self._synced:
            with (self._run / blob_file(digest)).open("rb") as file:
                os.fsync(file.fileno())
            self._synced.add(digest)
            self._written.add(digest)

    def left_by_a_crash(self) -> list[str]:
        """The whole blobs that no record lists. One that was cut short is removed: no line of
        evidence can use it, since a line is written after its blobs."""
        whole = []
        for file in sorted((self._run / BLOBS).glob("[0-9a-f]" * 64)):
            if file.name in self._synced:
                continue
            if sha256(file.read_bytes()).hexdigest() == file.name:
                whole.append(file.name)
            else:
                file.unlink()
        return whole
