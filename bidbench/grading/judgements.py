"""The judge's wire evidence. It quotes the rubric, so a run holds it encrypted.

The key comes from the rubric and the suite's salt. Whoever can grade a run can read it.
"""

import hmac
import json
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bidbench.errors import CheckFailedError
from bidbench.grading.salts import NO_SALT, find_salt
from bidbench.ledger.events import Entry
from bidbench.ledger.evidence import decode
from bidbench.ledger.folder import RunFolder
from bidbench.ledger.records import Judged, Summary
from bidbench.ledger.writer import Ledger
from bidbench.replay.result import Replay, replay
from bidbench.replay.terms import terms_for_checks
from bidbench.shapes import MalformedError
from bidbench.suite.config import JUDGE

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet


class Judgements:
    def __init__(self, run: RunFolder, suite: Path | None) -> None:
        self._run, self._suite = run, suite or run.suite

    def of(self, attempt: str) -> Callable[[str], Iterator[Replay]]:
        """For `Work.judged`."""
        return lambda rubric: (
            self.replayed(entries) for _, entries in self.opened(attempt, rubric)
        )

    def opened(self, attempt: str, rubric: str) -> Iterator[tuple[Judged, list[Entry]]]:
        """The calls about an attempt that were made under this rubric, oldest first."""
        from cryptography.fernet import InvalidToken

        for record in self._run.judged.get(attempt, ()) if self._run.manifest.config.judge else ():
            sealed = self._run.read(record.file, record.sha256)
            try:
                yield record, list(decode(self._cipher(attempt, rubric).decrypt(sealed)))
            except InvalidToken:
                continue
            except MalformedError as error:
                raise CheckFailedError(f"{self._run.path / record.file}: {error}.") from None

    def replayed(self, entries: list[Entry]) -> Replay:
        return replay(entries, {"agent": terms_for_checks(self._run.manifest, JUDGE)})

    def seal(
        self, ledger: Ledger, attempt: str, rubric: str, evidence: bytes, summary: Summary
    ) -> None:
        record = partial(Judged, attempt=attempt, summary=summary)
        ledger.seal(
            f"judgements/{attempt}-{{}}.fernet",
            self._cipher(attempt, rubric).encrypt(evidence),
            lambda file, digest: record(file=file, sha256=digest),
        )

    def _cipher(self, attempt: str, rubric: str) -> "MultiFernet":
        """It writes with the run's salt if that is at hand, and reads with or without."""
        from cryptography.fernet import Fernet, MultiFernet

        case_id = self._run.schedule.slots[attempt].case
        salt = find_salt(self._suite, self._run.manifest.graders[case_id]) or NO_SALT
        said = json.dumps([JUDGE, attempt, rubric]).encode()
        keys = (hmac.digest(one.secret.encode(), said, "sha256") for one in (salt, NO_SALT))
        return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in keys])
