"""Writes a workspace case for each eval, the skill as a profile, and a config that compares."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import tomli_w

from bidbench.authoring.importers.skill.evals import EVALS_FILE, Eval, read_evals
from bidbench.authoring.write import new_folder
from bidbench.errors import InputError
from bidbench.grading.graders.rubric import MAX_CRITERIA
from bidbench.suite.config import RUBRIC, Setting
from bidbench.suite.profile import SKILL_FILE, SKILLS
from bidbench.suite.profile.archive import ProfileFile, files_under, member_of
from bidbench.suite.profile.load import EVALS, load_skill
from bidbench.suite.profile.secrets import is_secret_file
from bidbench.text import some

CONFIG = "config.toml"
_WORKSPACE = "workspace"
# Among an eval's files, these would give the skill to the agent that is to do without it.
_OF_THE_SKILL = (SKILL_FILE, "references", "scripts", "assets")
_CONFIG = """\
# One model, without the skill and with it. It judges too, unless you add a [judge] table.
{who}repeats = 3

[[models]]
label = "without"

[[models]]
label = "with"
profile = "profiles/{name}"
"""


class _UnusableError(Exception):
    """Why an eval is left out."""


@dataclass
class ImportedSkill:
    name: str
    cases: int = 0
    notes: list[str] = field(default_factory=list)


def import_skill(folder: Path, out: Path, who: Setting) -> ImportedSkill:
    if not os.path.isfile(folder / SKILL_FILE):  # noqa: PTH113 (it may be too long a name)
        raise InputError(f"{folder}: not a skill, as it has no {SKILL_FILE}.")
    evals, (skill, members) = read_evals(folder), load_skill(folder)
    done, kept_back = ImportedSkill(skill.name), set[str]()
    files = {
        f"profiles/{skill.name}/{SKILLS}/{skill.name}/{name}": member
        for name, member in members.items()
        if not is_secret_file(name, member.data)
    }
    table = tomli_w.dumps(who.model_dump(include={"agent", "version", "model"}))
    files[CONFIG] = ProfileFile(_CONFIG.format(who=table, name=skill.name).encode())
    for one in evals:
        try:
            files |= _case(folder, one, kept_back)
            done.cases += 1
        except _UnusableError as error:
            done.notes.append(f"Eval {one.id} is left out: {error}.")
    if not done.cases:
        raise InputError("\n".join([f"{folder / EVALS_FILE}: no eval can be used.", *done.notes]))
    if kept_back:
        done.notes.append(f"Part of the skill, and so in no workspace: {some(sorted(kept_back))}.")
    if unused := sorted({name for one in evals for name in one.model_extra or ()}):
        done.notes.append(f"Fields that are not skill-creator's, and are ignored: {some(unused)}.")
    with new_folder(out):
        _write(files, out)
    return done


def _case(skill: Path, one: Eval, kept_back: set[str]) -> dict[str, ProfileFile]:
    rubric, inputs, named = _rubric(one), dict[str, ProfileFile](), []
    for path in dict.fromkeys(_input_path(skill, name) for name in one.files):
        if path.parts[0] in _OF_THE_SKILL:
            kept_back.add(str(path))
        else:
            inputs |= _contents(skill, path)
            named.append(f"- {path}")
    prompt = "\n".join([one.prompt, *(["", "Input files:", *named] if named else [])])
    fields = {"title": one.name, "prompt": prompt, "workspace": _WORKSPACE}
    toml = tomli_w.dumps({k: v for k, v in fields.items() if v}, multiline_strings=True)
    # Git drops an empty folder.
    workspace = inputs or {".gitkeep": ProfileFile()}
    return {
        f"cases/{one.case_id}/case.toml": ProfileFile(toml.encode()),
        f"graders_private/{one.case_id}/{RUBRIC}": ProfileFile(rubric.encode()),
        **{f"cases/{one.case_id}/{_WORKSPACE}/{name}": file for name, file in workspace.items()},
    }


def _rubric(one: Eval) -> str:
    """Each text is put on one line, so that a list within it adds no criteria."""
    expected = " ".join(one.expected_output.split())
    if not (one.criteria or expected):
        raise _UnusableError("it has neither expectations nor an expected_output")
    if len(one.criteria) > MAX_CRITERIA:
        raise _UnusableError(f"it has more than {MAX_CRITERIA} expectations")
    if not one.criteria:
        return f"- The result is as described here: {expected}\n"
    items = "".join(f"- {' '.join(each.split())}\n" for each in one.criteria)
    return f"What a good result is like: {expected}\n\n{items}" if expected else items


def _input_path(skill: Path, name: str) -> Path:
    """From the skill's folder, as the format has it, or else from that of evals.json."""
    for start in ("", EVALS):
        path = Path(os.path.normpath(Path(start, name.replace("\\", "/"))))
        if "\0" not in name and os.path.exists(skill / path):  # noqa: PTH110 (any name)
            if path.is_absolute() or skill.resolve() not in (skill / path).resolve().parents:
                raise _UnusableError(f"{name!r:.80} is not within the skill's folder")
            return path
    raise _UnusableError(f"there is no file {name!r:.80}")


def _contents(skill: Path, path: Path) -> Iterator[tuple[str, ProfileFile]]:
    source = (skill / path).resolve()
    if (skill / EVALS_FILE).resolve().is_relative_to(source):
        raise _UnusableError(f"its files include {EVALS_FILE}, which has the answers")
    for name in files_under(source) if source.is_dir() else [""]:
        yield str(path / name), member_of(source / name, source)


def _write(files: Mapping[str, ProfileFile], out: Path) -> None:
    for name, member in files.items():
        (path := out / name).parent.mkdir(parents=True, exist_ok=True)
        if member.link:
            path.symlink_to(member.link)
        else:
            path.write_bytes(member.data)
            path.chmod(0o755 if member.is_program else 0o644)
