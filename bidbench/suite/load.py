"""Loading the public half of a suite."""

import re
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bidbench.errors import InputError
from bidbench.files import read_text, read_toml
from bidbench.model import validate
from bidbench.slips import BACKSLASH_CURE
from bidbench.suite.case import Case
from bidbench.suite.choosing import named, sample
from bidbench.suite.documents.sources import MAX_CASE_LENGTH, sources_of
from bidbench.suite.image import built_image, named_image, names_dockerfile
from bidbench.suite.workspace import load_workspace

# Of each text that goes to the model unasked, and so is paid for in every request.
MAX_PROMPT_LENGTH = 500_000
_CASE_ID = re.compile(r"[^\W_][\w .+-]{0,99}")


def case_folders(suite: Path) -> list[Path]:
    root = suite / "cases"
    if not root.is_dir():
        raise InputError(f"{suite}: not a suite, as it has no cases/ folder. Try `bidbench new`.")
    folders = sorted(p for p in root.iterdir() if p.is_dir() and p.name[0] not in "._")
    if not folders:
        raise InputError(f"{root}: no cases. Each is a folder that holds a case.toml.")
    return folders


def load_cases(
    suite: Path,
    ids: Sequence[str] = (),
    tags: Sequence[str] = (),
    limit: int | None = None,
    seed: int = 0,
) -> list[Case]:
    """The cases that match `ids` (or all) and have one of `tags` (if any), sorted by id.

    With `limit`, a sample of those.
    """
    folders = {folder.name: folder for folder in case_folders(suite)}
    chosen = sample(named(folders, ids, suite / "cases"), None if tags else limit, seed)
    cases = [load_case(folder) for name, folder in folders.items() if name in chosen]
    wanted_tags = {tag.lower() for tag in tags}
    known = {tag for case in cases for tag in case.tags}
    if unknown := wanted_tags - known:
        raise InputError(
            f"--tag: no chosen case in {suite / 'cases'} has the tag {min(unknown)!r}. "
            f"Their tags: {', '.join(sorted(known)) or 'none'}."
        )
    tagged = (case.id for case in cases if not tags or wanted_tags & set(case.tags))
    chosen = sample(tagged, limit, seed)
    return [case for case in cases if case.id in chosen]


def load_case(folder: Path) -> Case:
    file = folder / "case.toml"
    if not _CASE_ID.fullmatch(folder.name):
        raise InputError(f"{folder}: name a case with up to 100 letters, digits and . _ + -")
    table = read_toml(file)
    _check_layout(table, file)
    case = validate(Case, _resolved(table, file) | {"id": folder.name}, file)
    _check_lengths(case, file)
    return (
        case.model_copy(update={"sources": _sources(file, case.sources)}) if case.sources else case
    )


def _check_lengths(case: Case, file: Path) -> None:
    told = {
        "prompt": case.prompt,
        "instructions": case.instructions or "",
        "caller": case.caller.model_dump_json() if case.caller else "",
    }
    for field, text in told.items():
        if len(text) > MAX_PROMPT_LENGTH:
            raise InputError(
                f"{file}: {field}: it has {len(text):,} characters, and the limit is "
                f"{MAX_PROMPT_LENGTH:,}. Shorten it, or put its documents under [sources]."
            )


def _check_layout(table: dict[str, Any], file: Path) -> None:
    if table.get("id", file.parent.name) != file.parent.name:
        raise InputError(f"{file}: id: a case's id is its folder's name. Remove this line.")
    sources = table.get("sources", {})
    if not isinstance(sources, dict):
        raise InputError(f'{file}: sources: must be a [sources] table, with lines id = "file".')
    for id, name in sources.items():
        if isinstance(name, dict):
            raise InputError(f"{file}: sources.{id}: give a file name, and quote an id with a dot.")
        # TOML puts every later line in the table, whatever blank lines come between.
        if id in Case.model_fields:
            try:
                public_file(file, f"sources.{id}", str(name))
            except InputError as error:
                hint = f"If this is the case's {id}, move the line above [sources]."
                raise InputError(f"{error} {hint}") from None


def _resolved(table: dict[str, Any], file: Path) -> dict[str, Any]:
    """The table, with the instructions, world and workspace that it names read into it."""
    match table.get("instructions"):
        case {"file": str(name), **rest} if not rest:
            table["instructions"] = read_text(public_file(file, "instructions.file", name))
    if "world" in table:
        from bidbench.suite.scenario_files import load_world

        table["world"] = load_world(table["world"], file, partial(public_file, file))
    if isinstance(image := table.get("image"), str) and names_dockerfile(image):
        table["image"] = built_image(image, public_file(file, "image", image))
    elif image is not None:
        table["image"] = named_image(file, image)
    elif "skills" in table:
        raise InputError(
            f"{file}: skills: only for a case with an image. Or give them in a profile."
        )
    if table.keys() & {"workspace", "image"}:
        table["workspace"] = load_workspace(file, table)
    elif stray := table.keys() & {"setup", "limits"}:
        raise InputError(f'{file}: {min(stray)}: only for a case with workspace = "FOLDER".')
    return table


def public_file(case_file: Path, field: str, name: str) -> Path:
    """Resolve a file that case.toml names. After links, it must still be under cases/."""
    try:
        path = (case_file.parent / name.replace("\\", "/")).resolve()
        found = path.is_file()
    except (OSError, RuntimeError, ValueError):
        raise InputError(f"{case_file}: {field}: {name!r:.80} is not a usable file name.") from None
    public = case_file.parent.parent.resolve()
    owner = path.relative_to(public).parts[0] if public in path.parents else None
    if owner != case_file.parent.name and not (owner or "").startswith("_"):
        raise InputError(
            f"{case_file}: {field}: {name!r} leads outside the case's folder. Put the file in it, "
            "or in cases/_shared/ and write ../_shared/NAME."
        )
    if not found:
        cure = "" if name.isprintable() else f" {BACKSLASH_CURE}"
        raise InputError(f"{case_file}: {field}: there is no file {name!r}.{cure}")
    return path


def _sources(case_file: Path, names: Mapping[str, str]) -> dict[str, str]:
    sources: dict[str, str] = {}
    length = 0
    for id, name in names.items():
        path = public_file(case_file, f"sources.{id}", name)
        try:
            found = sources_of(id, path)
        except InputError as error:
            raise InputError(f"{case_file}: sources.{id}: {error}") from None
        if taken := sources.keys() & found.keys():
            raise InputError(f"{case_file}: sources: two would have the id {min(taken)!r}.")
        # Interned, so that a file which many cases share is held once.
        sources |= {id: sys.intern(text) for id, text in found.items()}
        if (length := length + sum(map(len, found.values()))) > MAX_CASE_LENGTH:
            raise InputError(
                f"{case_file}: sources.{id}: together they pass {MAX_CASE_LENGTH:,} characters. "
                "Keep less, or put the files in a workspace case."
            )
    return sources
