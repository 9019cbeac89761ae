"""Finding Harbor tasks, and reading what their task.toml asks for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field

from bidbench.errors import InputError
from bidbench.files import read_text, read_toml
from bidbench.model import Frozen, validate

_TASK, _OLD_TASK = "task.toml", "task.yaml"
_HOST_VARIABLE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}", re.DOTALL)
_Seconds = Annotated[float, Field(gt=0)]


class _Table(Frozen):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class _Phase(_Table):
    timeout_sec: _Seconds | None = None
    user: str | None = None
    env: dict[str, str] = {}
    environment_mode: str | None = None
    environment: object = None
    collect: object = None


class _Container(_Table):
    docker_image: str | None = None
    build_timeout_sec: _Seconds = 600
    os: str = "linux"
    memory_mb: int | None = None
    storage_mb: int | None = None
    # Older tasks give these as text, such as "2G".
    memory: str | None = None
    storage: str | None = None
    gpus: int | None = None
    tpu: object = None
    workdir: str | None = None
    env: dict[str, str] = {}
    mcp_servers: object = None
    healthcheck: object = None
    skills_dir: str | None = None


class HarborTask(_Table):
    metadata: dict[str, object] = {}
    steps: object = None
    agent: _Phase = _Phase()
    verifier: _Phase = _Phase()
    solution: _Phase = _Phase()
    environment: _Container = _Container()


def find_tasks(source: Path) -> dict[str, Path]:
    """By the id of each one's case: its folder's name, or its path if names are alike."""
    found = []
    for folder, inner, files in os.walk(source):
        is_task = bool({_TASK, _OLD_TASK} & {*files})
        found += [Path(folder)] if is_task else []
        inner[:] = [] if is_task else sorted(name for name in inner if name[0] != ".")
    if not found:
        raise InputError(f"{source}: not a folder with Harbor tasks, each of which has a {_TASK}.")
    by_name = [folder.resolve().name for folder in found]
    for names in (by_name, ["-".join(folder.relative_to(source).parts) for folder in found]):
        ids = [re.sub(r"[^\w.+-]+", "-", name).lstrip("._+-")[:100] or "task" for name in names]
        if len({*ids}) == len(ids):
            return dict(zip(ids, found, strict=True))
    raise InputError(f"{source}: two tasks would have the same id. Rename the folder of one.")


def read_task(folder: Path) -> HarborTask:
    if not (folder / _TASK).exists():
        raise InputError("It has Terminal-Bench 1's format. Convert it with `harbor task migrate`.")
    for link in filter(Path.is_symlink, folder.rglob("*")):
        # Within the folder of a build, a link stays a link.
        is_followed = link.name == "Dockerfile" or folder / "environment" not in link.parents
        target = Path(os.path.realpath(link))
        if is_followed and not (target.is_relative_to(folder.resolve()) and target.is_file()):
            raise InputError(f"{link} is a link to something other than a file of the task.")
    task = validate(HarborTask, read_toml(folder / _TASK), folder / _TASK)
    if needs := list(_needs(task, folder)):
        raise InputError(f"It needs {' and '.join(needs)}.")
    for name in ("instruction.md", "tests/test.sh", "solution/solve.sh"):
        if not (folder / name).is_file():
            raise InputError(f"It has no {name}.")
    return task


def without_host(env: dict[str, str]) -> dict[str, str]:
    """Harbor fills ${NAME} in from the user's own variables, where their keys are."""
    values = {}
    for name, value in env.items():
        if (asked := _HOST_VARIABLE.fullmatch(value)) and asked[2] is None:
            raise InputError(f"It asks for this machine's variable {asked[1]}, and gets none.")
        values[name] = asked[2] if asked else value
    return values


def _needs(task: HarborTask, folder: Path) -> Iterator[str]:
    """What a sandbox of bidbench's does not have."""
    container, verifier = task.environment, task.verifier
    dockerfile = folder / "environment" / "Dockerfile"
    steps = read_text(dockerfile) if dockerfile.is_file() else ""
    users = {task.agent.user, verifier.user} - {None, "root", "0"}
    is_apart = verifier.environment_mode == "separate" or verifier.environment or verifier.collect
    wanted = {
        "compose": any((folder / "environment").glob("*compose.y*ml")),
        "a GPU": container.gpus,
        "a TPU": container.tpu,
        container.os: container.os.lower() != "linux",
        "several steps": task.steps,
        "an MCP server": container.mcp_servers,
        "a service that starts before the agent": container.healthcheck
        or re.search(r"(?im)^\s*ENTRYPOINT\s+(?!\[\s*\])", steps),
        "a user other than root": users,
        "a container of its own for the tests": is_apart,
    }
    return (name for name, is_wanted in wanted.items() if is_wanted)
