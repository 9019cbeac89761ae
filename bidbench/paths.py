"""Where bundled files and the user's cache are."""

import os
from pathlib import Path
from tempfile import TemporaryFile

import platformdirs

from bidbench.errors import InputError

_PACKAGE = Path(__file__).resolve().parent

# Holds cases/, graders_private/, configs/ and sandbox/: inside a wheel, or else the checkout.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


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
