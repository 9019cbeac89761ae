"""Writing a Harbor task's files where a case has them."""

import re
import shutil
from pathlib import Path

import tomli_w

from bidbench.authoring.importers.harbor.task import HarborTask, without_host
from bidbench.errors import InputError
from bidbench.files import read_text
from bidbench.grading.key import private_folder
from bidbench.grading.workspace.harbor import HARBOR, SOLUTION, HarborVariables
from bidbench.grading.workspace.scripts import SOLVE, TEST, TESTS
from bidbench.suite.image import IMAGE_NAME
from bidbench.suite.workspace import Limits

# These mark a benchmark's text for those who train models, and Harbor shows no agent them.
_CANARY = re.compile(r"\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)?[ \t\r]*\n)+", re.IGNORECASE)
_SIZE = re.compile(r"(\d+(?:\.\d+)?) *([KMG])I?B?", re.IGNORECASE)
_MB = {"K": 1 / 1024, "M": 1, "G": 1024}
# The CLI shares the sandbox, and its libraries count too.
_CLI_MB = 1024
_DOCKERFILE = "environment/Dockerfile"


def write_case(task: HarborTask, source: Path, suite: Path, id: str, build: bool) -> None:
    variables = HarborVariables(
        test_env=without_host(task.verifier.env), solve_env=without_host(task.solution.env)
    )
    (public := suite / "cases" / id).mkdir(parents=True)
    table = {
        "prompt": _CANARY.sub("", read_text(source / "instruction.md")).strip(),
        "image": _write_image(task, source, public, build),
        **_labels(task),
        "limits": _limits(task),
    }
    if skills := task.environment.skills_dir:
        table["skills"] = skills
    (public / "case.toml").write_text(tomli_w.dumps(table, multiline_strings=True), "utf-8")
    private = private_folder(suite, id)
    for folder, script in ((TESTS, TEST), (SOLUTION, SOLVE)):
        shutil.copytree(source / folder, private / folder)
        (private / folder / script).rename(private / script)
    (private / HARBOR).write_text(tomli_w.dumps(variables.model_dump()), "utf-8")


def _write_image(task: HarborTask, source: Path, public: Path, build: bool) -> str:
    """What task.toml says of the container becomes the last steps of a Dockerfile."""
    container, has_dockerfile = task.environment, (source / _DOCKERFILE).is_file()
    steps = [f"ENV {k}={_quoted(k, v)}" for k, v in without_host(container.env).items()]
    steps += [f"WORKDIR {_quoted('workdir', container.workdir)}"] if container.workdir else []
    context, dockerfile = source / "environment", public / _DOCKERFILE
    if has_dockerfile and (build or not container.docker_image):
        shutil.copytree(context, dockerfile.parent, symlinks=True)
        if not steps:
            return _DOCKERFILE
        steps.insert(0, read_text(source / _DOCKERFILE))
        dockerfile.unlink()
    elif not IMAGE_NAME.fullmatch(name := container.docker_image or ""):
        raise InputError(f"It has neither {_DOCKERFILE} nor an image's name in docker_image.")
    elif not has_dockerfile and any(context.glob("*")):
        shutil.copytree(context, dockerfile.parent / "files", symlinks=True)
        steps = [f"FROM {name}", *steps, "COPY files/ ./"]
    elif steps:
        dockerfile.parent.mkdir()
        steps.insert(0, f"FROM {name}")
    else:
        return name
    dockerfile.write_text("\n".join([*steps, ""]), "utf-8")
    return _DOCKERFILE


def _quoted(name: str, value: str) -> str:
    if not (re.fullmatch(r"[\w.-]+", name) and value.isprintable()):
        raise InputError(f"A Dockerfile can't hold its setting {name!r:.80}.")
    return '"' + re.sub(r'["\\$]', r"\\\g<0>", value) + '"'


def _labels(task: HarborTask) -> dict[str, object]:
    def is_word(value: object) -> bool:
        return isinstance(value, str) and 0 < len(value.strip()) <= 64

    given = {"workflow": task.metadata.get("category"), "tier": task.metadata.get("difficulty")}
    labels: dict[str, object] = {name: value for name, value in given.items() if is_word(value)}
    if isinstance(tags := task.metadata.get("tags"), list):
        labels["tags"] = list(filter(is_word, tags))
    return labels


def _limits(task: HarborTask) -> dict[str, float]:
    container = task.environment
    longest_s = max(container.build_timeout_sec, task.agent.timeout_sec or 0, Limits().setup_s)
    limits = {"test_s": task.verifier.timeout_sec or 600, "setup_s": longest_s}
    if memory_mb := container.memory_mb or _megabytes(container.memory):
        limits["memory_mb"] = memory_mb + _CLI_MB
    if disk_mb := container.storage_mb or _megabytes(container.storage):
        limits["disk_mb"] = disk_mb
    return limits


def _megabytes(size: str | None) -> int | None:
    if size is None:
        return None
    if not (given := _SIZE.fullmatch(size.strip())):
        raise InputError(f'Its task.toml has the size {size!r:.40}. Write one such as "2G".')
    return round(float(given[1]) * _MB[given[2].upper()])
