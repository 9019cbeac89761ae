"""Where a report goes. It replaces or removes only files that an earlier report wrote."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from bidbench.errors import InputError
from bidbench.ledger.folder import LEDGER, MANIFEST, REPORT
from bidbench.report.pages.grid import CASES_FOLDER

_LONGEST_NAME = 100


def destination(runs: Sequence[Path], out: Path | None, show_answers: bool) -> Path:
    """A run's own report/ is for that run alone, and never for private answers."""
    if out is None:
        out = (
            runs[0] / REPORT if len(runs) == 1 and not show_answers else _beside(runs, show_answers)
        )
    place = out.resolve()
    for folder in (place, *place.parents):
        if not ((folder / LEDGER).is_file() and (folder / MANIFEST).is_file()):
            continue
        if show_answers:
            raise InputError(
                f"--out: {out} is inside a run, which must hold no private answer. "
                "With --show-answers, choose a folder outside it."
            )
        if not place.is_relative_to(folder / REPORT):
            raise InputError(
                f"--out: {out} is among a run's evidence, where new files would fail its audit. "
                f"Use {folder / REPORT}, or a folder outside the run."
            )
    return out


def write_report(out: Path, names: Sequence[str], texts: Iterable[str]) -> None:
    for name in (CASES_FOLDER, *names):
        file = out / name
        if file.is_symlink() or (file.is_file() and not _is_ours(out, name)):
            raise InputError(f"{file}: not written by `bidbench report`. Move it, or give --out.")
    try:
        (out / CASES_FOLDER).mkdir(parents=True, exist_ok=True)
        for name, text in zip(names, texts, strict=True):
            (out / name).write_bytes(_signature(name) + text.encode())
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}. Give --out a folder to write to.") from None
    present = {f"{CASES_FOLDER}/{file.name}" for file in (out / CASES_FOLDER).iterdir()}
    for stale in present - set(names):
        if _is_ours(out, stale):
            (out / stale).unlink()


def _beside(runs: Sequence[Path], show_answers: bool) -> Path:
    paths = [run.resolve() for run in runs]
    name = "+".join(path.name for path in paths)
    if len(name.encode()) > _LONGEST_NAME or len({path.parent for path in paths}) > 1:
        name = f"{paths[0].name:.40}+{sha256(repr(paths).encode()).hexdigest()[:8]}"
    return paths[0].parent / f"{name}-{'answers' if show_answers else REPORT}"


def _signature(name: str) -> bytes:
    """It holds the file's name, so a copy that somebody keeps under another is theirs."""
    return f"<!-- {name}, written by bidbench report -->\n".encode(errors="replace")


def _is_ours(out: Path, name: str) -> bool:
    if not (out / name).is_file():
        return False
    with (out / name).open("rb") as file:
        return file.read(len(_signature(name))) == _signature(name)
