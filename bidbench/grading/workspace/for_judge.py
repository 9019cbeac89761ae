"""What an agent changed in a workspace, as the judge of a rubric is shown it."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from bidbench.clutter import without_clutter
from bidbench.errors import InputError
from bidbench.ledger.file_changes import FileChange, file_changes
from bidbench.ledger.transcript import Transcript
from bidbench.suite.documents.sources import sources_of

NOTICE = """\
The assistant worked in a folder. The object's "files" are those that it added, changed or \
deleted there, and they count as much as its words. Those that can be read as text are among the \
sources, by their paths. You are not shown its commands, or the files that it left alone."""
_MOST_FILES = 200
_MOST_FILE_BYTES = 10 << 20
# Every CLI that can be the judge keeps this much whole.
_MOST_BYTES = 250_000


def listing(transcript: Transcript) -> list[dict[str, object]]:
    """Stored runs are matched against this."""
    return [
        {
            "path": change.path,
            "change": "deleted" if change.kind == "deleted" else _made(change),
            "bytes": len(change.content),
            "sha256": sha256(change.content).hexdigest()[:16],
        }
        for change in _changes(transcript)
    ]


def readable(transcript: Transcript) -> dict[str, str]:
    """Source id to text, for as many files as fit. Then what those held before."""
    files = [change for change in _changes(transcript) if change.kind == "file"]
    sources, room = {}, _MOST_BYTES
    now = (pair for change in files for pair in _texts(change).items())
    before = ((f"{change.path} (before)", change.before or "") for change in files)
    for texts in (now, before):
        for id, text in texts:
            if text.strip() and (size := len(text.encode(errors="replace"))) <= room:
                sources[id], room = text, room - size
    return sources


def _made(change: FileChange) -> str:
    return "changed" if change.existed else "added"


def _changes(transcript: Transcript) -> list[FileChange]:
    """Nearest the top first, so that installed packages can't crowd out the work."""
    found = {c.path: c for c in file_changes(transcript) or () if c.kind != "folder"}
    paths = sorted(without_clutter(found), key=lambda path: (path.count("/"), path))
    return [found[path] for path in paths[:_MOST_FILES]]


def _texts(change: FileChange) -> dict[str, str]:
    suffix = Path(change.path).suffix.lower()
    if suffix in (".pdf", ".docx", ".xlsx") and len(change.content) <= _MOST_FILE_BYTES:
        with TemporaryDirectory(prefix="bidbench-") as folder, suppress(InputError):
            (file := Path(folder, f"left{suffix}")).write_bytes(change.content)
            return sources_of(change.path, file)
    return {change.path: change.text or ""}
