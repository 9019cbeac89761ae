"""Finding a run's suite again, though the run holds no path of the machine that made it."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from bidbench.ledger.manifest import Manifest
from bidbench.paths import BUNDLED, HARD, cache_dir

_UNKNOWN = "unknown-suite"
_HARD = "bundled:hard"


def note_suite(suite: Path | None, run: Path) -> tuple[str | None, str | None]:
    """The manifest's `suite` and `suite_note`. The whole path stays in the user's cache."""
    if suite is None:
        return None, None
    if suite == HARD:
        return _HARD, None
    note = secrets.token_hex(16)
    _notes().mkdir(mode=0o700, parents=True, exist_ok=True)
    (_notes() / note).write_bytes(os.fsencode(suite))
    way = Path(os.path.relpath(suite, run.resolve()))
    named = [part for part in way.parts if part != ".."]
    # The way up names nothing. On the way down, any folder but the suite's could name its user.
    return (way.as_posix() if len(named) < 2 and suite != Path.home() else _UNKNOWN), note


def find_suite(manifest: Manifest, run: Path) -> Path:
    if not manifest.suite:
        return BUNDLED
    if manifest.suite == _HARD:
        return HARD
    # Format 1 has an absolute path, which this leaves as it is.
    beside = Path(os.path.normpath(run.resolve() / manifest.suite))
    if re.fullmatch("[0-9a-f]{32}", note := manifest.suite_note or ""):
        with suppress(OSError):
            noted = Path(os.fsdecode((_notes() / note).read_bytes()))
            return beside if beside.is_dir() and not noted.is_dir() else noted
    return beside


def _notes() -> Path:
    return cache_dir() / "suites"
