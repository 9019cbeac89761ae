"""A case's image: a Dockerfile, known by the digest of its folder, or the name of an image."""

import hashlib
import json
import re
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import StringConstraints

from bidbench.errors import InputError
from bidbench.model import Frozen
from bidbench.suite.workspace import remembered_digest

_DOCKERFILE = re.compile(r"(.*\.)?(Docker|Container)file(\..*)?|dockerfile|containerfile")
IMAGE_NAME = re.compile(
    r"([\w.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?", re.ASCII
)


class Image(Frozen):
    # As case.toml has it.
    name: str
    # Of a Dockerfile and the folder that it is built in. None for an image's name.
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None


def names_dockerfile(name: str) -> bool:
    return _DOCKERFILE.fullmatch(PurePosixPath(name.replace("\\", "/")).name) is not None


def named_image(case_file: Path, name: object) -> Image:
    if not (isinstance(name, str) and len(name) < 400 and IMAGE_NAME.fullmatch(name)):
        raise InputError(
            f'{case_file}: image: {name!r:.80} is neither a file named "Dockerfile" nor the name '
            'of an image, such as "python:3.13-slim".'
        )
    return Image(name=name)


def built_image(name: str, dockerfile: Path) -> Image:
    """A new prompt is no reason to build again, so case.toml does not count."""
    facts = [dockerfile.name, remembered_digest(dockerfile.parent, without="case.toml")]
    return Image(name=name, sha256=hashlib.sha256(json.dumps(facts).encode()).hexdigest())
