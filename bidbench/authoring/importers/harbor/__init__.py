"""`import harbor`: a case for each Harbor task that bidbench can grade as Harbor would."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bidbench.authoring.importers.harbor.case_files import write_case
from bidbench.authoring.importers.harbor.task import find_tasks, read_task
from bidbench.authoring.write import new_folder
from bidbench.environments.workspace.buildah import require_buildah
from bidbench.environments.workspace.image import settings_of
from bidbench.environments.workspace.store import image_folder, keep_workspace
from bidbench.errors import BidbenchError, InputError
from bidbench.grading.key import private_folder
from bidbench.grading.workspace.harbor import HarborScripts
from bidbench.isolation.shell import workplace_backend
from bidbench.isolation.supervisor.cleanup import remove_home
from bidbench.suite.load import load_case
from bidbench.text import count


@dataclass
class Imported:
    # Each case, and the seconds that its task gives an agent.
    kept: dict[str, float | None] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def import_tasks(source: Path, suite: Path, build: bool, say: Callable[[str], None]) -> Imported:
    """With `build`, a task's Dockerfile comes before the name of its prebuilt image."""
    folders, imported = find_tasks(source), Imported()
    workplace_backend()
    require_buildah()
    with new_folder(suite):
        for id, folder in folders.items():
            try:
                task = read_task(folder)
                write_case(task, folder, suite, id, build)
                _try_out(suite, id, say)
            except (BidbenchError, OSError) as error:
                remove_home(suite / "cases" / id)
                remove_home(private_folder(suite, id))
                why = str(error).removeprefix(f"{suite / 'cases' / id / 'case.toml'}: ")
                say(f"Left out {id}. " + why.replace("\n", "\n    "))
                imported.left_out.append(id)
            else:
                say(f"Kept {id}.")
                imported.kept[id] = task.agent.timeout_sec
        if not imported.kept:
            raise InputError(f"{source}: of {count(len(folders), 'task')}, none could be imported.")
    return imported


def _try_out(suite: Path, id: str, say: Callable[[str], None]) -> None:
    case = load_case(suite / "cases" / id)
    keep_workspace(case, suite, say)
    if (user := settings_of(image_folder(case)).user).partition(":")[0] not in ("", "0", "root"):
        raise InputError(f"Its image runs as the user {user}, and a sandbox has only root.")
    scripts = HarborScripts(case, private_folder(suite, id))
    scripts.require_solved()
    if scripts.test([]).score_text == "1":
        raise InputError("It scores 1 when the agent does nothing.")
