"""The secret that keeps a guess at a private file from being checked against a run.

A run has each file's digest keyed with its suite's salt, as `ID:HMAC`. The salt is never in a run.
It is among the suite's private files, so whoever has it has the answers too.
"""

import hmac
import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.paths import BUNDLED, HARD, cache_dir

# A file's name to its digest, for one case.
Digests = Mapping[str, str]
SALT_FILE = "graders_private/_salt.txt"
_HEADING = "# Keys the digests in this suite's runs. Keep it, and as private as the answers.\n"
_SECRET = re.compile(r"^[0-9a-f]{64}(?=\s*$)", re.MULTILINE)
_ID = re.compile(r"([0-9a-f]{16}):")


@dataclass(frozen=True)
class Salt:
    secret: str = field(repr=False)

    @property
    def id(self) -> str:
        return sha256(self.secret.encode()).hexdigest()[:16] if self.secret else ""

    def applied(self, case_id: str, plain: Digests) -> dict[str, str]:
        """Case and name go in too, so that two equal answers don't look equal."""
        if not self.secret:
            return dict(plain)
        said = {name: json.dumps([case_id, name, digest]) for name, digest in plain.items()}
        return {
            name: f"{self.id}:{hmac.digest(self.secret.encode(), text.encode(), 'sha256').hex()}"
            for name, text in said.items()
        }


# For the bundled suites, whose answers are published, and for runs of format 1.
NO_SALT = Salt("")


def salt_id(digests: Digests) -> str:
    found = _ID.match(next(iter(digests.values()), ""))
    return found[1] if found else ""


def find_salt(suite: Path, digests: Digests) -> Salt | None:
    """The salt behind these digests, if the suite or this machine has it."""
    if not (wanted := salt_id(digests)):
        return NO_SALT
    salts = map(_read, (suite / SALT_FILE, _kept(wanted)))
    return next((salt for salt in salts if salt and salt.id == wanted), None)


def salt_for(suite: Path) -> Salt:
    """The salt for new digests. A suite that can't be written to gets one in the cache alone."""
    if suite.resolve() in (BUNDLED, HARD):
        return NO_SALT
    file, new = suite / SALT_FILE, Salt(secrets.token_hex(32))
    # Of two runs that begin at once, one may find the file empty and go on with its own.
    with suppress(OSError), file.open("x") as created:
        created.write(f"{_HEADING}{new.secret}\n")
    salt = _read(file) or new
    if _read(kept := _kept(salt.id)) != salt:
        kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=kept.parent, delete=False) as copy:
            copy.write(f"{_HEADING}{salt.secret}\n")
        Path(copy.name).replace(kept)
    return salt


def _kept(id: str) -> Path:
    return cache_dir() / "salts" / f"{id}.txt"


def _read(file: Path) -> Salt | None:
    with suppress(InputError, OSError):
        if found := _SECRET.search(read_text(file)):
            return Salt(found[0])
    return None
