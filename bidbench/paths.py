"""Where bundled files and the user's cache are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent

# Holds cases/, graders_private/, configs/ and sandbox/: inside a wheel, or else the checkout.
BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def cache_dir() -> Path:
    return Path(os.environ.get("BIDBENCH_CACHE") or platformdirs.user_cache_dir("bidbench"))
