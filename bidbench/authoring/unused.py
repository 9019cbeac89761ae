"""Files of a suite that no case uses, such as an addendum that was never listed as a source."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bidbench.clutter import without_clutter
from bidbench.errors import InputError
from bidbench.files import read_toml
from bidbench.grading.key import Key
from bidbench.grading.objects import leaves
from bidbench.grading.salts import SALT_FILE
from bidbench.grading.store import EARLIER
from bidbench.grading.unread import NOTES
from bidbench.suite.image import names_dockerfile

_LONGEST_PATH = 250


class UnusedFiles:
    def __init__(self, suite: Path) -> None:
        self._suite = suite
        self._used = {(suite / SALT_FILE).resolve()}

    def of_case(self, case_id: str, key: Key) -> Iterator[str]:
        folder = self._suite / "cases" / case_id
        self._follow(folder / "case.toml", folder)
        self._used |= {(key.folder / name).resolve() for name, _ in key.digests}
        for file in self._unused(folder):
            yield f"{file}: case.toml does not name it, so no agent sees it."
        for name in key.unread:
            yield f"{key.folder / name}: no grader reads it."

    def of_suite(self, case_ids: Iterable[str]) -> Iterator[str]:
        """What lies outside the cases' own folders. Ask it after asking of every case."""
        others = {*case_ids, "_generators", Path(EARLIER).name}
        for half in ("cases", "graders_private"):
            for file in self._unused(self._suite / half, others):
                yield f"{file}: no case uses it."

    def _follow(self, file: Path, case_folder: Path) -> None:
        """Any text in a TOML file that is the path of a file or folder counts as its use."""
        self._used.add(file.resolve())
        for text in leaves(read_toml(file)):
            if not isinstance(text, str) or not 0 < len(text) < _LONGEST_PATH:
                continue
            with suppress(OSError, ValueError, RuntimeError, InputError):
                if not (named := file.parent / text.replace("\\", "/")).exists():
                    continue
                path = named.resolve()
                if path in self._used or case_folder.resolve().is_relative_to(path):
                    continue
                self._used.update(path.parent.iterdir() if names_dockerfile(text) else [path])
                if path.suffix == ".toml":
                    self._follow(path, case_folder)

    def _unused(self, folder: Path, passed_over: Iterable[str] = ()) -> Iterator[Path]:
        skipped = {*passed_over, NOTES}
        tops = [top for top in sorted(folder.glob("*")) if top.name not in skipped]
        files = (file for top in tops for file in self._files(top))
        names = [file.relative_to(folder).as_posix() for file in files]
        return (folder / name for name in without_clutter(names))

    def _files(self, path: Path) -> Iterator[Path]:
        if path.resolve() in self._used:
            return
        if path.is_dir() and not path.is_symlink():
            for inner in sorted(path.iterdir()):
                yield from self._files(inner)
        else:
            yield path
