"""A config's `instructions` and `profile`, with the files that they name read in."""

from functools import cache
from pathlib import Path
from typing import Any

from bidbench.errors import InputError
from bidbench.files import read_text

SET_UP = ("instructions", "profile")
MAX_INSTRUCTIONS_LENGTH = 100_000


def read_set_ups(table: dict[str, Any], file: Path) -> None:
    """In place. An empty text is none, so that one model can do without what the others have."""

    @cache
    def profile(name: str) -> object:
        from bidbench.suite.profile.load import load_profile

        return load_profile(_beside(file, name), f"{file}: profile")

    listed = table.get("models")
    for own in [table, *(listed if isinstance(listed, list) else [])]:
        if isinstance(own, dict) and "instructions" in own:
            own["instructions"] = _instructions(own["instructions"], file)
        if isinstance(own, dict) and "profile" in own:
            if not isinstance(own["profile"], str):
                raise InputError(f"{file}: profile: give the name of a folder, in quotes.")
            own["profile"] = profile(own["profile"]) if own["profile"] else None


def _instructions(given: object, file: Path) -> str | None:
    match given:
        case {"file": str(name), **rest} if not rest:
            if not (text := read_text(path := _beside(file, name))).strip():
                raise InputError(f"{file}: instructions: {path} is empty.")
        case str():
            text = given
        case _:
            raise InputError(f'{file}: instructions: give a text, or {{file = "NAME"}}.')
    if len(text) > MAX_INSTRUCTIONS_LENGTH:
        raise InputError(
            f"{file}: instructions: they have {len(text):,} characters, and the limit is "
            f"{MAX_INSTRUCTIONS_LENGTH:,}."
        )
    return text.replace("\r\n", "\n").strip() or None


def _beside(file: Path, name: str) -> Path:
    if "\0" in name:
        raise InputError(f"{file}: {name!r:.80} is not a usable file name.")
    path = Path(name.replace("\\", "/"))
    return file.parent / (path.expanduser() if name.startswith("~/") else path)
