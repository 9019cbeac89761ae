"""Reading a profile from its folder."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import yaml

from bidbench.clutter import without_clutter
from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.suite.profile import (
    AGENTS,
    NAME,
    PACKAGES,
    SKILL_FILE,
    SKILLS,
    Profile,
    Skill,
    SubAgent,
)
from bidbench.suite.profile.archive import ProfileFile, files_under, keep_archive, member_of
from bidbench.suite.profile.secrets import is_secret_file, refuse_known_secrets
from bidbench.suite.profile.servers import MCP_FILE, load_servers
from bidbench.text import well_formed

MEMORY_FILES = ("CLAUDE.md", "AGENTS.md")
# In a skill's folder. It says what the right answers are.
EVALS = "evals"
MAX_TEXT_BYTES = 1 << 20
# Where a project keeps its skills and sub-agents.
_OF_A_PROJECT = ".claude"
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_CODE_OR_IMPORT = re.compile(r"```.*?```|`[^`\n]*`|(?<!\S)@(\S*\w)", re.DOTALL)


def load_profile(folder: Path, where: str) -> Profile:
    """Its archive is put in the cache."""
    if not os.path.isdir(folder):  # noqa: PTH112 (a name can be too long for Path.is_dir)
        raise InputError(f"{where}: there is no folder {folder}.")
    if (folder / SKILL_FILE).is_file():
        raise InputError(f"{where}: {folder} is one skill. Put it in a profile's {SKILLS}/ folder.")
    entries, read = _entries(folder), set[Path]()
    memory, found = _memory(folder, entries, read), load_servers(folder)
    homes = (folder, folder / _OF_A_PROJECT)
    agents = [_sub_agent(file) for home in homes for file in _agent_files(home / AGENTS)]
    members, skills = dict[str, ProfileFile](), []
    for path in (path for home in homes for path in _skill_folders(home / SKILLS)):
        skill, own = load_skill(path)
        skills.append(skill)
        members |= {f"{SKILLS}/{skill.name}/{name}": member for name, member in own.items()}
    for entry in found.needed - {SKILLS, MCP_FILE}:
        members |= _members(folder / entry)
    _require_distinct([each.name for each in skills], folder / SKILLS)
    _require_distinct([each.name for each in agents], folder / AGENTS)
    if not (memory or skills or agents or found.servers):
        raise InputError(
            f"{where}: {folder} has no {' or '.join(MEMORY_FILES)}, {SKILLS}/NAME/{SKILL_FILE}, "
            f'{AGENTS}/NAME.md or {MCP_FILE} with anything in it. For none, write profile = "".'
        )
    own_files = {name: m.data for name, m in members.items() if PACKAGES not in name.split("/")}
    secret = [name for name, data in own_files.items() if is_secret_file(name, data)]
    texts = {name: data for name, data in own_files.items() if name not in secret}
    texts |= {f"{AGENTS}/{each.name}.md": each.text.encode() for each in agents}
    texts[min((path.name for path in read), default="")] = memory.encode()
    texts[MCP_FILE] = "".join(each.model_dump_json() for each in found.servers).encode()
    refuse_known_secrets(folder, texts, [v for v in found.withheld.values() if "${" not in v])
    taken = {SKILLS, AGENTS, MCP_FILE, *found.needed, *(path.parts[0] for path in read)}
    unused = [name for name in entries if name not in (*taken, _OF_A_PROJECT)]
    if homes[1].is_dir():
        unused += [f"{_OF_A_PROJECT}/{n}" for n in _entries(homes[1]) if n not in (SKILLS, AGENTS)]
    return Profile(
        name=folder.resolve().name,
        sha256=keep_archive({name: m for name, m in members.items() if name not in secret}),
        memory=memory,
        skills=tuple(skills),
        agents=tuple(agents),
        servers=tuple(found.servers),
        left_out=tuple(sorted([*unused, *secret])),
        withheld=tuple(found.withheld),
    )


def load_skill(folder: Path) -> tuple[Skill, dict[str, ProfileFile]]:
    """With its files, less its evals."""
    name, description, _, text = _described(folder / SKILL_FILE, folder.resolve().name)
    names = files_under(folder, but=(f"{EVALS}/",))
    members = {name: member_of(folder / name, folder) for name in names if name != SKILL_FILE}
    return Skill(name=name, description=description), members | {
        SKILL_FILE: ProfileFile(text.encode())
    }


def _entries(folder: Path) -> list[str]:
    try:
        return sorted(without_clutter([path.name for path in folder.iterdir()]))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from None


def _members(path: Path) -> dict[str, ProfileFile]:
    if not path.is_dir():
        return {path.name: member_of(path, path)}
    return {f"{path.name}/{name}": member_of(path / name, path) for name in files_under(path)}


def _text(file: Path) -> str:
    return re.sub("\r\n?", "\n", read_text(file, MAX_TEXT_BYTES))


def _memory(folder: Path, entries: list[str], read: set[Path]) -> str:
    """One text for every CLI, so that they can be compared. `read` gains the files of it."""
    wanted = [name.lower() for name in MEMORY_FILES]
    names = [name for each in wanted for name in entries if name.lower() == each]
    texts = ["\n\n".join(_with_imports(folder, Path(name), read)).strip() for name in names]
    if texts[1:] and texts[1] not in texts[0]:
        raise InputError(
            f"{folder}: {names[0]} and {names[1]} differ, and every CLI is given the same text. "
            f"Keep one, or write @{names[1]} in {names[0]}, or make a profile for each."
        )
    return texts[0] if texts else ""


def _with_imports(folder: Path, name: Path, read: set[Path]) -> Iterator[str]:
    """A file's text, and then that of each file of the profile that it names as @path."""
    read.add(name)
    imported = []

    def as_plain_name(found: re.Match[str]) -> str:
        path = Path(os.path.normpath(name.parent / (found[1] or "")))
        if not (found[1] and os.path.isfile(folder / path)):  # noqa: PTH113 (it may be no name)
            return found[0]
        if not (folder / path).resolve().is_relative_to(folder.resolve()) or path.is_absolute():
            raise InputError(f"{folder / name}: {found[0]} is outside the profile. Copy it in.")
        if path.name == MCP_FILE or is_secret_file(path.name, _text(folder / path).encode()):
            raise InputError(f"{folder / name}: {found[0]} can hold secrets. Don't import it.")
        imported.append(path)
        return found[1]

    yield _CODE_OR_IMPORT.sub(as_plain_name, _text(folder / name)).strip()
    for path in imported:
        if path not in read:
            yield from _with_imports(folder, path, read)


def _skill_folders(folder: Path) -> Iterator[Path]:
    for name in _entries(folder) if folder.is_dir() else ():
        if (folder / name / SKILL_FILE).is_file():
            yield folder / name
        elif name == SKILL_FILE or ((folder / name).is_dir() and not name.startswith(".")):
            raise InputError(f"{folder / name}: each skill is a file {SKILLS}/NAME/{SKILL_FILE}.")


def _agent_files(folder: Path) -> Iterator[Path]:
    for name in files_under(folder) if folder.is_dir() else ():
        if name.endswith(".toml"):
            raise InputError(f"{folder / name}: write it as Markdown, which each CLI can be given.")
        if name.lower().endswith(".md") and Path(name).name.lower() != "readme.md":
            yield folder / name


def _sub_agent(file: Path) -> SubAgent:
    name, description, prompt, text = _described(file, file.stem)
    return SubAgent(name=name, description=description, prompt=prompt, text=text)


def _described(file: Path, usual_name: str) -> tuple[str, str, str, str]:
    """The name, description and body of a Markdown file, and its text with the name in it."""
    text = _text(file).lstrip()
    front = _FRONT_MATTER.match(text)
    try:
        fields = yaml.load(front[1], yaml.BaseLoader) if front else None
    except (yaml.YAMLError, RecursionError) as error:
        problem = str(getattr(error, "problem", error)).partition("\n")[0]
        raise InputError(
            f"{file}: its front matter is not valid YAML: {problem}. Write `key: value` with a "
            "plain space, and put a value that holds a colon in quotes."
        ) from None
    description = fields.get("description") if isinstance(fields, dict) else None
    if not (front and fields and isinstance(description, str) and description.strip()):
        raise InputError(f"{file}: begin it with `name:` and `description:`, between lines of ---.")
    name = fields.get("name", usual_name)
    if not (isinstance(name, str) and re.fullmatch(NAME, name)):
        raise InputError(f"{file}: name: use up to 64 letters, digits, - and _, not {name!r:.80}.")
    named = text if "name" in fields else text.replace("\n", f"\nname: {name}\n", 1)
    return name, well_formed(description.strip()), text[front.end() :].strip(), named


def _require_distinct(names: list[str], folder: Path) -> None:
    for name, uses in Counter(names).items():
        if uses > 1:
            raise InputError(f"{folder}: two of them have the name {name}. Rename one.")
