"""Where bundled files and the user's cache are."""

import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryFile, gettempdir

import platformdirs

from bidbench.errors import InputError

_PACKAGE = Path(__file__).resolve().parent

# Holds cases/, graders_private/, suites/, configs/ and sandbox/: in a wheel, or else the checkout.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
HARD = BUNDLED / "suites" / "hard"
# Where runs go by default.
RESULTS = Path("results")


def suite_folder(given: Path) -> Path:
    """`hard` is the bundled suite of that name, unless it is a suite in the working folder."""
    return HARD if given == Path(HARD.name) and not (given / "cases").is_dir() else given


def cache_dir() -> Path:
    return Path(os.environ.get("BIDBENCH_CACHE") or platformdirs.user_cache_dir("bidbench"))


def check_cache() -> None:
    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=cache_dir()).close()
    except OSError as error:
        raise InputError(
            f"{cache_dir()}: the cache can't be written: {error.strerror}. "
            "Set BIDBENCH_CACHE to a folder that can."
        ) from None


def masked(message: str, *runs: Path) -> str:
    """An error of ours or a CLI's, with a name in place of each folder that it could quote."""
    places = {
        Path(gettempdir()): "$TMPDIR",
        cache_dir(): "$BIDBENCH_CACHE",
        BUNDLED: "$BIDBENCH",
        Path(sys.prefix): "$PYTHON",
        Path.home(): "$HOME",
        **dict.fromkeys(runs, "$RUN"),
    }
    names = {
        str(form): name
        for path, name in places.items()
        for form in (path.absolute(), path.resolve())
    }
    for path in sorted(names.keys() - {"/"}, key=len, reverse=True):
        message = re.sub(rf"(?<![\w.-]){re.escape(path)}(?![\w-])", names[path], message)
    return message
