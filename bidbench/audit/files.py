"""Every file of a run must be one that its ledger accounts for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from bidbench.audit.findings import Findings
from bidbench.clutter import without_clutter
from bidbench.ledger.blobs import blob_file
from bidbench.ledger.folder import (
    LEDGER,
    PENDING,
    REPORT,
    RunFolder,
    case_file,
    evidence_file,
    profile_file,
)
from bidbench.ledger.records import Sealing
from bidbench.ledger.writer import is_live

# The names of evidence and of sealed files.
_NUMBERED = re.compile(
    r"(canaries|probes|grades|evidence)/\d{3,}\.jsonl?|judgements/[\d-]+\.fernet"
)
_BLOB = re.compile(blob_file("[0-9a-f]{64}"))


def check_files(run: RunFolder, found: Findings) -> None:
    """A changed or missing file is found where it is read. This finds the rest."""
    names = set()
    entries = dict(_walk(run.path))
    for name in without_clutter(entries):
        if entries[name].is_file(follow_symlinks=False):
            names.add(name)
        else:
            # A link could show each reader something else.
            found.fault(name, "a link or special file, where a run has only plain files")
    known = {LEDGER, *map(case_file, run.manifest.cases), *map(evidence_file, run.started)}
    known |= {record.file for record in run.of_kind(Sealing)}
    named = {blob_file(digest): digest for digest in sorted(run.blobs)}
    named |= {profile_file(digest): digest for digest in run.manifest.config.profiles}
    for file, digest in named.items():
        known.add(file)
        with found.reading():
            run.read(file, digest)
    # An attempt's blobs are listed when it is sealed, and the audit names an unsealed attempt.
    strays = sorted(names - known)
    if any(map(_BLOB.fullmatch, strays)) and (run.schedule.unsealed() or is_live(run)):
        strays = [name for name in strays if not _BLOB.fullmatch(name)]
    live = bool(strays) and is_live(run)
    for name in strays:
        final = name.removesuffix(PENDING)
        # An attempt's evidence is written in place, and never waits under another name.
        cut_short = final not in names and not final.startswith("evidence/")
        if _NUMBERED.fullmatch(final) and (live or cut_short):
            found.missing.append(
                f"{name} is half written. If the run has stopped, `bidbench resume` settles it."
            )
        else:
            found.fault(name, "added, as no record of the ledger accounts for it")
    if run.chain.torn and run.chain.could_be_torn():
        found.missing.append("The ledger ends in half a line. `bidbench resume` seals it.")
    elif run.chain.torn:
        found.fault(LEDGER, "its last line was changed or added")


def _walk(root: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    todo = [""]
    while todo:
        folder = todo.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                if (name := folder + entry.name) == REPORT:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    todo.append(name + "/")
                else:
                    yield name, entry
