"""The ledger's lines. Each holds a record, and a hash of it and of all the lines before."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from bidbench.clutter import LINE_ENDS_ADVICE
from bidbench.errors import CheckFailedError
from bidbench.ledger.records import Record
from bidbench.shapes import MalformedError, parse, shaped

_BODY_STARTS = len(b'{"hash":"","record":') + 64
_LINE = re.compile(rb'\{"hash":"[0-9a-f]{64}","record":[ -~]*')


class Chain:
    """A position in a ledger, moved on by reading or by writing."""

    def __init__(self) -> None:
        self.head = ""
        self.size = 0
        # Whatever follows the last whole line.
        self.torn = b""

    def line(self, record: Record) -> bytes:
        """The line that would come next."""
        return self._framed(json.dumps(record.model_dump(), separators=(",", ":")).encode())

    def advance(self, line: bytes) -> None:
        self.head = line[9:73].decode()
        self.size += len(line)

    def read(self, file: Path) -> Iterator[dict[str, Any]]:
        """Each record as it was written, in whichever format."""
        with file.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    self.torn = line
                    return
                body = line[_BODY_STARTS:-2]
                if line != self._framed(body):
                    if line[:-2] + b"\n" == self._framed(body[:-1]):
                        raise CheckFailedError(
                            f"{file}: its line ends were converted to CRLF. {LINE_ENDS_ADVICE}."
                        )
                    raise CheckFailedError(
                        f"{file}: line {number} breaks the hash chain. "
                        "It was changed, or a line before it was removed."
                    )
                try:
                    record = shaped(parse(body), dict)
                except MalformedError:
                    raise CheckFailedError(f"{file}: line {number} is not a record.") from None
                self.advance(line)
                yield record

    def could_be_torn(self) -> bool:
        """Whether `torn` is what a crash can leave: the start of a line, then perhaps zeros."""
        start = self.torn.rstrip(b"\0")
        overruns = self.torn[:-1] + b"\n" == self._framed(self.torn[_BODY_STARTS:-2])
        return not overruns and bool(_LINE.fullmatch(start + self._framed(b"")[len(start) : -1]))

    def _framed(self, body: bytes) -> bytes:
        digest = sha256(self.head.encode() + body).hexdigest()
        return b'{"hash":"%b","record":%b}\n' % (digest.encode(), body)
